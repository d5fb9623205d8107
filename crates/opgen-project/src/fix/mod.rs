//! `--fix`. Certain fixes are applied in memory, round after round, since one error hides the next. The result is
//! checked again, and an edit that caused a regression is left out of a new attempt.

mod draft;
mod regressions;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use draft::{Draft, Edit, EditKey, Files};
use itertools::Itertools;
use opgen_syntax::Code;

use crate::check::{Analysis, Filter, check};
use crate::error::Result;
use crate::output::{self, Mode, Plan};
use crate::project::Options;
use crate::report::Report;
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
    /// A unified diff, whose paths are those of the diagnostics.
    pub diff: String,
}

/// Mends the spec files, the baseline and API pages. A folder's files change at once or not at all. In check mode it writes nothing.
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
    // A fix that was refused beside some faults may be safe once they are gone.
    for _ in 0..MOST_ROUNDS {
        let (draft, refused) = fixer.safe_draft(&files)?;
        let is_done = draft.edits.is_empty() || refused.is_empty();
        mended.extend(draft.edits.into_iter().map(|edit| edit.mended));
        files = draft.files;
        if is_done {
            break;
        }
    }
    // Every folder's plan is made before any is applied, so that a refusal leaves all as they were.
    let mut plans = Vec::new();
    let by_folder = files.iter().into_group_map_by(|(path, _)| source.real_path(&source.parent(path)));
    for files in by_folder.into_iter().sorted().map(|(_, files)| files) {
        let folder = files[0].0.parent().unwrap_or(Path::new(""));
        let mut plan = Plan::new(folder, mode)?;
        for (path, bytes) in files {
            plan.edit_bytes(&path.file_name().unwrap_or_default().to_string_lossy(), bytes)?;
        }
        plans.push((folder, plan));
    }
    plans.iter().try_for_each(|(_, plan)| plan.apply())?;
    Ok(Fixed { mended, diff: plans.iter().map(|(folder, plan)| plan.diff_from(folder)).collect() })
}

/// Tries the report's certain fixes, and makes a mere suggestion of each that [`fix`] would refuse. This is for when
/// another program, such as an editor, applies them.
pub fn vet_fixes(
    source: &dyn SpecSource,
    options: &Options,
    cann_include: &[PathBuf],
    Report { diagnostics, sources, .. }: &mut Report,
) -> Result<()> {
    if diagnostics.iter().all(|found| found.certain_fix().is_none()) {
        return Ok(());
    }
    let fixer = Fixer { source, options, cann_include, filter: &Filter::default() };
    let (_, refused) = fixer.safe_draft(&Files::new())?;
    for found in diagnostics {
        if found.certain_fix().is_some_and(|fix| refused.contains(&Edit::new(found, fix, sources).key)) {
            found.fix.iter_mut().for_each(|fix| fix.is_certain = false);
        }
    }
    Ok(())
}

struct Fixer<'a> {
    source: &'a dyn SpecSource,
    options: &'a Options,
    cann_include: &'a [PathBuf],
    filter: &'a Filter,
}

impl Fixer<'_> {
    /// Applies the fixes that cause no regression, and also returns those that were left out.
    fn safe_draft(&self, files: &Files) -> Result<(Draft, HashSet<EditKey>)> {
        let start = self.check(files, self.options)?;
        self.filter.require_ops(&start)?;
        let before = self.for_all_versions(files)?;
        let mut refused = HashSet::new();
        loop {
            let mut draft = Draft { files: files.clone(), edits: Vec::new() };
            let Some(end) = self.exhaust(&mut draft, &start.report, &refused)? else {
                return Ok((draft, refused));
            };
            let after = self.for_all_versions(&draft.files)?.unwrap_or(end);
            let regressing =
                regressions::caused_by(&draft.edits, before.as_ref().unwrap_or(&start.report), &after);
            if regressing.is_empty() {
                return Ok((draft, refused));
            }
            refused.extend(regressing.into_iter().map(|edit| edit.key.clone()));
        }
    }

    /// Applies fixes until there are none. Gives the report on the result, if anything was changed.
    fn exhaust(
        &self,
        draft: &mut Draft,
        start: &Report,
        refused: &HashSet<EditKey>,
    ) -> Result<Option<Report>> {
        let mut latest = None;
        for _ in 0..MOST_ROUNDS {
            let report = latest.as_ref().unwrap_or(start);
            let chosen: Vec<_> = report.diagnostics.iter().filter(|found| self.filter.takes(found)).collect();
            if !draft.apply(self.source, &self.options.specs, &chosen, &report.sources, refused)? {
                break;
            }
            latest = Some(self.check(&draft.files, self.options)?.report);
        }
        Ok(latest)
    }

    /// An edit is for every version, so `--torch` must not hide what it does to the others. Without that flag, this
    /// returns `None`.
    fn for_all_versions(&self, files: &Files) -> Result<Option<Report>> {
        let whole = Options { torch: None, ..self.options.clone() };
        self.options.torch.map(|_| Ok(self.check(files, &whole)?.report)).transpose()
    }

    fn check(&self, files: &Files, options: &Options) -> Result<Analysis> {
        let mut edited = Overlay::new(self.source);
        files.iter().for_each(|(path, bytes)| edited.insert(path, bytes.clone()));
        check(&edited, options, self.cann_include)
    }
}
