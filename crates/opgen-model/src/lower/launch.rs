//! `exec`, and the keys that change what the kernel is given.

use opgen_syntax::decode::OneOrMany;
use opgen_syntax::schema::{Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, expr, is_identifier};

use super::dangling;
use crate::names::{is_tensor, tensor_argument};
use crate::shape::{Place, Scope};
use crate::spec::body::GenOpapi;
use crate::{Backend, Launch, Op, Operand, Output, Role, TargetKind};

/// `outputs` is `None` if they had a fault, and then only their names are relied on.
pub(super) fn read(
    target: TargetKind,
    op: &Op,
    keys: &GenOpapi,
    span: Span,
    outputs: Option<&[Output]>,
    mut scope: Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Launch> {
    let schema = &op.schema;
    let Some(exec) = &keys.exec else { return report.fail(missing_exec(span)) };
    scope.unknown_name = Code::UnknownExecArgument;
    for (name, _) in keys.outputs.iter() {
        scope.define_tensor(name);
    }
    let parts = report.take(expr::parse_list(exec))?;
    let (kernel, passed) = parts.split_first()?;
    let kernel = kernel_name(kernel, scope.place_of(kernel), report);
    let operands = match passed {
        [] => Some(implied_operands(schema, outputs?)),
        // An output with a misspelt name is probably passed under the right one.
        _ if outputs.is_none() && is_misnamed(op, keys, passed) => None,
        _ => every(passed.iter().map(|text| operand(text, schema, &scope, report))),
    };
    let mut arguments = |names: &Option<OneOrMany<Text>>, fits| {
        let found: Vec<_> = names
            .iter()
            .flat_map(|names| &names.0)
            .flat_map(Text::split_commas)
            .map(|name| tensor_argument(schema, &name, fits, report))
            .collect();
        found.into_iter().collect::<Option<Vec<usize>>>().map(without_repeats)
    };
    let contiguous = arguments(&keys.contiguous, Type::holds_tensors);
    let copied_to_device = arguments(&keys.cpu_scalar_h2d, is_tensor);
    let scalar_kernel = |item: &crate::spec::body::ScalarKernel| {
        tensor_argument(schema, &item.param, is_tensor, report).zip(kernel_name(
            &item.exec,
            scope.place_of(&item.exec),
            report,
        ))
    };
    let scalar_kernels: Vec<_> = keys.cpu_scalar_op.iter().map(scalar_kernel).collect();
    let integral_identity = match &keys.integral_identity_tensor {
        Some(name) if target == TargetKind::Extension => {
            let message = "`integral_identity_tensor` has an effect only with the `op-plugin` target";
            report.fail(Diagnostic::new(Code::NoEffect, name.span(), message))
        }
        Some(name) if !(op.backend(Backend::OpApi) - op.backend(Backend::AclOp)).is_empty() => {
            let message = "`integral_identity_tensor` falls back to `acl_op`, which this op lacks in some of its versions";
            return report.fail(Diagnostic::new(Code::MissingKey, name.span(), message));
        }
        Some(name) => Some(tensor_argument(schema, name, is_tensor, report)?),
        None => None,
    };
    Some(Launch {
        kernel: kernel?,
        operands: operands?,
        written: if passed.is_empty() { implied_names(schema, outputs?) } else { passed.to_vec() },
        contiguous: contiguous?,
        copied_to_device: copied_to_device?,
        scalar_kernels: scalar_kernels.into_iter().collect::<Option<_>>()?,
        integral_identity,
        ..Launch::default()
    })
}

pub(super) fn missing_exec(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MissingKey, span, "`gen_opapi` needs `exec`")
        .help("name the kernel, as in `exec: aclnnAdd`, or an op to share with in `structured_inherit`")
}

/// Whether an output is declared that `exec` never names.
fn is_misnamed(op: &Op, keys: &GenOpapi, passed: &[Text]) -> bool {
    keys.outputs.iter().any(|(name, _)| {
        !passed.contains(name) || op.schema.argument(name).is_some_and(|argument| !argument.is_written())
    })
}

fn without_repeats(mut indices: Vec<usize>) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    indices.retain(|&index| seen.insert(index));
    indices
}

/// `declared` is where the op declares that name for something else.
pub(super) fn kernel_name(text: &Text, declared: Option<Span>, report: &mut Diagnostics) -> Option<Text> {
    // The kernel is looked up by name at run time, so nothing later would catch a wrong one.
    if is_identifier(text)
        && text.starts_with("aclnn")
        && declared.is_none()
        && !text.ends_with("GetWorkspaceSize")
    {
        return Some(text.clone());
    }
    let invalid = Diagnostic::new(
        Code::InvalidExec,
        text.span(),
        format!("`exec` starts with an aclnn kernel, and `{text}` is not one"),
    );
    report.fail(opgen_syntax::lookalike(text).unwrap_or_else(|| {
        invalid.help("write the kernel and then its arguments, as in `exec: aclnnAdd, x, y, alpha, out`")
    }))
}

fn implied_names(schema: &Schema, outputs: &[Output]) -> Vec<Text> {
    let new = outputs.iter().filter(|output| matches!(output.role, Role::New(_)));
    let arguments = schema.declared().map(|(name, span)| Text::standing_for(name, span));
    arguments.chain(new.map(|output| output.name.clone())).collect()
}

fn implied_operands(schema: &Schema, outputs: &[Output]) -> Vec<Operand> {
    let new = outputs.iter().filter(|output| matches!(output.role, Role::New(_)));
    (0..schema.arguments.len())
        .map(Operand::Argument)
        .chain(new.map(|output| Operand::Local(output.name.to_string())))
        .collect()
}

fn operand(text: &Text, schema: &Schema, scope: &Scope<'_>, report: &mut Diagnostics) -> Option<Operand> {
    if let Some(index) = schema.arguments.iter().position(|argument| argument.name == **text) {
        return Some(Operand::Argument(index));
    }
    if scope.place_of(text).is_some() {
        return Some(Operand::Local(text.to_string()));
    }
    let value = scope.read(text, &Place::Any, report)?;
    dangling::check(&value, "exec", report);
    Some(Operand::Value(Box::new(value)))
}
