//! Which edits left the specs worse. Counting diagnostics cannot tell, since a mended error shows those
//! that it hid.

use std::collections::HashSet;

use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity, yaml};

use super::draft::Edit;
use crate::report::Report;

pub(super) fn caused_by<'a>(edits: &'a [Edit], before: &Report, after: &Report) -> Vec<&'a Edit> {
    let identity =
        |found: &Diagnostic| (found.code, found.severity.name(), found.op.clone(), found.message.clone());
    let old: HashSet<_> = before.diagnostics.iter().map(identity).collect();
    let is_error = |found: &Diagnostic| found.severity == Severity::Error;
    let is_new = |found: &Diagnostic| !old.contains(&identity(found));
    let was_sound = before.count(Severity::Error) == 0;
    let mut regressing = Vec::new();
    // Mending a warning makes its line in `allow` or the baseline stale, which is no regression.
    let faults = after
        .diagnostics
        .iter()
        .filter(|found| !matches!(found.code, Code::StaleAllow | Code::StaleBaseline));
    for found in faults {
        let in_file = || edits.iter().filter(|edit| edit.mended.file == after.sources.name(found.span.file));
        let place = found.span.range();
        let mut blamed: Vec<&Edit> = in_file()
            .filter(|edit| place.start < edit.range.end && edit.range.start < place.end)
            .filter(|edit| found.code == edit.mended.code || (is_error(found) && is_new(found)))
            .collect();
        if is_new(found) {
            let is_of_its_op = |edit: &Edit| {
                found.op.is_some()
                    && (found.op == edit.key.op || found.op.as_deref() == Some(&edit.key.replacement))
            };
            blamed.extend(edits.iter().filter(|edit| !edit.was_error && is_of_its_op(edit)));
        }
        if blamed.is_empty() && is_error(found) && in_file().next().is_some() && !parses(found, after) {
            // Until a file is YAML, nothing shows that an edit to it was right.
            let line = after.sources.position(found.span).line;
            blamed.extend(in_file().filter(|edit| edit.mended.line == line));
            if blamed.is_empty() {
                blamed.extend(in_file());
            }
        }
        if blamed.is_empty() && is_error(found) && was_sound {
            blamed.extend(edits);
        }
        regressing.extend(blamed);
    }
    regressing
}

/// Whether the file that holds `found` is YAML.
fn parses(found: &Diagnostic, report: &Report) -> bool {
    let may_be_yamls = matches!(
        found.code,
        Code::YamlSyntax | Code::TabIndentation | Code::LookalikeCharacter | Code::UnquotedExpression
    );
    !may_be_yamls || yaml::read(&report.sources, found.span.file, &mut Diagnostics::default()).is_some()
}
