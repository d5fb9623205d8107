//! Drops the warnings that are true, and yet cannot affect any build of these specs.

use opgen_syntax::{Code, Diagnostic, Severity};

use crate::places::Places;
use crate::{Model, VersionSet, is_of_torch_npu};

pub(super) fn can_hurt(found: &Diagnostic, model: &Model, places: &Places) -> bool {
    let is_defined_elsewhere = found.code == Code::UnknownOp
        && model.target.is_fork()
        && found.op.as_deref().is_some_and(is_of_torch_npu);
    found.severity == Severity::Error || !(is_defined_elsewhere || is_in_ignored_entry(found, model, places))
}

/// Whether it stands in an entry that is only for versions which `warn_for` leaves out.
fn is_in_ignored_entry(found: &Diagnostic, model: &Model, places: &Places) -> bool {
    of_entry(found, model, places)
        .is_some_and(|versions| !versions.is_empty() && model.timeline.watched(versions).is_empty())
}

/// Returns the versions of the entry that holds the diagnostic.
pub(super) fn of_entry(found: &Diagnostic, model: &Model, places: &Places) -> Option<VersionSet> {
    let (entry, _) = places.entry_at(found.span)?;
    let ops = model.ops.iter().map(|op| (&op.schema, op.versions));
    let derivatives = model.derivatives.iter().map(|derivative| (&derivative.schema, derivative.versions));
    ops.chain(derivatives).find(|(schema, _)| entry.contains(schema.name_at.0)).map(|(_, versions)| versions)
}
