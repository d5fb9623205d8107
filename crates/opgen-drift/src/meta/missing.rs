//! Public ops with no Meta function, which `torch.compile` and graph capture cannot trace.

use opgen_model::VersionSet;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Registration;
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
        for op in overloads.iter().filter(|op| op.needs_meta(overloads.iter().copied())) {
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
                    Diagnostic::new(Code::MissingMeta, op.schema.name_at.0, message)
                        .help(help)
                        .during(lacking)
                        .about(name),
                );
            }
        }
    }
}
