//! The two functions that the dispatcher calls for an op: the one for the NPU, and Meta.

use opgen_model::Step;
use serde::Serialize;

use super::kernel_signature;
use crate::Result;
use crate::context::Selected;
use crate::cpp::{self, Signature, Style};
use crate::fold::{Language, fold};
use crate::meta_view::{MetaOutput, meta_outputs, understood};
use crate::output::{Build, Layout};
use crate::printing::joined;

#[derive(Serialize)]
struct View<'a> {
    op: &'a str,
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
    guard: String,
    /// The tensor arguments, each with its name. A CPU scalar is let through where the adapter expects one.
    tensors: String,
    deprecation: Option<String>,
    checks: Vec<String>,
    body: String,
    meta: Option<Meta>,
}

#[derive(Serialize)]
struct Meta {
    name: String,
    parameters: String,
    statements: Vec<String>,
    outputs: Vec<MetaOutput>,
    result: Option<String>,
}

/// The NPU kernel takes sizes as its body does; the dispatcher converts them.
pub(crate) fn npu_signature(build: &Build<'_, '_>, selected: &Selected<'_>) -> Signature {
    let symint = matches!(build.layout, Layout::StandIn) && selected.op.symint.meets(build.context.version());
    kernel_signature(selected, "npu", Style { symint, ..Style::DISPATCHER })
}

/// A fork's Meta is in Python.
pub(super) fn meta_signature(build: &Build<'_, '_>, selected: &Selected<'_>) -> Option<Signature> {
    (matches!(build.layout, Layout::Package(_)) && build.context.no_meta(selected).is_none())
        .then(|| kernel_signature(selected, "meta", Style::DISPATCHER))
}

pub(super) fn render(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<String> {
    let (schema, signature) = (&selected.op.schema, npu_signature(build, selected));
    let may_be_cpu_scalar = |index: usize| match &selected.variant.body {
        opgen_model::Body::Launch(launch) => {
            launch.copied_to_device.contains(&index)
                || launch.scalar_kernels.iter().any(|(tensor, _)| *tensor == index)
        }
        _ => !selected.has_adapter(),
    };
    let tensors = schema.arguments.iter().enumerate().filter(|(_, argument)| argument.ty.holds_tensors());
    let view = View {
        op: &schema.name,
        returns: &signature.returns,
        name: &signature.name,
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        guard: cpp::Names::of_arguments(schema).fresh("guard"),
        tensors: joined(tensors, |(index, tensor)| {
            format!(
                "{{\"{0}\", {0}{1}}}",
                tensor.name,
                if may_be_cpu_scalar(index) { ", opgen::kOrCpuScalar" } else { "" }
            )
        }),
        deprecation: selected
            .op
            .deprecation
            .as_ref()
            .map(|deprecation| cpp::deprecation(build.layout.module(), schema, deprecation)),
        checks: selected.caller_statements(),
        body: format!("{}::{}", build.context.spec.target.cpp_namespace(), selected.body_function()),
        meta: meta_signature(build, selected).map(|signature| meta(selected, signature)),
    };
    Ok(fold(&build.render("extension/kernels.cpp.j2", &view)?, Language::Cpp))
}

fn meta(Selected { op, variant, .. }: &Selected<'_>, signature: Signature) -> Meta {
    let recipe = variant.meta_recipe();
    let statement =
        |step: &Step| cpp::statement(step, &op.schema.name, |value| understood(value, cpp::symbolic));
    let (defined, outputs) = meta_outputs(recipe, str::to_owned, cpp::symbolic);
    let defined = defined.iter().map(|(name, value)| format!("auto {name} = {value};"));
    Meta {
        name: signature.name,
        parameters: signature.parameters,
        statements: recipe.shape_steps().into_iter().map(statement).chain(defined).collect(),
        outputs,
        result: match &recipe.returns[..] {
            [] => None,
            [only] => Some(only.clone()),
            several => Some(format!("{{{}}}", several.join(", "))),
        },
    }
}
