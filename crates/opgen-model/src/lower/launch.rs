//! `exec`, and the keys that change what the kernel is given.

use itertools::Itertools;
use opgen_syntax::decode::OneOrMany;
use opgen_syntax::schema::Type;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every};

use super::aclnn_call::{Reader, kernel_name};
use super::{alternatives, outputs};
use crate::names::{is_tensor, tensor_argument};
use crate::shape::Scope;
use crate::spec::body::{Exec, GenOpapi};
use crate::{Alternative, Backend, Launch, Op, Output, TargetKind};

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
    outputs::define(&keys.outputs, &mut scope);
    let reader = Reader { target, op, keys: &keys.outputs, outputs, scope: &scope };
    let alternatives = match exec {
        Exec::Call(text) => reader.call(text, report).map(|call| vec![Alternative::only(call)]),
        Exec::Alternatives(list) => alternatives::read(&reader, &list.value, report),
    };
    if let Some(first) = keys.cpu_scalar_op.first()
        && (matches!(exec, Exec::Alternatives(_))
            || keys.outputs.iter().any(|(_, keys)| keys.value.is_some()))
    {
        let message =
            "`cpu_scalar_op` replaces one kernel and returns, so it suits neither alternatives nor `value`";
        let help = "write it as an alternative, with `when: npu_preparation::IsCPUScalar(x)`, that passes `x.item()`";
        return report.fail(Diagnostic::new(Code::ConflictingKeys, first.param.span(), message).help(help));
    }
    let mut arguments = |names: &Option<OneOrMany<Text>>, fits| {
        let names = names.iter().flat_map(|names| &names.0).flat_map(Text::split_commas);
        let indices = every(names.map(|name| tensor_argument(schema, &name, fits, report)))?;
        Some(indices.into_iter().unique().collect())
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
    let scalar_kernels = every(keys.cpu_scalar_op.iter().map(scalar_kernel));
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
        alternatives: alternatives?,
        skips_format_check: keys.format_check == Some(false),
        contiguous: contiguous?,
        copied_to_device: copied_to_device?,
        scalar_kernels: scalar_kernels?,
        integral_identity,
        ..Launch::default()
    })
}

pub(super) fn missing_exec(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MissingKey, span, "`gen_opapi` needs `exec`")
        .help("name the kernel, as in `exec: aclnnAdd`, or an op to share with in `structured_inherit`")
}
