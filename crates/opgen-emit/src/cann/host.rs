//! What stands in for CANN's build of the operators, so that they run on the host.

use opgen_model::Soc;
use opgen_model::cann::{Count, DataType, Operand, Operator, Sources};
use serde::Serialize;

use super::package::{self, Packaged};
use super::{declared, path};
use crate::context::{Context, Selected};
use crate::embedded::{runtime_file, runtime_folder};
use crate::{File, Result};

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
    /// The C types that `GetWorkspaceSize` takes, before its last two.
    parameters: Vec<&'static str>,
    /// The macros of each build of the kernel, and for each combination the build that serves it.
    builds: Vec<Vec<String>>,
    build_of: Vec<usize>,
}

pub(crate) fn files(context: &Context<'_>, ops: &[&Selected<'_>]) -> Result<Vec<File>> {
    let in_host = |name: &str, text: &str| File::new(path(&format!("host/{name}")), text);
    let mut files: Vec<File> = runtime_folder("cann/host")
        .into_iter()
        .chain([("handles.h", runtime_file("host/nnopbase/handles.h"))])
        .map(|(name, text)| in_host(name, text))
        .collect();
    let mut operators = Vec::new();
    for (declared, sources) in package::packaged(&declared(context, ops)) {
        let (builds, build_of) = builds(declared.operator, sources);
        let entry = EntryPoint {
            operator: Packaged::new(declared, sources),
            parameters: parameters(declared.operator),
            builds,
            build_of,
        };
        files.push(in_host(
            &format!("aclnn_{}.cpp", declared.operator.stem()),
            &declared.render("host/entry.cpp", &entry)?,
        ));
        operators.push(entry);
    }
    // The host's Ascend C knows the chips that bisheng does, and runs the kernels of others as for an A2.
    let archs =
        Soc::NAMED.iter().filter_map(|(name, soc)| Some((*name, soc.arch.or(Soc::DEFAULT.arch)?))).collect();
    let view = BuildView { vendor: package::vendor(context), archs, operators };
    files.push(in_host("CMakeLists.txt", &context.templates.render("cann/host/CMakeLists.txt.j2", &view)?));
    Ok(files)
}

fn parameters(operator: &Operator) -> Vec<&'static str> {
    let tensors = |operand: &Operand| {
        if operand.count == Count::Dynamic { "const aclTensorList*" } else { "const aclTensor*" }
    };
    let attributes = operator.attributes.iter().map(|attribute| match attribute.kind.name {
        "int" => "int64_t",
        "float" => "double",
        "bool" => "bool",
        "list_int" => "const aclIntArray*",
        "list_float" => "const aclFloatArray*",
        "list_bool" => "const aclBoolArray*",
        _ => "char*",
    });
    operator
        .inputs
        .iter()
        .map(tensors)
        .chain(attributes)
        .chain(operator.separate_outputs().map(tensors))
        .collect()
}

/// Combinations that differ only in macros which the sources never name share a build.
fn builds(operator: &Operator, sources: &Sources) -> (Vec<Vec<String>>, Vec<usize>) {
    let macros = operator
        .inputs
        .iter()
        .chain(operator.separate_outputs())
        .map(|operand| (format!("DTYPE_{}", operand.name.to_uppercase()), operand));
    let named: Vec<_> = macros
        .filter(|(name, _)| sources.compilation.files.iter().any(|file| file.text.contains(name)))
        .collect();
    let mut builds: Vec<Vec<String>> = Vec::new();
    let build_of = (0..operator.combinations()).map(|index| {
        let definitions = named.iter().flat_map(|(name, operand)| {
            let ty = operand.support.combinations[index].0;
            [format!("{name}={}", element_type(ty)), format!("ORIG_{name}={}", ty.ge)]
        });
        let definitions: Vec<String> = definitions.collect();
        builds.iter().position(|build| *build == definitions).unwrap_or_else(|| {
            builds.push(definitions);
            builds.len() - 1
        })
    });
    let build_of = build_of.collect();
    (builds, build_of)
}

/// As Ascend C spells it.
fn element_type(ty: DataType) -> String {
    match ty.name {
        "float16" => "half".to_owned(),
        "float32" => "float".to_owned(),
        name @ ("float" | "double" | "bool") => name.to_owned(),
        name => format!("{name}_t"),
    }
}
