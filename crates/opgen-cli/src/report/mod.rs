//! The diagnostics of a run, for people and for programs.

mod json;
mod sarif;

use opgen_syntax::{Code, Diagnostic, Severity, Sources, plural};

use crate::failure::Failure;
use crate::terminal;

/// More than anyone reads, and few enough to draw at once. The JSON forms have no limit.
const MOST_DRAWN: usize = 200;

#[derive(Default)]
pub struct Report {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// The value, or `None` once its error is in the report.
    pub fn take<T>(&mut self, result: opgen_emit::Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.diagnostics.push(*diagnostic)).ok()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    /// `2 errors, 1 warning`.
    pub fn tally(&self) -> String {
        format!(
            "{}, {}",
            plural(self.count(Severity::Error), "error"),
            plural(self.count(Severity::Warning), "warning")
        )
    }

    /// Draws the diagnostics of these severities. If some have to be left out, errors are kept first.
    pub fn draw(&self, severities: &[Severity]) {
        self.draw_those(|diagnostic| severities.contains(&diagnostic.severity));
    }

    /// Other warnings can wait for `check`, but a misread file may already have spoilt what is written.
    pub fn draw_encodings(&self) {
        self.draw_those(|diagnostic| diagnostic.code == Code::LegacyEncoding);
    }

    fn draw_those(&self, is_drawn: impl Fn(&Diagnostic) -> bool) {
        let mut drawn: Vec<&Diagnostic> =
            self.diagnostics.iter().filter(|diagnostic| is_drawn(diagnostic)).collect();
        let left_out = drawn.len().saturating_sub(MOST_DRAWN);
        if left_out > 0 {
            drawn.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
        }
        let colour = terminal::has_colour();
        for diagnostic in drawn.into_iter().take(MOST_DRAWN) {
            terminal::say(&format!("{}\n", diagnostic.render(&self.sources, colour)));
        }
        if left_out > 0 {
            terminal::say(&format!("and {left_out} more; `opgen check --format json` lists them all"));
        }
    }

    /// For commands other than `check`: the value, or else the errors in full and the failure.
    pub fn require<T>(&self, value: Option<T>) -> Result<T, Failure> {
        value.ok_or_else(|| {
            self.draw_those(|found| found.severity == Severity::Error || found.code == Code::LegacyEncoding);
            Failure::Fault(format!("{}; nothing was written", self.tally()))
        })
    }
}
