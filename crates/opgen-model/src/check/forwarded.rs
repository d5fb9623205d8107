//! Keys that are passed on to torchgen, whose own complaints come late and name no line.

use opgen_syntax::schema::Kind;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, is_typo_of};

use crate::lower::{Index, Lowered, Written};
use crate::{Op, Section};

/// torch adds to both lists, so only a near miss of one of these is reported.
const TAGS: [&str; 6] = [
    "nondeterministic_seeded",
    "nondeterministic_bitwise",
    "dynamic_output_shape",
    "data_dependent_output",
    "inplace_view",
    "pointwise",
];
const DISPATCH_KEYS: [&str; 5] = [
    "CompositeExplicitAutograd",
    "CompositeImplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
    "AutogradPrivateUse1",
    "PrivateUse1",
];

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for Written { entry, .. } in lowered.written.iter().filter(|written| written.section.defines_ops()) {
        for tag in entry.tags.iter().flat_map(|tags| &tags.0) {
            check_spelling(tag, "tag", &TAGS, report);
        }
        for (key, _) in entry.dispatch.iter().flat_map(|keys| keys.iter()) {
            check_spelling(key, "dispatch key", &DISPATCH_KEYS, report);
        }
    }
    for (op, entry) in lowered.with_entries().filter(|(op, _)| op.section.defines_ops()) {
        if let Some(name) = &entry.structured_delegate {
            check_delegate(op, name, &lowered.ops, &lowered.index, report);
        }
    }
}

fn check_spelling(written: &Text, what: &str, known: &[&str], report: &mut Diagnostics) {
    if !known.contains(&written.as_str()) && known.iter().any(|known| is_typo_of(written, known)) {
        let unknown =
            Diagnostic::new(Code::InvalidValue, written.span(), format!("`{written}` is not a {what}"));
        report.push(unknown.suggest(written, known.iter().copied()));
    }
}

fn check_delegate(op: &Op, name: &Text, ops: &[Op], index: &Index, report: &mut Diagnostics) {
    // An official op can delegate to one that only torch defines.
    let code = if op.section == Section::Custom { Code::InvalidValue } else { Code::UnknownOp };
    let targets = index.find(ops, name, op.versions);
    if let Some(absent) = index.absence(ops, name, name.span(), op.versions, code) {
        report.push(absent);
    } else if let Some(&op_index) = targets.iter().find(|&&op_index| ops[op_index].schema.kind() != Kind::Out)
    {
        report.push(
            Diagnostic::new(Code::InvalidValue, name.span(), format!("`{name}` is not an out op"))
                .label(ops[op_index].schema.name_at.0, "it is defined here")
                .help("`structured_delegate` names the `.out` overload that has `structured: true`"),
        );
    }
}
