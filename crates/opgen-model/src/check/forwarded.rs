//! Keys that are passed on to torchgen, whose own complaints come late and name no line.

use opgen_syntax::schema::Kind;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, is_typo_of};

use crate::lower::{Lowered, Written};
use crate::{Op, Section};

/// torch adds to this list, so only a near miss of one of these is reported.
const DISPATCH_KEYS: [&str; 5] = [
    "CompositeExplicitAutograd",
    "CompositeImplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
    "AutogradPrivateUse1",
    "PrivateUse1",
];

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for Written { entry, .. } in lowered.written.iter().filter(|written| written.section.defines_ops()) {
        for (key, _) in entry.dispatch.iter().flat_map(|keys| keys.iter()) {
            check_dispatch_key(key, report);
        }
    }
    for (op, entry) in lowered.with_entries().filter(|(op, _)| op.section.defines_ops()) {
        if let Some(name) = &entry.structured_delegate {
            check_delegate(op, name, lowered, report);
        }
    }
}

fn check_dispatch_key(key: &Text, report: &mut Diagnostics) {
    if !DISPATCH_KEYS.contains(&key.as_str()) && DISPATCH_KEYS.iter().any(|known| is_typo_of(key, known)) {
        let unknown =
            Diagnostic::new(Code::InvalidValue, key.span(), format!("`{key}` is not a dispatch key"));
        report.push(unknown.suggest(key, DISPATCH_KEYS));
    }
}

fn check_delegate(op: &Op, name: &Text, lowered: &Lowered<'_>, report: &mut Diagnostics) {
    // An official op can delegate to one that only torch defines.
    let code = if op.section == Section::Custom { Code::InvalidValue } else { Code::UnknownOp };
    let mut targets =
        lowered.find(name, op.versions).into_iter().map(|op_index| &lowered.ops[op_index].schema);
    if let Some(absent) = lowered.absence(name, name.span(), op.versions, code) {
        report.push(absent);
    } else if let Some(target) = targets.find(|target| target.kind() != Kind::Out) {
        report.push(
            Diagnostic::new(Code::InvalidValue, name.span(), format!("`{name}` is not an out op"))
                .label(target.name_at.0, "it is defined here")
                .help("`structured_delegate` names the `.out` overload that has `structured: true`"),
        );
    }
}
