//! What stands in for CANN's build of the operators, so that they run on the host.

use std::collections::BTreeSet;

use opgen_model::KernelFault;
use opgen_model::Soc;
use opgen_model::cann::{
    AttributeKind, Count, DataType, Operand, Operator, Sources, TilingField, TilingKeys,
};
use serde::Serialize;

use super::package::{self, Packaged};
use super::{Declared, ROOT, cases, declared};
use crate::context::{Context, Selected};
use crate::{File, Result, cpp};

/// The limit on builds of one kernel. Each takes seconds, and the lists in an `OpDef` may multiply to over a hundred.
const MOST_BUILDS: usize = 16;

#[derive(Serialize)]
struct BuildView<'a> {
    vendor: &'a str,
    archs: Vec<(&'static str, u16)>,
    operators: Vec<EntryPoint<'a>>,
}

#[derive(Serialize)]
struct EntryPoint<'a> {
    #[serde(flatten)]
    operator: Packaged<'a>,
    /// What its files are named after.
    name: String,
    /// The C types that `GetWorkspaceSize` takes, before its last two.
    parameters: Vec<&'static str>,
    #[serde(flatten)]
    builds: Builds,
    socs: Vec<&'static str>,
    /// The include of the `OpDef`, if opgen wrote it. The outputs are then checked against its inference.
    definition: Option<String>,
    /// The operator's own host side, from the folder of the operators' project.
    sources: Vec<String>,
}

#[derive(Serialize)]
struct Builds {
    /// The macros of each build of the kernel.
    builds: Vec<Vec<String>>,
    /// For each combination that the host can run, this has its dtypes and its build, if one is made.
    combinations: Vec<(Vec<&'static str>, Option<usize>)>,
}

#[derive(Serialize)]
struct KernelView<'a> {
    accepted: String,
    tiling_type: Option<&'a str>,
    structs: Vec<StructView<'a>>,
    source: String,
    stem: String,
    is_named_like_c: bool,
    keys: Option<KeysView<'a>>,
}

#[derive(Serialize)]
struct KeysView<'a> {
    parameters: Vec<&'a str>,
    instances: Vec<InstanceView<'a>>,
}

#[derive(Serialize)]
struct InstanceView<'a> {
    /// The words from which the instance's tiling key is made.
    words: &'a [String],
    /// The same words, written as template arguments.
    arguments: Vec<String>,
}

#[derive(Serialize)]
struct StructView<'a> {
    name: &'a str,
    fields: Vec<String>,
}

pub(crate) fn files(context: &Context<'_>, ops: &[&Selected<'_>]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    let mut operators = Vec::new();
    for (declared, sources) in package::packaged(&declared(context, ops)) {
        let (operator, stem) = (declared.operator, declared.operator.stem());
        let name =
            if operator.differs_by_soc() { format!("{stem}_{}", sources.socs[0]) } else { stem.clone() };
        let socs: Vec<Soc> = declared
            .socs()
            .into_iter()
            .filter(|soc| !operator.differs_by_soc() || sources.socs.contains(soc))
            .collect();
        let mut definitions = package::definitions(operator, sources);
        let definition = definitions.pop_if(|_| !operator.has_own_definition());
        let unused = package::places(operator, sources, &sources.inference_paths);
        definitions.retain(|path| !unused.contains(path));
        definitions.extend(package::places(operator, sources, &sources.shared_paths));
        let entry = EntryPoint {
            operator: Packaged::new(declared, sources),
            parameters: parameters(operator),
            builds: builds(declared, sources),
            name: name.clone(),
            socs: socs.iter().map(|soc| soc.name).collect(),
            definition: definition.as_deref().map(include),
            sources: definitions,
        };
        files.push(File::new(format!("aclnn_{name}.cpp"), &declared.render("host/entry.cpp", &entry)?));
        files.push(File::new(format!("kernel_{name}.cpp"), &kernel(declared, sources)?));
        operators.push(entry);
    }
    // The host's Ascend C knows the chips that bisheng does, and runs the kernels of others as for an A2.
    let archs =
        Soc::NAMED.iter().filter_map(|(name, soc)| Some((*name, soc.arch.or(Soc::DEFAULT.arch)?))).collect();
    let view = BuildView { vendor: package::vendor(context), archs, operators };
    files.push(File::new("CMakeLists.txt", &context.templates.render("cann/host/CMakeLists.txt.j2", &view)?));
    Ok(files)
}

/// Where an operator's host side is installed, from the package's folder.
pub(crate) fn library(context: &Context<'_>, operator: &Operator, soc: Soc) -> String {
    format!("cann/{soc}/vendors/{}/op_api/lib/{}", package::vendor(context), operator.host_library())
}

/// Quotes a path for an `#include`. `path` starts at the folder of the operators' project.
fn include(path: &str) -> String {
    cpp::string(&format!("../../../{ROOT}/{path}"))
}

fn kernel(declared: Declared<'_, '_>, sources: &Sources) -> Result<String> {
    let field = |TilingField { ty, name, length }: &TilingField| {
        format!("{ty} {name}{}", length.map(|length| format!("[{length}]")).unwrap_or_default())
    };
    let structs = sources.tiling_structs.iter();
    let view = KernelView {
        accepted: KernelFault::names(&declared.operator.accepted),
        stem: declared.operator.stem(),
        is_named_like_c: declared.operator.is_named_like_c(),
        keys: sources.keys.as_ref().map(keys),
        tiling_type: sources.tiling_type.as_deref(),
        structs: structs
            .map(|data| StructView { name: &data.name, fields: data.fields.iter().map(field).collect() })
            .collect(),
        source: include(&format!(
            "op_kernel/{}",
            package::copies(declared.operator, sources).place(&sources.kernel_path)
        )),
    };
    declared.render("host/kernel.cpp", &view)
}

fn keys(TilingKeys { parameters, instances }: &TilingKeys) -> KeysView<'_> {
    let argument = |(word, (_, is_type)): (&String, &(String, bool))| {
        if *is_type { format!("opgen::host::ElementType<({word})>::type") } else { format!("({word})") }
    };
    let instances = instances
        .iter()
        .map(|words| InstanceView { words, arguments: words.iter().zip(parameters).map(argument).collect() });
    KeysView {
        parameters: parameters.iter().map(|(declaration, _)| declaration.as_str()).collect(),
        instances: instances.collect(),
    }
}

fn parameters(operator: &Operator) -> Vec<&'static str> {
    let value = |kind: AttributeKind| match kind.name {
        "int" => "int64_t",
        "float" => "double",
        "bool" => "bool",
        "list_int" => "const aclIntArray*",
        "list_float" => "const aclFloatArray*",
        "list_bool" => "const aclBoolArray*",
        _ => "char*",
    };
    let tensors = |operand: &Operand| match operand.list {
        Some(kind) => value(kind),
        None if operand.count == Count::Dynamic => "const aclTensorList*",
        None => "const aclTensor*",
    };
    let attributes = operator.attributes.iter().map(|attribute| value(attribute.kind));
    operator
        .inputs
        .iter()
        .map(tensors)
        .chain(attributes)
        .chain(operator.separate_outputs().map(tensors))
        .collect()
}

/// Combinations that differ only in macros which the sources never name share a build.
fn builds(Declared { operator, selected, .. }: Declared<'_, '_>, sources: &Sources) -> Builds {
    let macros = operator
        .inputs
        .iter()
        .chain(operator.separate_outputs())
        .map(|operand| (operand.name.to_uppercase(), operand));
    let is_named = |name: &str| sources.compilation.files.iter().any(|file| file.text.contains(name));
    // Only tensors in a plain format reach a kernel on the host.
    let formats = macros.clone().map(|(name, _)| format!("FORMAT_{name}")).filter(|name| is_named(name));
    let formats: Vec<String> = formats.map(|name| format!("{name}=FORMAT_ND")).collect();
    let named: Vec<_> = macros
        .map(|(name, operand)| (format!("DTYPE_{name}"), operand))
        .filter(|(name, _)| is_named(name))
        .collect();
    let definitions = |index: usize| -> Vec<String> {
        let of_types = named.iter().flat_map(|(name, operand)| {
            let ty = operand.support.combinations[index].0;
            [format!("{name}={}", element_type(ty)), format!("ORIG_{name}={}", ty.ge)]
        });
        of_types.chain(formats.iter().cloned()).collect()
    };
    let distinct = |indexes: Vec<usize>| {
        let mut seen = BTreeSet::new();
        indexes.into_iter().map(definitions).filter(|build| seen.insert(build.clone())).collect::<Vec<_>>()
    };
    let all = || 0..operator.combinations();
    let mut builds = distinct(all().collect());
    if operator.is_launched_by_binding {
        // The op's samples do not say what the operator gets.
        builds.truncate(MOST_BUILDS);
    } else if builds.len() > MOST_BUILDS && operator.has_own_definition() {
        let sampled = cases::sampled(selected.op, operator, &selected.variant.recipe);
        builds = distinct(if sampled.is_empty() { vec![0] } else { sampled });
    }
    let build_of: Vec<_> =
        all().map(definitions).map(|own| builds.iter().position(|build| *build == own)).collect();
    let combination = |index: usize| {
        let cells = || operator.operands().map(|operand| operand.support.combinations[index]);
        let is_plain = cells().all(|(_, format)| matches!(format, "ND" | "NCHW"));
        is_plain.then(|| (cells().map(|(ty, _)| ty.ge).collect(), build_of[index]))
    };
    Builds { combinations: all().filter_map(combination).collect(), builds }
}

/// The name of a type in Ascend C.
fn element_type(ty: DataType) -> String {
    match ty.name {
        "float16" => "half".to_owned(),
        "float32" => "float".to_owned(),
        "int4" => "int4b_t".to_owned(),
        name @ ("float" | "double" | "bool") => name.to_owned(),
        name => format!("{name}_t"),
    }
}
