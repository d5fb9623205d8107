//! Outputs that a kernel is never given, and arguments that nothing reads. They are looked for
//! while a launch is lowered, so that they are found in an entry that has other faults too.

use opgen_syntax::schema::Schema;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::steps;
use crate::shape::{Expression, Ty};
use crate::{Action, Alternative, Launch, Op, Operand, Recipe, Role, Section};

pub(super) fn check_exec(launch: &Launch, op: &Op, recipe: &Recipe, exec: Span, report: &mut Diagnostics) {
    let written_by = |alternative| written_by(alternative, op, recipe);
    let anywhere: Vec<&str> = launch.alternatives.iter().flat_map(written_by).collect();
    // Only some alternatives may need an output that can be absent, or that is not returned.
    let is_always_returned = |name: &str| {
        let output = recipe.visible_outputs().find(|output| *output.name == *name);
        output.map_or(recipe.output(name).is_none(), |output| output.role.when().is_none())
    };
    let mut excused: Vec<&str> = anywhere.iter().copied().filter(|name| !is_always_returned(name)).collect();
    for alternative in launch.alternatives.iter().filter(|alternative| !alternative.returns()) {
        let Some(call) = alternative.calls().last() else { continue };
        let passed = [written_by(alternative), excused.clone()].concat();
        check_outputs(&passed, &call.kernel, ("exec", &call.text), &op.schema, recipe, report);
        // An output that no alternative writes is reported only once.
        excused.extend(
            recipe.outputs.iter().map(|output| output.name.as_str()).filter(|name| !anywhere.contains(name)),
        );
    }
    let mut actions = launch.alternatives.iter().flat_map(|alternative| &alternative.actions);
    if !actions.any(|action| matches!(action, Action::FallBack(None))) {
        let read = launch.expressions().flat_map(Expression::names).chain(anywhere).collect();
        check_arguments(read, ("exec", exec), op, recipe, report);
    }
}

/// The names whose tensors an alternative hands to a kernel or to ATen, and the other names that it passes.
fn written_by<'a>(alternative: &'a Alternative, op: &'a Op, recipe: &'a Recipe) -> Vec<&'a str> {
    let of_operand = |operand: &'a Operand| match operand {
        Operand::Argument(index) => vec![op.schema.arguments[*index].name.as_str()],
        Operand::Local(local) => vec![local.as_str()],
        Operand::Value(value) => tensor_sources(value),
        Operand::Wrapped(wrapped) => wrapped.tensors.names(),
    };
    let passed = alternative.actions.iter().flat_map(|action| match action {
        Action::Call(call) => call.operands.iter().flat_map(of_operand).collect(),
        Action::Run(effect) => effect.names(),
        Action::Check(_) | Action::Return(_) | Action::FallBack(_) => Vec::new(),
    });
    // An out argument can also reach the kernel through `new_params`.
    steps::traced(passed.collect(), &recipe.steps, tensor_sources)
}

/// `passed` are the tensors that `key` gives to `kernel`.
pub(super) fn check_outputs(
    passed: &[&str],
    kernel: &str,
    (key, call): (&str, &Text),
    schema: &Schema,
    recipe: &Recipe,
    report: &mut Diagnostics,
) {
    let described = recipe
        .outputs
        .iter()
        .filter(|output| !matches!(output.role, Role::Value(_)))
        .map(|output| (output.name.as_str(), output.name.span(), output.fill.is_some()));
    let outs = schema
        .arguments
        .iter()
        .filter(|argument| argument.is_out() && recipe.output(&argument.name).is_none());
    for (name, span, is_filled) in described.chain(outs.map(|out| (out.name.as_str(), out.name_at.0, false)))
    {
        if !is_filled && !passed.contains(&name) {
            let message = format!("`{name}` is never passed to `{kernel}`");
            let output = recipe.output(name);
            let cure = match output.is_some_and(|output| output.is_on_cpu) {
                true => "give it a `fill` or a `value`".to_owned(),
                false => format!("add it to `{key}`"),
            };
            let holds = match output.map(|output| &output.role) {
                Some(Role::Copy(_)) => "is only a copy, which `value` would say",
                Some(Role::Written) => "keeps its old value",
                _ => "holds whatever was in its memory",
            };
            report.push(
                Diagnostic::new(Code::UnusedOutput, span, message)
                    .label(call.span(), "the kernel's arguments")
                    .help(format!("{cure}; otherwise it {holds}")),
            );
        }
    }
}

/// `read` are the names that the launch under `key` reads.
pub(super) fn check_arguments<'a>(
    mut read: Vec<&'a str>,
    (key, call): (&str, Span),
    op: &Op,
    recipe: &'a Recipe,
    report: &mut Diagnostics,
) {
    read.extend(recipe.expressions().flat_map(Expression::names));
    for argument in &op.schema.arguments {
        let is_output = argument.is_out() || recipe.output(&argument.name).is_some();
        // PyTorch's schemas have options for other backends, such as `driver` for CUDA.
        let may_be_ignored = op.section == Section::Official && !argument.ty.holds_tensors();
        if !is_output && !may_be_ignored && !read.contains(&argument.name.as_str()) {
            let message = format!("`{}` is never used", argument.name);
            report.push(
                Diagnostic::new(Code::UnusedArgument, argument.name_at.0, message)
                    .label(call, "the kernel's arguments")
                    .help(format!("add it to `{key}`, or remove it from the schema")),
            );
        }
    }
}

/// The names whose tensors a value may hand on. `out.size(0)` reads a tensor, but is only a number.
fn tensor_sources(value: &Expression) -> Vec<&str> {
    match value {
        Expression::Understood(_, term)
            if matches!(term.ty, Ty::Int | Ty::Bool | Ty::Dtype | Ty::AclDtype) || term.ty.is_shape() =>
        {
            Vec::new()
        }
        _ => value.names(),
    }
}
