//! The `npu_op_*` project that builds the Ascend C operators, with a copy of their sources.

use std::collections::{BTreeMap, BTreeSet};

use opgen_model::cann::{Framework, HostCode, Operator, Sources};
use opgen_model::{Target, within_kernels};
use serde::Serialize;

use super::{Declared, OPERATOR_BUILD, path};
use crate::context::Context;
use crate::copies::Copies;
use crate::{File, Result};

#[derive(Serialize)]
pub(super) struct View<'a> {
    vendor: &'a str,
    /// The folder of the C++ and of the build's scripts, from the output folder.
    root: &'a str,
    socs: Vec<&'static str>,
    /// The oldest version of CANN that can build the project.
    cann_version: &'static str,
    operators: Vec<Packaged<'a>>,
    /// The sources of the `OpDef`s, from the project's folder.
    definitions: BTreeSet<String>,
    has_tensorflow_plugins: bool,
    has_onnx_plugins: bool,
}

#[derive(Serialize)]
pub(super) struct Packaged<'a> {
    op_type: &'a str,
    stem: String,
    folder: String,
    /// The path of the kernel's source within `folder`.
    kernel_file: &'a str,
    flags: &'a [String],
    /// If the operator has other sources for other SoCs, these are for `only_for`, and have these `OpDef`s.
    only_for: Vec<&'static str>,
    own_definitions: Vec<String>,
    /// The sources of its own aclnn entry. The one that CANN makes then has `generated_name` in place of `aclnn_name`.
    own_entry: Vec<String>,
    aclnn_name: String,
    generated_name: String,
}

pub(super) fn packaged<'s, 'a>(all: &[Declared<'s, 'a>]) -> Vec<(Declared<'s, 'a>, &'a Sources)> {
    let packaged = all.iter().filter(|declared| declared.operator.is_packaged());
    packaged
        .flat_map(|declared| declared.operator.sources.iter().map(|sources| (*declared, sources)))
        .collect()
}

pub(super) fn vendor<'a>(context: &Context<'a>) -> &'a str {
    match &context.spec.target {
        Target::Fork => "customize",
        Target::Package(package) => &package.name,
    }
}

pub(super) fn files(context: &Context<'_>, root: &str, all: &[Declared<'_, '_>]) -> Result<Vec<File>> {
    let packaged = packaged(all);
    if packaged.is_empty() {
        return Ok(Vec::new());
    }
    let has_plugins = |wanted| {
        packaged
            .iter()
            .any(|(declared, _)| declared.operator.origin.as_ref().is_some_and(|(of, _)| *of == wanted))
    };
    let socs = context
        .socs()
        .into_iter()
        .filter(|soc| packaged.iter().any(|(declared, _)| declared.socs().contains(soc)));
    let socs: Vec<&str> = socs.map(|soc| soc.name).collect();
    let view = View {
        cann_version: if socs.contains(&"ascend950") || has_plugins(Framework::Onnx) {
            "9.0.0"
        } else {
            "8.5.0"
        },
        vendor: vendor(context),
        root,
        socs,
        operators: packaged.iter().map(|(declared, sources)| Packaged::new(*declared, sources)).collect(),
        definitions: packaged
            .iter()
            .filter(|(declared, _)| !declared.is_for_some_socs())
            .flat_map(|(declared, sources)| definitions(declared.operator, sources))
            .chain(shared_sources(&packaged))
            .collect(),
        has_tensorflow_plugins: has_plugins(Framework::TensorFlow),
        has_onnx_plugins: has_plugins(Framework::Onnx),
    };
    let mut files = vec![
        File::new(path("CMakeLists.txt"), &context.templates.render("cann/CMakeLists.txt.j2", &view)?),
        File::new(
            format!("{OPERATOR_BUILD}/CMakeLists.txt"),
            &context.templates.render("cann/packages.txt.j2", &view)?,
        ),
    ];
    let (mut copied, shared) = (BTreeMap::new(), shared_names(&packaged));
    for (declared, sources) in &packaged {
        let (tree, defines) = (copies(declared.operator, sources), sources.compilation.options.directives());
        let for_host_side = defines.clone() + &renames(declared.operator, &shared);
        for file in &sources.compilation.files {
            let all = &declared.operator.sources;
            let directives = match all.iter().any(|it| {
                it.host.paths().contains(&file.path)
                    || it.entry_paths.contains(&file.path)
                    || it.shared_paths.contains(&file.path)
            }) {
                true => &for_host_side,
                false if all.iter().any(|it| it.kernel_path == file.path) => &defines,
                false => "",
            };
            let copy = || tree.file(&path("op_kernel"), file, directives);
            copied.entry(tree.place(&file.path)).or_insert_with(copy);
        }
    }
    files.extend(copied.into_values());
    Ok(files)
}

/// One copy of each source that operators have in `shared_sources`, since they are all one library.
fn shared_sources(packaged: &[(Declared<'_, '_>, &Sources)]) -> impl Iterator<Item = String> {
    let mut places = BTreeMap::new();
    for (Declared { operator, .. }, sources) in packaged {
        for (path, place) in
            sources.shared_paths.iter().zip(self::places(operator, sources, &sources.shared_paths))
        {
            places.entry(path.clone()).or_insert(place);
        }
    }
    places.into_values()
}

/// The classes that operators of two folders define differently.
fn shared_names<'a>(packaged: &[(Declared<'_, 'a>, &'a Sources)]) -> BTreeSet<&'a str> {
    let (mut first, mut shared) = (BTreeMap::new(), BTreeSet::new());
    for (Declared { operator, .. }, sources) in packaged {
        for class in &sources.classes {
            let (folder, body) = *first.entry(class.path.as_str()).or_insert((&operator.folder, &class.body));
            shared.extend((*folder != operator.folder && *body != class.body).then_some(class.path.as_str()));
        }
    }
    shared
}

/// On a device the host sides of all operators are one library, so each folder has its own names for what is `shared`.
fn renames(operator: &Operator, shared: &BTreeSet<&str>) -> String {
    let classes = operator.sources.iter().flat_map(|sources| &sources.classes);
    let paths = classes.map(|class| class.path.as_str()).filter(|path| shared.contains(path));
    let names: BTreeSet<&str> = paths.filter_map(|path| path.rsplit("::").next()).collect();
    let suffix = within_kernels(&operator.folder)
        .unwrap_or_default()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    names.into_iter().map(|name| format!("#define {name} {name}_of_{suffix}\n")).collect()
}

/// CANN packages a kernel's folder and nothing else, so each has its own copies of the headers that it shares.
pub(super) fn copies<'a>(operator: &'a Operator, sources: &'a Sources) -> Copies<'a> {
    let compilation = &*sources.compilation;
    let mark = compilation.mark.as_ref().map(|mark| format!("_{mark}")).unwrap_or_default();
    let root = format!("{}{mark}", within_kernels(&operator.folder).unwrap_or_default());
    Copies { compilation, home: &operator.folder, root, amendments: &[] }
}

/// Lists the sources of an operator's host side, with paths from the project's folder.
pub(super) fn definitions(operator: &Operator, sources: &Sources) -> Vec<String> {
    match &sources.host {
        HostCode::Tiling { .. } => vec![format!("op_host/{}.cpp", operator.stem())],
        HostCode::Own(paths) => places(operator, sources, paths),
    }
}

/// Where the copies of some of an operator's files are, from the project's folder.
pub(super) fn places(operator: &Operator, sources: &Sources, paths: &[String]) -> Vec<String> {
    paths.iter().map(|path| format!("op_kernel/{}", copies(operator, sources).place(path))).collect()
}

impl<'a> Packaged<'a> {
    pub fn new(declared @ Declared { operator, .. }: Declared<'_, 'a>, sources: &'a Sources) -> Self {
        let is_one_of_several = declared.is_for_some_socs();
        let kernel_file = &sources.kernel_path[operator.folder.len() + 1..];
        Self {
            op_type: &operator.op_type,
            stem: operator.stem(),
            folder: copies(operator, sources).root,
            kernel_file,
            flags: &sources.compilation.options.flags,
            only_for: sources.socs.iter().filter(|_| is_one_of_several).map(|soc| soc.name).collect(),
            own_definitions: if is_one_of_several { definitions(operator, sources) } else { Vec::new() },
            own_entry: places(operator, sources, &sources.entry_paths),
            aclnn_name: operator.aclnn_name(),
            generated_name: operator.generated_aclnn_name(),
        }
    }
}
