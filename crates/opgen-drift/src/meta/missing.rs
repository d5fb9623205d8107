//! Public ops with no Meta function, which `torch.compile` and graph capture cannot trace.

use opgen_model::{Op, VersionSet};
use opgen_syntax::schema::{Argument, BaseType, Kind};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Registration;
use crate::About;
use crate::lists::Allowlist;
use crate::ops::Ops;

pub(super) fn check(
    ops: &Ops<'_>,
    registrations: &[Registration],
    allowlist: Option<&Allowlist>,
    report: &mut Diagnostics,
) {
    for function in ops.functions() {
        let overloads = ops.custom(function);
        let listed = allowlist.map(|allowlist| allowlist.versions_of(function)).unwrap_or_default();
        let has_plain_form = overloads.iter().any(|op| is_traceable(op));
        for op in overloads.iter().filter(|op| (is_traceable(op) || !has_plain_form) && needs_meta(op)) {
            let name = &op.schema.name;
            let public = ops.watched(op.versions & (op.exposed | listed));
            let own = registrations.iter().filter(|registration| registration.op == *name);
            let registered: VersionSet = own.map(|registration| registration.active.maybe).collect();
            let lacking = public - registered - ops.supplied(op).meta;
            if !lacking.is_empty() {
                let message =
                    format!("`{name}` is public, and has no Meta function{}", ops.during(lacking, public));
                let help = "describe its outputs so that opgen can derive one, or write one by hand";
                report.push(
                    Diagnostic::new(Code::MissingMeta, op.schema.name_at.0, message).help(help).about(name),
                );
            }
        }
    }
}

/// A graph holds neither the out form of a custom op nor named dimensions, with or without a Meta.
fn is_traceable(op: &Op) -> bool {
    op.schema.kind() != Kind::Out
        && op.schema.arguments.iter().all(|argument| argument.ty.base() != BaseType::Dimname)
}

/// torch runs a composite kernel on fake tensors too, and needs nothing for an op that only mutates.
fn needs_meta(op: &Op) -> bool {
    let dispatch =
        op.forwarded.iter().find(|(key, _)| key.as_str() == "dispatch").and_then(|(_, keys)| keys.as_map());
    let is_composite =
        dispatch.unwrap_or_default().iter().any(|(key, _)| key.contains("Composite") || key.contains("Meta"));
    let only_mutates = op.schema.returns.is_empty() && op.schema.arguments.iter().any(Argument::is_written);
    !is_composite && !only_mutates
}
