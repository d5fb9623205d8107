//! `deprecated.yaml` names ops that exist, once each.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Index;
use crate::spec::side_files::Deprecated;
use crate::{Deprecation, Op};

/// `in_other_versions` names the ops that exist only in versions which this run leaves out.
pub(super) fn apply(
    file: &Deprecated,
    ops: &mut [Op],
    index: &Index,
    in_other_versions: &[String],

    report: &mut Diagnostics,
) {
    let mut seen = HashMap::new();
    for attempt in &file.deprecated {
        let Some(entry) = &attempt.value else { continue };
        let (name, span, all) = (&entry.name, entry.name.span(), index.timeline.all());
        if let Some(first) = seen.insert(name.as_str(), span) {
            report.push(
                Diagnostic::new(Code::DuplicateEntry, span, format!("`{name}` is deprecated twice"))
                    .label(first, "the other entry"),
            );
        }
        let found = index.find(ops, name, all);
        if found.is_empty() && !in_other_versions.iter().any(|other| other == name.as_str()) {
            report.extend(index.absence(ops, name, span, all, Code::UnknownOp));
        }
        for op_index in found {
            ops[op_index].deprecation = Some(Deprecation { replacement: entry.replace.clone() });
        }
    }
}
