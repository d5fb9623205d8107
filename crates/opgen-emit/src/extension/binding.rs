//! A package's binding: copies of its sources, the table of what the entries replace, the kernels that it launches, and
//! their build.

use std::collections::{BTreeMap, BTreeSet};

use opgen_model::{BindingCode, DeclaredKernel, KERNELS, KernelFault, LaunchedSource, Soc};
use opgen_scan::kernel::Include;
use serde::Serialize;

use super::kernels;
use crate::context::Selected;
use crate::copies::Copies;
use crate::embedded::runtime_file;
use crate::fold::{Language, fold};
use crate::output::{Build, Output};
use crate::{File, Result, cmake, cpp};

pub(super) const OUTPUT: Output = Output::of_files(files);

const FOLDER: &str = "csrc/binding";

#[derive(Serialize)]
struct BuildView<'a> {
    package: &'a str,
    soc: &'static str,
    arch: Option<u16>,
    /// The paths here are quoted for CMake.
    sources: Vec<String>,
    kernels: Vec<Library>,
}

#[derive(Serialize)]
struct Library {
    stem: String,
    files: Vec<String>,
    flags: Vec<String>,
}

#[derive(Serialize)]
struct EntriesView {
    entries: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    names: Vec<String>,
    schema: String,
    has_adapter: String,
    has_meta: String,
    has_derivative: String,
    has_kernels: String,
}

#[derive(Serialize)]
struct LauncherView<'a> {
    accepted: String,
    defines: String,
    source: String,
    declared: Vec<KernelView<'a>>,
}

#[derive(Serialize)]
struct KernelView<'a> {
    name: &'a str,
    parameters: &'a [Option<String>],
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Some(BindingCode { compilation, sources, .. }) = build.context.spec.target.binding() else {
        return Ok(Vec::new());
    };
    let (tree, defines) = (
        Copies { compilation, home: KERNELS, root: "sources".to_owned(), amendments: &[] },
        compilation.options.directives(),
    );
    let before = |path| if sources.contains(path) { &*defines } else { "" };
    let mut files: Vec<File> =
        compilation.files.iter().map(|file| tree.file(FOLDER, file, before(&file.path))).collect();
    files.extend(
        ["binding.h", "binding.cpp"].map(|name| own(name, runtime_file(&format!("project/binding/{name}")))),
    );
    files.push(own("link_binding.py", runtime_file("project/build/link_binding.py")));
    let entries = build.ops.iter().map(|selected| entry(build, selected)).collect();
    files.push(rendered(build, "entries.cpp", "entries.cpp", &EntriesView { entries })?);

    // The binding includes these headers whichever ops are built.
    let sources_of_all = launched(build.declared.iter()).into_values();
    let declared: Vec<&DeclaredKernel> = sources_of_all.flat_map(|source| &source.declared).collect();
    let includes = compilation.files.iter().flat_map(|file| {
        file.code.includes.iter().filter(move |include| compilation.included(file, include).is_none())
    });
    for name in includes.filter_map(Include::launched).collect::<BTreeSet<_>>() {
        // An entry may have replaced the body that launches it.
        let kernel = declared.iter().find(|kernel| kernel.name == name);
        let view = KernelView { name, parameters: kernel.map_or(&[], |kernel| &kernel.parameters) };
        let template = if kernel.is_some() { "launch.h" } else { "unlaunched.h" };
        files.push(rendered(build, &format!("launchers/aclrtlaunch_{name}.h"), template, &view)?);
    }
    let kernels = launched(build.ops.iter().copied()).into_iter();
    let kernels: Vec<Library> =
        kernels.map(|(stem, source)| library_of(build, stem, source, &mut files)).collect::<Result<_>>()?;
    files.extend(
        (!kernels.is_empty())
            .then(|| own("add_kernel.cmake", runtime_file("project/build/add_kernel.cmake"))),
    );
    let soc = build.context.socs().into_iter().find(|soc| soc.arch.is_some()).unwrap_or(Soc::DEFAULT);
    let view = BuildView {
        package: build.layout.module(),
        soc: soc.name,
        arch: soc.arch,
        sources: sources.iter().map(|path| cmake::quoted(&tree.place(path))).collect(),
        kernels,
    };
    files.push(own("CMakeLists.txt", &build.render("binding/CMakeLists.txt.j2", &view)?));
    Ok(files)
}

fn own(name: &str, text: &str) -> File {
    File::new(format!("{FOLDER}/{name}"), text)
}

fn rendered(build: &Build<'_, '_>, name: &str, template: &str, view: &impl Serialize) -> Result<File> {
    Ok(own(name, &fold(&build.render(&format!("binding/{template}.j2"), view)?, Language::Cpp)))
}

fn entry(build: &Build<'_, '_>, selected: &Selected<'_>) -> Entry {
    let defined = build.names(selected).filter(|&(.., defines)| defines);
    Entry {
        names: defined.map(|(namespace, name, _)| format!("{namespace}::{name}")).collect(),
        schema: cpp::string(&selected.op.func),
        has_adapter: (!selected.is_from_binding()).to_string(),
        has_meta: kernels::meta_signature(build, selected).is_some().to_string(),
        has_derivative: selected.derivative.is_some().to_string(),
        has_kernels: (!launched([selected].into_iter()).is_empty()).to_string(),
    }
}

/// The sources that some ops launch, by the names of their libraries.
fn launched<'s, 'a: 's>(ops: impl Iterator<Item = &'s Selected<'a>>) -> BTreeMap<String, &'a LaunchedSource> {
    ops.flat_map(|selected| selected.variant.launched_sources())
        .map(|source| (source.library(), source))
        .collect()
}

/// Adds the source's launcher and its copies to `files`.
fn library_of(
    build: &Build<'_, '_>,
    stem: String,
    source: &LaunchedSource,
    files: &mut Vec<File>,
) -> Result<Library> {
    let compilation = &*source.compilation;
    let tree = Copies {
        compilation,
        home: KERNELS,
        root: format!("kernels/{stem}"),
        amendments: &source.amendments,
    };
    files.extend(compilation.files.iter().map(|file| tree.file(FOLDER, file, "")));
    let view = LauncherView {
        accepted: KernelFault::names(&source.accepted),
        defines: compilation.options.directives(),
        source: cpp::string(&format!("../{}", tree.place(source.path()))),
        declared: source.declared.iter().map(KernelView::new).collect(),
    };
    files.push(rendered(build, &format!("launchers/{stem}.asc"), "launcher.asc", &view)?);
    Ok(Library {
        files: compilation.files.iter().map(|file| cmake::quoted(&tree.place(&file.path))).collect(),
        flags: compilation.options.flags.iter().map(|flag| cmake::quoted(flag)).collect(),
        stem,
    })
}

impl<'a> KernelView<'a> {
    fn new(DeclaredKernel { name, parameters }: &'a DeclaredKernel) -> Self {
        Self { name, parameters }
    }
}
