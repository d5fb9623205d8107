//! `--write-baseline` records today's warnings as known.

use std::path::PathBuf;

use opgen_syntax::Severity;

use super::{Examined, Filter, examine, stale};
use crate::baseline::{KnownWarning, NAME};
use crate::error::{Error, Result};
use crate::output::{self, Mode, Plan};
use crate::project::Options;
use crate::source::SpecSource;

pub struct Recorded {
    pub path: PathBuf,
    pub warnings: usize,
}

/// Records today's warnings. A line stays as it is if this run, or the filter, does not reach its warning.
pub fn write_baseline(
    source: &dyn SpecSource,
    options: &Options,
    cann_include: &[PathBuf],
    filter: &Filter,
) -> Result<Recorded> {
    output::finish_killed_run(&options.specs)?;
    let Examined { analysis, baseline, searched, .. } = examine(source, options, cann_include)?;
    filter.require_ops(&analysis)?;
    let (report, path) = (analysis.report, options.specs.join(NAME));
    // An error is never recorded, and may hide warnings that should be.
    if report.count(Severity::Error) > 0 {
        return Err(Error::Refused(Box::new(report)));
    }
    baseline.require_own(&path, &report.sources)?;

    let new = report.diagnostics.iter().filter(|found| filter.takes(found));
    let new: Vec<KnownWarning> =
        new.map(|found| KnownWarning::of(found, &report.sources, report.timeline.as_ref())).collect();
    let (text, warnings) = baseline.rewritten(
        |line| {
            let old = line.warning.as_ref()?;
            let is_reached =
                filter.takes_kind(old.code, &old.subject) && stale::was_searched_for(old, &searched);
            if is_reached { line.met_by.as_ref() } else { Some(old) }
        },
        &new,
    );
    let mut plan = Plan::new(&options.specs, Mode::Write)?;
    plan.edit(NAME, &text)?;
    plan.apply()?;
    Ok(Recorded { path, warnings })
}
