//! `exec` as a list: when each alternative is taken, and what it does.

use opgen_syntax::decode::Given;
use opgen_syntax::expr::{self, ExprKind};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, every, has_same_digits, is_typo_of};

use super::aclnn_call::Reader;
use super::steps;
use crate::shape::{Expression, Place, Ty};
use crate::spec::body::AlternativeKeys;
use crate::{Action, Alternative, Backend, TargetKind};

const FALLBACK: &str = "acl_op";

pub(super) fn read(
    reader: &Reader<'_>,
    list: &[Given<AlternativeKeys>],
    report: &mut Diagnostics,
) -> Option<Vec<Alternative>> {
    let alternatives = every(list.iter().map(|keys| alternative(reader, keys, report)));
    let condition = |keys: &Given<AlternativeKeys>| {
        keys.value.when.as_ref().map(|when| when.0.split_whitespace().collect::<String>())
    };
    let mut taken = std::collections::HashMap::new();
    for keys in list {
        if let Some(&first) = taken.get(&None).or(taken.get(&condition(keys))) {
            let unreachable =
                Diagnostic::new(Code::InvalidExec, keys.span, "this alternative is never taken");
            let help = "the first whose `when` holds is taken, so one with no `when` goes last";
            return report.fail(unreachable.label(first, "this one is taken first").help(help));
        }
        taken.insert(condition(keys), keys.span);
    }
    alternatives.inspect(|alternatives| check_asked_kernels(alternatives, report))
}

fn alternative(
    reader: &Reader<'_>,
    given: &Given<AlternativeKeys>,
    report: &mut Diagnostics,
) -> Option<Alternative> {
    let keys = &given.value;
    if keys.call.is_none() && keys.result.is_none() {
        let idle = Diagnostic::new(Code::MissingKey, given.span, "an alternative needs `call` or `return`");
        return report.fail(idle.help("to return the outputs as they are, write `call: []`"));
    }
    let when = reader.scope.read_optional(keys.when.as_deref(), &Place::Typed(Ty::Bool), report);
    let mut actions: Vec<_> = keys
        .checks
        .iter()
        .map(|check| steps::read_check(check, reader.scope, report).map(Action::Check))
        .collect();
    actions.extend(keys.call.iter().flat_map(|calls| &calls.0).map(|text| call(reader, text, report)));
    actions.extend(keys.result.as_ref().map(|text| result(reader, &text.0, report)));
    Some(Alternative { when: when?, actions: actions.into_iter().collect::<Option<_>>()? })
}

/// Reads one step of `call`, which is a kernel with its arguments or a C++ call.
fn call(reader: &Reader<'_>, text: &Text, report: &mut Diagnostics) -> Option<Action> {
    let is_statement = expr::parse(text).is_ok_and(|syntax| match &syntax.kind {
        ExprKind::Call(callee, _) => !callee.as_name().is_some_and(|name| name.starts_with("aclnn")),
        _ => false,
    });
    if !is_statement {
        return reader.call(text, report).map(Action::Call);
    }
    match reader.scope.read(text, &Place::Any, report)? {
        effect @ Expression::Foreign(..) => Some(Action::Run(effect)),
        _ => report.fail(
            Diagnostic::new(
                Code::InvalidExec,
                text.span(),
                "this call changes nothing, and its result is dropped",
            )
            .help("name it in `new_params`, or make it an output's `value`"),
        ),
    }
}

fn result(reader: &Reader<'_>, text: &Text, report: &mut Diagnostics) -> Option<Action> {
    let Reader { op, scope, .. } = reader;
    let Some(called) =
        text.trim().strip_prefix(FALLBACK).filter(|rest| rest.is_empty() || rest.starts_with("::"))
    else {
        let value = scope.read(text, &Place::Any, report)?;
        let expected = if let [only] = &op.schema.returns[..] { Ty::of(only.ty.required()) } else { None };
        return match value.meaning() {
            Ok(term) if Some(&term.ty) != expected.as_ref() || term.ty != Ty::Tensor => {
                let message =
                    format!("`{text}` has the type `{}`, which `{}` cannot return", term.ty, op.schema.name);
                let help = "several tensors are returned as `std::make_tuple(a, b)`";
                report.fail(Diagnostic::new(Code::TypeMismatch, text.span(), message).help(help))
            }
            _ => Some(Action::Return(value)),
        };
    };
    let is_own = called.is_empty() || called[2..].split('(').next() == Some(op.schema.base_name());
    if reader.target == TargetKind::Extension {
        let absent =
            Diagnostic::new(Code::InvalidExec, text.span(), "only a fork has `acl_op` to fall back to");
        return report.fail(absent.help("return an ATen call, such as `at::gelu(x)`"));
    }
    if is_own && !(op.backend(Backend::OpApi) - op.backend(Backend::AclOp)).is_empty() {
        let message = "this falls back to `acl_op`, which the op lacks in some of its versions";
        return report.fail(Diagnostic::new(Code::MissingKey, text.span(), message));
    }
    Some(Action::FallBack(if called.is_empty() {
        None
    } else {
        Some(scope.read(text, &Place::Any, report)?)
    }))
}

/// No machine has a misspelt kernel, so its alternative would never be taken, and nothing would fail.
fn check_asked_kernels(alternatives: &[Alternative], report: &mut Diagnostics) {
    let launched: Vec<&str> =
        alternatives.iter().flat_map(Alternative::calls).map(|call| call.kernel.as_str()).collect();
    let conditions = alternatives.iter().flat_map(Alternative::other_expressions);
    for (asked, span) in
        conditions.filter_map(|when| when.meaning().ok()).flat_map(|term| term.kernels_asked())
    {
        let is_meant = |kernel: &&&str| is_typo_of(asked, kernel) && has_same_digits(asked, kernel);
        if let Some(meant) = launched.iter().find(is_meant).filter(|_| !launched.contains(&asked)) {
            let unknown =
                Diagnostic::new(Code::UnknownKernel, span, format!("this op launches no `{asked}`"));
            report.push(unknown.did_you_mean(&format!("\"{asked}\""), &format!("\"{meant}\"")));
        }
    }
}
