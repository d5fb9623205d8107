//! The files of generated functions in `namespace op_api`.

use opgen_model::Body;
use serde::Serialize;

use super::{Generator, Selected, adapter, shapes, shards};
use crate::fold::{Language, fold};
use crate::{File, Result, cpp};

pub(super) const STEM: &str = "op_plugin/ops/opapi/StructKernelNpuOpApi";

#[derive(Serialize)]
struct FileView {
    uses_shapes: bool,
    adapters: Vec<String>,
}

#[derive(Serialize)]
struct RedirectView<'a> {
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
    checks: Vec<String>,
    /// The out op's function, and what it is given as its out argument.
    callee: String,
    out: &'a str,
}

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let generated =
        ops.iter().filter(|each| matches!(each.variant.body, Body::Launch(_) | Body::Redirect(_)));
    shards::files(STEM, generator.features.shards, generated, |ops| {
        let adapters =
            ops.iter().filter_map(|each| render(generator, each).transpose()).collect::<Result<_>>()?;
        let view = FileView { uses_shapes: ops.iter().any(|each| shapes::in_adapter(each)), adapters };
        generator.templates.render("op-plugin/adapters.cpp.j2", &view)
    })
}

pub(super) fn render(generator: &Generator<'_>, each: &Selected<'_>) -> Result<Option<String>> {
    let Selected { op, variant, signature } = each;
    let text = match &variant.body {
        Body::HandWritten | Body::Described => return Ok(None),
        Body::Launch(launch) => {
            generator.templates.render("op-plugin/adapter.cpp.j2", &adapter::view(generator, each, launch))?
        }
        Body::Redirect(at) => {
            let view = RedirectView {
                returns: &signature.returns,
                name: &signature.name,
                parameters: &signature.parameters,
                arguments: &signature.arguments,
                checks: variant
                    .recipe
                    .steps
                    .iter()
                    .map(|step| cpp::statement(step, &op.schema.name, |value| cpp::concrete(value, &[])))
                    .collect(),
                callee: generator.signature(&generator.spec.ops[*at]).name,
                out: op.schema.arguments.first().map_or("", |first| &first.name),
            };
            generator.templates.render("op-plugin/redirect.cpp.j2", &view)?
        }
    };
    Ok(Some(fold(&text, Language::Cpp)))
}
