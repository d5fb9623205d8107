//! One run of `opgen check`, and its findings as they stand after later edits.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types::Range;
use opgen_model::SpecFile;
use opgen_project::{Analysis, Options, Report, SpecLayout, Use, check};
use opgen_syntax::Code;
use similar::{Algorithm, DiffOp, DiffTag};

use super::finding::Finding;
use crate::buffer::Buffer;
use crate::spec::aclnn_names;
use crate::workspace::{Location, Locator, Workspace, real_path};

/// After this, a comparison of two texts settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Run {
    pub findings: Vec<Finding>,
    /// The aclnn kernels that the hand-written code and the headers name.
    pub kernels: BTreeSet<String>,
    /// The texts that were checked, so that the findings can follow later edits.
    texts: HashMap<PathBuf, Arc<Buffer>>,
}

impl Run {
    /// Checks the specs alone, without reading the checkout around them.
    pub fn of_specs(workspace: &Workspace, specs: &Path) -> Self {
        let options = Options { looks_around: false, ..Options::new(specs, Use::Check) };
        Self::of(workspace, specs, check(&workspace.source(), &options, &[]))
    }

    /// Runs the whole of `opgen check`, and keeps the findings that are not already `known`.
    pub fn of_the_rest(
        workspace: &Workspace,
        specs: &Path,
        cann_include: &[PathBuf],
        known: &[Finding],
    ) -> Self {
        let checked = check(&workspace.source(), &Options::new(specs, Use::Check), cann_include);
        let files = checked.iter().flat_map(|done| done.report.sources.all());
        let code = files.filter(|(name, _)| !name.ends_with(".yaml"));
        let kernels = code.flat_map(|(_, text)| aclnn_names(text)).map(str::to_owned).collect();
        let mut run = Self { kernels, ..Self::of(workspace, specs, checked) };
        run.findings.retain(|finding| !known.contains(finding));
        run
    }

    /// Runs the whole of `opgen check`, and tries out each certain fix. That takes several checks.
    pub fn vetted(workspace: &Workspace, specs: &Path, cann_include: &[PathBuf]) -> Self {
        let (source, options) = (workspace.source(), Options::new(specs, Use::Check));
        let checked = check(&source, &options, cann_include).and_then(|mut done| {
            opgen_project::vet_fixes(&source, &options, cann_include, &mut done.report)?;
            Ok(done)
        });
        Self::of(workspace, specs, checked)
    }

    fn of(workspace: &Workspace, specs: &Path, checked: opgen_project::Result<Analysis>) -> Self {
        match checked.map(|done| done.report) {
            Ok(Report { sources, diagnostics, .. }) => {
                let mut locator = Locator::new(workspace, specs, &sources);
                let findings =
                    diagnostics.into_iter().map(|found| Finding::of(found, &mut locator)).collect();
                Self { findings, texts: locator.into_texts(), ..Self::default() }
            }
            Err(error) => {
                let path =
                    real_path(&SpecLayout::of(&workspace.source(), specs).path(specs, SpecFile::Functions));
                let location = Location { path, range: Range::default() };
                Self { findings: vec![Finding::of_error(location, error.to_string())], ..Self::default() }
            }
        }
    }

    pub fn has_syntax_error(&self) -> bool {
        let hides_a_file =
            |code| matches!(code, Code::YamlSyntax | Code::TabIndentation | Code::MergeConflict);
        self.findings.iter().filter_map(|finding| finding.code).any(hides_a_file)
    }

    /// Moves each finding to where its lines are now, and drops it if they are deleted. A fix is kept only if its lines
    /// are unchanged.
    pub fn carried_to(&self, workspace: &Workspace) -> Vec<Finding> {
        let mut edits = HashMap::new();
        for (path, then) in &self.texts {
            if let Some(now) = workspace.documents.get(path).filter(|now| !Arc::ptr_eq(&now.buffer, then)) {
                edits.insert(path, Edits::between(then, &now.buffer));
            }
        }
        let follow = |location: &mut Location| match edits.get(&location.path) {
            Some(edits) => edits.follow(&mut location.range),
            None => Fate::Kept,
        };
        let mut findings = self.findings.clone();
        findings.retain_mut(|finding| {
            finding.labels.retain_mut(|(location, _)| follow(location) != Fate::Deleted);
            finding.fix.take_if(|fix| follow(&mut fix.location) != Fate::Kept);
            follow(&mut finding.location) != Fate::Deleted
        });
        findings
    }
}

#[derive(PartialEq)]
enum Fate {
    Kept,
    Changed,
    Deleted,
}

/// The differences between two texts, line by line.
struct Edits(Vec<DiffOp>);

impl Edits {
    fn between(then: &Buffer, now: &Buffer) -> Self {
        let [then, now] = [then, now].map(|buffer| buffer.text().split('\n').collect::<Vec<_>>());
        let deadline = Some(Instant::now() + DIFF_TIME);
        Self(similar::capture_diff_slices_deadline(Algorithm::Myers, &then, &now, deadline))
    }

    fn follow(&self, range: &mut Range) -> Fate {
        let (first, last) = (range.start.line as usize, range.end.line as usize);
        let Some(edit) = self.0.iter().find(|edit| edit.old_range().contains(&first)) else {
            return Fate::Deleted;
        };
        let (tag, then, now) = edit.as_tag_tuple();
        let line = now.start + first - then.start;
        let is_kept = tag == DiffTag::Equal && then.contains(&last);
        (range.start.line, range.end.line) = (line as u32, (line + last - first) as u32);
        match now.contains(&line) {
            true if is_kept => Fate::Kept,
            true => Fate::Changed,
            false => Fate::Deleted,
        }
    }
}
