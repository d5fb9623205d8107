//! Public C++ names for the ATB functions, with the signatures that their definitions have.

use opgen_model::AtbFunction;
use opgen_scan::cpp::{Definition, Parameter};
use opgen_syntax::{Code, Diagnostic};
use serde::Serialize;

use crate::fold::{Language, fold};
use crate::output::{Build, Output};
use crate::printing::joined;
use crate::{File, Result};

pub(super) const OUTPUT: Output = Output::of_files(files);

const HEADER: &str = "op_plugin/include/AtbOpsInterface.h";
const SOURCE: &str = "op_plugin/ops/atb/AtbOpsInterface.cpp";
/// These files lie in folders where earlier flavors write nothing.
pub const PATHS: [&str; 2] = [HEADER, SOURCE];

#[derive(Serialize)]
struct View<'a> {
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    implementation: &'a str,
    returns: &'a str,
    parameters: String,
    parameters_with_defaults: String,
    arguments: String,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, .. } = build;
    let wanted = &context.spec.atb_functions;
    let Some(definitions) = context.hand_written.atb_definitions.as_ref().filter(|_| !wanted.is_empty())
    else {
        return Ok(Vec::new());
    };
    let view =
        View { functions: wanted.iter().map(|wanted| function(wanted, definitions)).collect::<Result<_>>()? };
    let file = |(path, template)| {
        Ok(File::new(path, &fold(&context.templates.render(template, &view)?, Language::Cpp)))
    };
    [(HEADER, "op-plugin/atb.h.j2"), (SOURCE, "op-plugin/atb.cpp.j2")].into_iter().map(file).collect()
}

fn function<'a>(wanted: &'a AtbFunction, definitions: &'a [Definition]) -> Result<Function<'a>> {
    let name = &wanted.implementation;
    let fault = |what: &str| {
        Diagnostic::new(
            Code::AtbDefinition,
            wanted.span,
            format!("`atb::{name}` {what} in `op_plugin/ops/atb`"),
        )
    };
    let mut found = definitions.iter().filter(|definition| definition.name == *name);
    let definition = found.next().ok_or_else(|| {
        let end = wanted.span.range().end;
        let span = opgen_syntax::Span::new(wanted.span.file, end.saturating_sub(name.len())..end);
        fault("is not defined")
            .suggest_at(span, name, definitions.iter().map(|other| other.name.as_str()))
            .certain_only_if_reordered(name)
    })?;
    if found.any(|other| other != definition) {
        return Err(fault("has several definitions").into());
    }
    let names: Option<Vec<&str>> =
        definition.parameters.iter().map(|parameter| parameter.name.as_deref()).collect();
    let with_default = |Parameter { declaration, default, .. }: &Parameter| {
        default.as_ref().map_or_else(|| declaration.clone(), |default| format!("{declaration} = {default}"))
    };
    Ok(Function {
        name: &wanted.public_name,
        implementation: name,
        returns: &definition.returns,
        parameters: joined(&definition.parameters, |parameter| &parameter.declaration),
        parameters_with_defaults: joined(&definition.parameters, with_default),
        arguments: names.ok_or_else(|| fault("has a parameter with no name"))?.join(", "),
    })
}
