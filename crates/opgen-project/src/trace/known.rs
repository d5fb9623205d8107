//! The findings that a project has put up with so far, so that only new ones fail a trace.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use opgen_syntax::Sources;

use super::findings::Finding;
use super::verdict::Traced;
use crate::baseline::{Baseline, KnownWarning};
use crate::error::{Error, Result};
use crate::output::{Mode, Plan};
use crate::source::SpecSource;

const HEADER: &str =
    "# Known findings, which opgen leaves out. `opgen trace --write-baseline` rewrites this file.";

pub struct KnownFindings {
    pub path: PathBuf,
    baseline: Baseline,
}

impl KnownFindings {
    /// The file's name in a spec folder.
    pub const NAME: &str = "opgen_trace_baseline.txt";

    /// An absent file is an empty one.
    pub fn read(source: &dyn SpecSource, path: &Path) -> Result<Self> {
        let sources = &mut Sources::default();
        let mut baseline = Baseline::read(source, path, HEADER, sources)?;
        // No finding has a `#`, so this is a comment, which rewriting would lose.
        for line in &mut baseline.lines {
            line.warning.take_if(|known| known.to_string().contains('#'));
        }
        baseline.require_own(path, sources)?;
        Ok(Self { path: path.to_owned(), baseline })
    }

    /// A line for a doubtful finding does not hide it once it is likely.
    pub fn has(&self, finding: &Finding<'_>) -> bool {
        let mut lines = self.baseline.lines.iter().filter_map(|line| line.warning.as_ref());
        let covering = [line(finding, true), line(finding, finding.likely.is_some())];
        lines.any(|known| covering.contains(known))
    }

    /// Records the `findings` of `run`, and returns how many lines the file then has, and how many it lost. The lines of an op stay as they are
    /// if this run compared none of its calls.
    pub fn write(&self, run: &[Traced], findings: &[Finding<'_>]) -> Result<(usize, usize)> {
        let compared = run.iter().filter(|call| call.judgement.was_compared());
        let compared: HashSet<&str> = compared.map(|call| call.request.op.as_str()).collect();
        let found: Vec<_> = findings.iter().map(|finding| line(finding, finding.likely.is_some())).collect();
        let is_listed =
            |new: &&KnownWarning| self.baseline.lines.iter().any(|old| old.warning.as_ref() == Some(new));
        let new: Vec<_> = found.iter().filter(|new| !is_listed(new)).cloned().collect();
        let (text, count) = self.baseline.rewritten(
            |old| {
                old.warning
                    .as_ref()
                    .filter(|old| found.contains(old) || !compared.contains(old.subject.as_str()))
            },
            &new,
        );
        let name = self.path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| Error::CannotRun(format!("{} names no file", self.path.display())))?;
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut plan = Plan::new(folder.unwrap_or(Path::new(".")), Mode::Write)?;
        plan.edit(name, &text)?;
        plan.apply()?;
        let before = self.baseline.lines.iter().filter(|line| line.warning.is_some()).count();
        Ok((count, before + new.len() - count))
    }
}

fn line(finding: &Finding<'_>, is_likely: bool) -> KnownWarning {
    let message = format!("{}{}", finding.topic, if is_likely { "" } else { ", doubtful" });
    KnownWarning::new(finding.op(), finding.code(), message)
}
