//! `--fix`. Certain fixes are applied in memory, round after round, since one error hides the next. The
//! result is checked again, and an edit that did harm is left out of a new attempt.

mod draft;
mod harm;

use std::collections::HashSet;
use std::path::PathBuf;

use draft::{Draft, EditKey, Files};
use opgen_syntax::{Code, Saved};

use crate::check::{Analysis, Filter, check};
use crate::error::Result;
use crate::output::{self, Mode, Plan};
use crate::project::Options;
use crate::source::{Overlay, SpecSource};

/// A file that does not parse shows one slip in each round.
const MOST_ROUNDS: usize = 1000;

/// A diagnostic whose fix was applied.
#[derive(Clone, Debug)]
pub struct Mended {
    pub code: Code,
    pub message: String,
    pub file: String,
    pub line: usize,
}

pub struct Fixed {
    pub mended: Vec<Mended>,
    /// Unified, with paths as the spec folder was given.
    pub diff: String,
}

/// Mends the spec files and the baseline, all at once or not at all. In check mode it writes nothing.
pub fn fix(
    source: &dyn SpecSource,
    options: &Options,
    cann_include: &[PathBuf],
    filter: &Filter,
    mode: Mode,
) -> Result<Fixed> {
    if mode == Mode::Write {
        output::finish_killed_run(&options.specs)?;
    }
    let fixer = Fixer { source, options, cann_include, filter };
    let (mut files, mut mended) = (Files::new(), Vec::new());
    // What was refused beside one set of faults may be harmless once they are gone.
    for _ in 0..MOST_ROUNDS {
        let (draft, has_refused) = fixer.harmless_draft(&files)?;
        let is_done = draft.edits.is_empty() || !has_refused;
        mended.extend(draft.edits.into_iter().map(|edit| edit.mended));
        files = draft.files;
        if is_done {
            break;
        }
    }
    let mut plan = Plan::new(&options.specs, mode)?;
    for (name, bytes) in &files {
        plan.edit(name, Saved::read(bytes).text())?;
    }
    plan.apply()?;
    Ok(Fixed { mended, diff: plan.diff_from(&options.specs) })
}

struct Fixer<'a> {
    source: &'a dyn SpecSource,
    options: &'a Options,
    cann_include: &'a [PathBuf],
    filter: &'a Filter,
}

impl Fixer<'_> {
    /// Also says whether any fix was left out.
    fn harmless_draft(&self, files: &Files) -> Result<(Draft, bool)> {
        // An edit is for every version, so `--torch` must not hide what it does to the others.
        let whole = Options { torch: None, ..self.options.clone() };
        let mut refused = HashSet::new();
        loop {
            let draft = self.draft(files, &refused)?;
            let mut harmful = Vec::new();
            if !draft.edits.is_empty() {
                let (before, after) = (self.check(files, &whole)?, self.check(&draft.files, &whole)?);
                harmful = harm::done_by(&draft.edits, &before.report, &after.report);
            }
            if harmful.is_empty() {
                return Ok((draft, !refused.is_empty()));
            }
            refused.extend(harmful.into_iter().map(|edit| edit.key.clone()));
        }
    }

    fn draft(&self, files: &Files, refused: &HashSet<EditKey>) -> Result<Draft> {
        let mut draft = Draft { files: files.clone(), edits: Vec::new() };
        for _ in 0..MOST_ROUNDS {
            let analysis = self.check(&draft.files, self.options)?;
            if draft.files.is_empty() {
                self.filter.require_ops(&analysis)?;
            }
            let report = analysis.report;
            let chosen: Vec<_> = report.diagnostics.iter().filter(|found| self.filter.takes(found)).collect();
            if !draft.apply(self.source, &self.options.specs, &chosen, &report.sources, refused)? {
                break;
            }
        }
        Ok(draft)
    }

    fn check(&self, files: &Files, options: &Options) -> Result<Analysis> {
        let mut edited = Overlay::new(self.source);
        files.iter().for_each(|(name, bytes)| edited.insert(options.specs.join(name), bytes.clone()));
        check(&edited, options, self.cann_include)
    }
}
