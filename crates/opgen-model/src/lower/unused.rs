//! Outputs that a kernel is never given, and arguments that nothing reads. They are looked for
//! while a launch is lowered, so that they are found in an entry that has other faults too.

use opgen_syntax::schema::Schema;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::steps;
use crate::shape::{Expression, Ty};
use crate::{Launch, Op, Operand, Recipe, Section};

pub(super) fn check_exec(launch: &Launch, op: &Op, recipe: &Recipe, exec: &Text, report: &mut Diagnostics) {
    let (mut passed, mut read) = (Vec::new(), Vec::new());
    for operand in &launch.operands {
        match operand {
            Operand::Argument(index) => passed.push(op.schema.arguments[*index].name.as_str()),
            Operand::Local(local) => passed.push(local),
            Operand::Value(value) => {
                passed.extend(tensor_sources(value));
                read.extend(value.names());
            }
        }
    }
    // An out argument can also reach the kernel through `new_params`.
    let passed = steps::traced(passed, &recipe.steps, tensor_sources);
    check_outputs(&passed, &launch.kernel, ("exec", exec), &op.schema, recipe, report);
    read.extend(passed);
    check_arguments(read, ("exec", exec.span()), op, recipe, report);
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
    let described =
        recipe.outputs.iter().map(|output| (output.name.as_str(), output.name.span(), output.fill.is_some()));
    let outs = schema
        .arguments
        .iter()
        .filter(|argument| argument.is_out() && recipe.output(&argument.name).is_none());
    for (name, span, is_filled) in described.chain(outs.map(|out| (out.name.as_str(), out.name_at.0, false)))
    {
        if !is_filled && !passed.contains(&name) {
            let message = format!("`{name}` is never passed to `{kernel}`");
            report.push(
                Diagnostic::new(Code::UnusedOutput, span, message)
                    .label(call.span(), "the kernel's arguments")
                    .help(format!("add it to `{key}`; otherwise it holds whatever was in its memory")),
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
            if matches!(term.ty, Ty::Int | Ty::Bool | Ty::Dtype) || term.ty.is_shape() =>
        {
            Vec::new()
        }
        _ => value.names(),
    }
}
