//! The diagnostics of a run, with the texts that they point into.

use opgen_model::{Settings, Timeline};
use opgen_syntax::{Diagnostic, Severity, Sources, plural};

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// The warnings that `allow` silences.
    pub allowed: Vec<Diagnostic>,
    /// The warnings that the baseline has.
    pub known: Vec<Diagnostic>,
    /// What the diagnostics' versions stand for, once the specs are read.
    pub timeline: Option<Timeline>,
}

impl Report {
    /// The value, or `None` once its error is in the report.
    pub fn take<T>(&mut self, result: opgen_emit::Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.diagnostics.push(*diagnostic)).ok()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    /// Every diagnostic, whether or not it is reported.
    pub(crate) fn raised(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().chain(&self.allowed).chain(&self.known)
    }

    /// Counts the diagnostics, as in `2 errors, 1 warning`.
    pub fn tally(&self) -> String {
        format!(
            "{}, {}",
            plural(self.count(Severity::Error), "error"),
            plural(self.count(Severity::Warning), "warning")
        )
    }

    /// Adds what the settings do not allow, with the severity that they give it.
    pub(crate) fn add_judged(&mut self, found: impl IntoIterator<Item = Diagnostic>, settings: &Settings) {
        let (kept, allowed) = settings.judge(found);
        self.diagnostics.extend(kept);
        self.allowed.extend(allowed);
    }
}
