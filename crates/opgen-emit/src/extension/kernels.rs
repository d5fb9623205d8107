//! The two functions that the dispatcher calls for an op: the one for the NPU, and Meta.

use opgen_model::{NoMeta, Strides};
use opgen_syntax::{Code, Diagnostic};
use serde::Serialize;

use super::{bodies, kernel_signature};
use crate::Result;
use crate::context::{Context, Selected};
use crate::cpp::{self, Signature, Style};
use crate::fold::{Language, fold};
use crate::meta_view::{MetaOutput, MetaStep, meta_outputs, meta_result, meta_steps};
use crate::output::{Build, Layout};
use crate::printing::joined;
use crate::writes::{Autograd, Untracked, overlap_check};

#[derive(Serialize)]
struct View<'a> {
    op: &'a str,
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
    guard: String,
    /// The tensor arguments that give the device, each with its name. A CPU scalar is let through where the adapter expects one.
    tensors: String,
    deprecation: Option<String>,
    checks: Vec<String>,
    /// It is `None` if the binding registers the op's kernel.
    body: Option<String>,
    is_unfinished: bool,
    meta: Option<Meta>,
}

#[derive(Serialize)]
struct Meta {
    name: String,
    parameters: String,
    statements: Vec<String>,
    outputs: Vec<Vec<MetaOutput>>,
    result: Option<String>,
}

/// The NPU kernel takes sizes as its body does; the dispatcher converts them.
pub(crate) fn npu_signature(build: &Build<'_, '_>, selected: &Selected<'_>) -> Signature {
    let symint = build.context.takes_symint(selected.op);
    kernel_signature(selected, "npu", Style { symint, ..Style::DISPATCHER })
}

/// The signature of the op's C++ Meta kernel, if it gets one. A fork's ops get none, since their Meta is in Python.
pub(super) fn meta_signature(build: &Build<'_, '_>, selected: &Selected<'_>) -> Option<Signature> {
    (matches!(build.layout, Layout::Package(_)) && build.context.no_meta(selected).is_none())
        .then(|| kernel_signature(selected, "meta", Style::DISPATCHER))
}

pub(super) fn render(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<cpp::Code> {
    let (schema, signature) = (&selected.op.schema, npu_signature(build, selected));
    let may_be_cpu_scalar = |index: usize| match &selected.variant.body {
        opgen_model::Body::Launch(launch) => {
            launch.copied_to_device.contains(&index)
                || launch.scalar_kernels.iter().any(|(tensor, _)| *tensor == index)
        }
        _ => !selected.has_adapter(),
    };
    let on_cpu = selected.op.cpu_arguments(selected.variant, &build.context.spec.ops);
    let tensors = (schema.arguments.iter().enumerate())
        .filter(|(index, argument)| argument.ty.holds_tensors() && !on_cpu.contains(index));
    // A fork's op must not pass here with a gradient that its own build gets wrong.
    let untracked = matches!(build.layout, Layout::StandIn)
        .then(|| Untracked::of(build.context, selected, Autograd::Opgens));
    let writes =
        overlap_check(schema).into_iter().chain(untracked.flatten().map(|writes| writes.statement(schema)));
    let mut printer = cpp::Printer::new(schema, &selected.variant.recipe, false);
    let view = View {
        op: &schema.name,
        returns: &signature.returns,
        name: &signature.name,
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        guard: printer.variables.fresh("guard"),
        tensors: joined(tensors, |(index, tensor)| {
            let place = match selected.op.checks_devices {
                false => ", opgen::kAnywhere",
                true if may_be_cpu_scalar(index) => ", opgen::kOrCpuScalar",
                true => "",
            };
            format!("{{\"{0}\", {0}{place}}}", tensor.name)
        }),
        deprecation: selected
            .op
            .deprecation
            .as_ref()
            .map(|deprecation| cpp::deprecation(build.layout.module(), schema, deprecation)),
        checks: printer.lines(&writes.chain(selected.caller_statements()).collect::<Vec<_>>()),
        body: (!selected.is_from_binding())
            .then(|| format!("{}::{}", build.context.spec.target.cpp_namespace(), selected.body_function())),
        is_unfinished: bodies::is_unfinished(build.context, selected),
        meta: meta_signature(build, selected).map(|signature| meta(selected, signature)),
    };
    let mut needs = printer.needs;
    view.body.iter().for_each(|name| needs.add_name(name));
    selected.variant.meta_recipe().expressions().for_each(|expression| needs.add_expression(expression));
    Ok(cpp::Code { text: fold(&build.render("extension/kernels.cpp.j2", &view)?, Language::Cpp), needs })
}

fn meta(Selected { op, variant, .. }: &Selected<'_>, signature: Signature) -> Meta {
    let recipe = variant.meta_recipe();
    let statement = |step| match step {
        MetaStep::Let(name, value) => format!("auto {name} = {};", cpp::symbolic(value)),
        MetaStep::LetTruth(name, condition) => format!("auto {name} = {};", cpp::truth(&condition)),
        MetaStep::Check { condition, message, code, readings } => {
            cpp::check(cpp::expected(&condition), &op.schema.name, message, code, readings)
        }
    };
    let settled = |value, strides| match strides {
        Strides::Contiguous => format!("opgen::settled_meta({value})"),
        Strides::Own => format!("opgen::settled_meta({value}, /*keeps_strides=*/true)"),
    };
    let mut outputs = meta_outputs(op, variant, str::to_owned, &cpp::assignable, &settled);
    Meta {
        name: signature.name,
        parameters: signature.parameters,
        statements: meta_steps(recipe).into_iter().map(statement).collect(),
        result: match &recipe.returns[..] {
            [] => None,
            [only] => Some(meta_result(only.clone(), &mut outputs)),
            several => Some(format!("{{{}}}", several.join(", "))),
        },
        outputs,
    }
}

/// A warning for each public op that cannot be traced.
pub(crate) fn missing_metas(context: &Context<'_>, ops: &[Selected<'_>]) -> Vec<Diagnostic> {
    let lacks_meta = |selected: &&Selected<'_>| {
        let name = selected.op.schema.base_name();
        let overloads = ops.iter().map(|other| other.op).filter(|other| other.schema.base_name() == name);
        selected.op.exposed.meets(context.version())
            && context.no_meta(selected).is_some_and(|why| !matches!(why, NoMeta::HandWritten))
            && selected.op.needs_meta(overloads)
    };
    let warn = |Selected { op, .. }: &Selected<'_>| {
        let message = format!("`{}` is public, and has no Meta function", op.schema.name);
        let help = "describe its outputs in `meta`, so that `torch.compile` and `torch.export` can trace it";
        let missing = Diagnostic::new(Code::MissingMeta, op.schema.name_at.0, message).help(help);
        Diagnostic { op: Some(op.schema.name.as_str().into()), ..missing.during(op.exposed & op.versions) }
    };
    ops.iter().filter(lacks_meta).map(warn).collect()
}
