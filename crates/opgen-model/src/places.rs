//! Where each op's entries stand, so that a diagnostic's place tells which op it is about.

use std::collections::HashSet;

use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity, Span};

use crate::broken::name_of;
use crate::folder::Decoded;

/// Each entry's span and name, sorted by span.
pub(crate) struct Places(Vec<(Span, String)>);

impl Places {
    pub fn of(files: &Decoded) -> Self {
        let ops = files.functions.value.sections().into_iter().flatten().map(|entry| (&entry.node, "func"));
        let derivatives = files.derivatives.value.backward.iter().map(|entry| (&entry.node, "name"));
        let deprecations = files.deprecated.value.deprecated.iter().map(|entry| (&entry.node, "name"));
        let place = |(node, key): (&Node, &str)| (node.span, name_of(node, key));
        let mut places: Vec<_> = ops.chain(derivatives).chain(deprecations).map(place).collect();
        places.retain(|(_, name)| !name.is_empty());
        places.sort();
        Self(places)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, name)| name.as_str())
    }

    /// The extent and the name of the entry that holds `place`.
    pub fn entry_at(&self, place: Span) -> Option<&(Span, String)> {
        let start = (place.file, place.range().start);
        let before = self.0.partition_point(|(span, _)| (span.file, span.range().start) <= start);
        self.0[..before].last().filter(|(span, _)| span.contains(place))
    }

    /// The diagnostics in the order of their places, each with the name of its op.
    pub fn attribute(&self, report: Diagnostics) -> Vec<Diagnostic> {
        let mut diagnostics = report.into_sorted();
        for diagnostic in &mut diagnostics {
            diagnostic.op = self.entry_at(diagnostic.span).map(|(_, name)| name.as_str().into());
        }
        drop_echoes(&mut diagnostics);
        diagnostics
    }
}

/// In an op with an error, an unused argument is likely to be a result of that error.
fn drop_echoes(diagnostics: &mut Vec<Diagnostic>) {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let broken: HashSet<_> = errors.map(|error| error.op.clone()).collect();
    diagnostics.retain(|found| found.code != Code::UnusedArgument || !broken.contains(&found.op));
}
