//! Registrations that make `import torch_npu` raise: for an op that a version lacks, or a second one.

use std::collections::HashMap;

use opgen_model::{Op, Section, VersionSet, is_of_torch_npu};
use opgen_syntax::schema::base_name;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Registration;
use crate::ops::{Ops, with_other_versions};

pub(super) fn check(ops: &Ops<'_>, registrations: &[Registration], report: &mut Diagnostics) {
    let mut by_op: HashMap<&str, Vec<&Registration>> = HashMap::new();
    for registration in registrations {
        let earlier = by_op.entry(&registration.op).or_default();
        let fault = without_op(ops, registration).or_else(|| repeated(ops, registration, earlier));
        fault.into_iter().for_each(|fault| report.push(fault.about(&registration.op)));
        earlier.push(registration);
    }
}

fn without_op(ops: &Ops<'_>, registration: &Registration) -> Option<Diagnostic> {
    let Registration { op: name, span, name_span, active } = registration;
    let is_custom = |op: &&Op| op.section == Section::Custom;
    let entries: Vec<_> = ops.named(name).filter(is_custom).collect();
    let present: VersionSet = entries.iter().map(|op| op.versions).collect();
    let lacking = ops.watched(active.surely - present);
    if lacking.is_empty() || is_of_torch_npu(name) {
        return None;
    }
    if entries.is_empty() && !ops.is_elsewhere(name) {
        let message = format!("a Meta function is registered for `{name}`, which is not a custom op");
        let unknown = Diagnostic::new(Code::MetaWithoutOp, *span, message).during(lacking);
        return Some(match ops.custom(base_name(name)).first() {
            Some(other) => unknown.did_you_mean_at(*name_span, name, &other.schema.name),
            None => unknown.suggest_at(*name_span, name, ops.functions()),
        });
    }
    let message = format!(
        "the Meta function of `{name}` is registered for {}, where there is no such op",
        ops.timeline.describe(lacking)
    );
    let absent = Diagnostic::new(Code::MetaWithoutOp, *span, message)
        .during(lacking)
        .help("register it under a test of `torch.__version__`, or give the op those versions");
    Some(with_other_versions(absent, &entries))
}

fn repeated(ops: &Ops<'_>, registration: &Registration, earlier: &[&Registration]) -> Option<Diagnostic> {
    let shared = |other: &&Registration| other.active.surely & ops.watched(registration.active.surely);
    let first = earlier.iter().find(|first| !shared(first).is_empty())?;
    let message = format!("`{}` is given a second Meta function", registration.op);
    Some(
        Diagnostic::new(Code::DuplicateMeta, registration.span, message)
            .label(first.span, "the first")
            .during(earlier.iter().map(shared).collect()),
    )
}
