//! The two functions that the dispatcher calls for an op: the one for the NPU, and Meta.

use opgen_model::Step;
use serde::Serialize;

use super::{Project, bodies, kernel_signature};
use crate::cpp::{self, Signature, Style};
use crate::fold::{Language, fold};
use crate::meta_view::{MetaOutput, meta_outputs, understood};
use crate::printing::joined;
use crate::{Result, Selected};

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
pub(super) fn npu_signature(project: &Project<'_, '_>, each: &Selected<'_>) -> Signature {
    let symint = project.for_fork && each.op.symint.meets(project.generator.version());
    kernel_signature(each, "npu", Style { symint, ..Style::DISPATCHER })
}

/// A fork's Meta is in Python.
pub(super) fn meta_signature(project: &Project<'_, '_>, each: &Selected<'_>) -> Option<Signature> {
    (!project.for_fork && project.generator.no_meta(each).is_none())
        .then(|| kernel_signature(each, "meta", Style::DISPATCHER))
}

pub(super) fn render(project: &Project<'_, '_>, each: &Selected<'_>) -> Result<String> {
    let (schema, signature) = (&each.op.schema, npu_signature(project, each));
    let may_be_cpu_scalar = |at: usize| match &each.variant.body {
        opgen_model::Body::Launch(launch) => {
            launch.copied_to_device.contains(&at)
                || launch.scalar_kernels.iter().any(|(tensor, _)| *tensor == at)
        }
        _ => !each.has_adapter(),
    };
    let tensors = schema.arguments.iter().enumerate().filter(|(_, argument)| argument.ty.holds_tensors());
    let view = View {
        op: &schema.name,
        returns: &signature.returns,
        name: &signature.name,
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        guard: cpp::Names::of_arguments(schema).fresh("guard"),
        tensors: joined(tensors, |(at, tensor)| {
            format!(
                "{{\"{0}\", {0}{1}}}",
                tensor.name,
                if may_be_cpu_scalar(at) { ", opgen::kOrCpuScalar" } else { "" }
            )
        }),
        deprecation: each
            .op
            .deprecation
            .as_ref()
            .map(|deprecation| cpp::deprecation(&project.package.name, schema, deprecation)),
        checks: each.caller_statements(),
        body: format!("{}::{}", project.cpp_namespace, bodies::name(each)),
        meta: meta_signature(project, each).map(|signature| meta(each, signature)),
    };
    Ok(fold(&project.generator.templates.render("extension/kernels.cpp.j2", &view)?, Language::Cpp))
}

fn meta(Selected { op, variant, .. }: &Selected<'_>, signature: Signature) -> Meta {
    let recipe = &variant.recipe;
    let statement =
        |step: &Step| cpp::statement(step, &op.schema.name, |value| understood(value, cpp::symbolic));
    Meta {
        name: signature.name,
        parameters: signature.parameters,
        statements: recipe.shape_steps().into_iter().map(statement).collect(),
        outputs: meta_outputs(recipe, str::to_owned, cpp::symbolic),
        result: match &recipe.returns[..] {
            [] => None,
            [only] => Some(only.clone()),
            several => Some(format!("{{{}}}", several.join(", "))),
        },
    }
}
