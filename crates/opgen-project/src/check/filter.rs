//! `--select` and `--ops`. They choose among the diagnostics of a whole run, and so change none.

use opgen_model::is_named;
use opgen_syntax::{Code, Diagnostic, Severity, closest, did_you_mean};

use super::Analysis;
use crate::error::{Error, Result};

/// An empty list chooses everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub codes: Vec<Code>,
    pub ops: Vec<String>,
}

impl Filter {
    pub fn takes(&self, found: &Diagnostic) -> bool {
        self.takes_kind(found.code, found.op.as_deref().unwrap_or_default())
    }

    pub(super) fn takes_kind(&self, code: Code, op: &str) -> bool {
        (self.codes.is_empty() || self.codes.contains(&code)) && self.takes_op(op)
    }

    fn takes_op(&self, op: &str) -> bool {
        self.ops.is_empty() || self.ops.iter().any(|name| is_named(op, name))
    }

    /// Refuses a misspelt op, about which there would never be anything to report.
    pub(crate) fn require_ops(&self, analysis: &Analysis) -> Result<()> {
        let Some(names) = &analysis.op_names else { return Ok(()) };
        let mentioned = analysis.report.raised().filter_map(|found| found.op.as_deref());
        let known: Vec<&str> = names.iter().map(String::as_str).chain(mentioned).collect();
        let unknown = self.ops.iter().find(|name| !known.iter().any(|op| is_named(op, name)));
        unknown.map_or(Ok(()), |name| {
            let hint = did_you_mean(closest(name, known.iter().copied()));
            Err(Error::CannotRun(format!("the specs have no op called `{name}`{hint}")))
        })
    }

    /// Keeps only the chosen diagnostics. Returns how many errors were dropped that may be hiding chosen ones.
    pub fn apply(&self, analysis: &mut Analysis) -> Result<usize> {
        self.require_ops(analysis)?;
        let report = &mut analysis.report;
        report.known.retain(|found| self.takes(found));
        let left_out = report.diagnostics.extract_if(.., |found| !self.takes(found));
        let may_hide = |found: &Diagnostic| {
            found.code.severity() == Severity::Error && found.op.as_deref().is_none_or(|op| self.takes_op(op))
        };
        Ok(left_out.filter(may_hide).count())
    }
}
