//! `deprecated.yaml` names ops that exist, once each.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Lowered;
use crate::Deprecation;
use crate::spec::side_files::Deprecated;

pub(super) fn apply(file: &Deprecated, lowered: &mut Lowered<'_>, report: &mut Diagnostics) {
    let mut seen = HashMap::new();
    for attempt in &file.deprecated {
        let Some(entry) = &attempt.value else { continue };
        let (name, span, all) = (&entry.name, entry.name.span(), lowered.index.timeline.all());
        if let Some(first) = seen.insert(name.as_str(), span) {
            report.push(
                Diagnostic::new(Code::DuplicateEntry, span, format!("`{name}` is deprecated twice"))
                    .label(first, "the other entry"),
            );
        }
        let found = lowered.find(name, all);
        if found.is_empty() && !lowered.index.elsewhere.iter().any(|other| other == name.as_str()) {
            report.extend(lowered.absence(name, span, all, Code::UnknownOp));
        }
        for op_index in found {
            lowered.ops[op_index].deprecation = Some(Deprecation { replacement: entry.replace.clone() });
        }
    }
}
