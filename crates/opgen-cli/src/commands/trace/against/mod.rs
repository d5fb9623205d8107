//! `opgen trace --against`: builds the ops that changed since a revision, there and in the work tree, and makes the same
//! calls of both.

mod review;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use opgen_build::{Python, Workspace};
use opgen_model::calls::ListedCall;
use opgen_model::is_named;
use opgen_project::diff::{self, Fate, Touched};
use opgen_project::source::Disk;
use opgen_project::trace::{self, Against, Coverage, Places, Traced};
use opgen_project::{Error, Place, Report, Result};
use opgen_syntax::{closest, did_you_mean, listed, plural};

use super::side::{self, Side};
use super::tracer::Tracer;
use super::{Format, Run, Summary, Trace, human, json};
use crate::commands::diff::revision;
use crate::{report, terminal};
use review::Review;

/// Beyond this, the first build takes long enough that the user should know why.
const MANY: usize = 50;

impl Trace {
    pub(super) fn run_against(&self, specs: &Path, revision: &str) -> Result<()> {
        let workspace = Workspace::take("against", specs)?;
        let python = Python::find(self.python.as_deref())?;
        let mut options = self.options(specs);
        // A checkout's build is hidden from git, but a package's would rewrite its generated files.
        if options.out.is_none() && !Place::of(&Disk, &options)?.is_checkout {
            options.out = Some(workspace.folder.join("new"));
        }
        let (mut new, mut report) = Side::open(options, &python)?;
        new.require_parsable_metas(&python)?;
        let mut old = self.side_at(specs, revision, &workspace, &python)?;
        let before = old.as_ref().map(Side::snapshot).transpose()?.unwrap_or_default();
        let touched = self.narrowed(diff::touched(&before, &new.snapshot()?), &new)?;

        let left = touched.ops.iter().filter(|op| op.fate != Fate::Removed);
        let names: Vec<String> = left.map(|op| op.name.clone()).collect();
        for side in old.iter_mut().chain([&mut new]) {
            // An op that cannot be built is listed as not checked, even if that leaves none.
            _ = side.choose(&names);
        }
        if names.len() > MANY {
            log::warn!(
                "the change reaches {}, which are all built twice; --ops chooses fewer",
                plural(names.len(), "op")
            );
        }
        let adapters = new.adapters(&mut report)?;
        let (calls, before) = match names.is_empty() {
            true => Default::default(),
            false => self.calls_of_both(&new, old.as_ref(), &names, &python, &mut report)?,
        };
        self.report_against(
            revision,
            &touched,
            &Run { calls, uncalled: Vec::new(), places: Places { adapters, ..Places::default() } },
            &before,
            report,
        )
    }

    /// Gives `None` if the revision has no such specs.
    fn side_at(
        &self,
        specs: &Path,
        revision: &str,
        workspace: &Workspace,
        python: &Python,
    ) -> Result<Option<Side>> {
        let mut options = self.options(&revision::export(specs, revision, &workspace.folder)?);
        options.out = Some(workspace.folder.join("old"));
        if !options.specs.is_dir() {
            return Ok(None);
        }
        match Side::open(options, python) {
            Ok((side, _)) => Ok(Some(side)),
            Err(Error::Refused(report)) => {
                Err(Error::Incomparable { specs: format!("{revision}:{}", specs.display()).into(), report })
            }
            Err(other) => Err(other),
        }
    }

    /// Keeps the ops that `--ops` names.
    fn narrowed(&self, mut touched: Touched, new: &Side) -> Result<Touched> {
        let listed = new.project.spec.ops.iter().map(|op| op.schema.name.as_str());
        let known = listed.chain(touched.ops.iter().map(|op| op.name.as_str()));
        if let Some(name) = self.ops.iter().find(|name| !known.clone().any(|op| is_named(op, name))) {
            let hint = did_you_mean(closest(name, known));
            return Err(Error::CannotRun(format!("--ops names `{name}`, which is not in the specs{hint}")));
        }
        touched.ops.retain(|op| self.ops.is_empty() || self.ops.iter().any(|name| is_named(&op.name, name)));
        Ok(touched)
    }

    /// Gives the same calls twice: as the work tree made them, and as the revision did.
    fn calls_of_both(
        &self,
        new: &Side,
        old: Option<&Side>,
        names: &[String],
        python: &Python,
        report: &mut Report,
    ) -> Result<(Vec<Traced>, Vec<Traced>)> {
        let mut listed = self.listed_calls(report)?;
        let bare = |call: &ListedCall| call.op.rsplit("::").next().unwrap_or_default().to_owned();
        let known: HashSet<&str> = new.project.spec.ops.iter().map(|op| op.schema.name.as_str()).collect();
        let unknown = listed.iter().flatten().map(bare).filter(|op| !known.contains(op.as_str()));
        for op in unknown.collect::<BTreeSet<_>>() {
            let hint = did_you_mean(closest(&op, known.iter().copied()));
            terminal::say(&format!("not checked: `{op}`: there is no such op in the specs{hint}"));
        }
        listed.iter_mut().for_each(|calls| calls.retain(|call| names.contains(&bare(call))));
        let tracer = Tracer::new(python, self.timeout)?;

        let now = new.build(python)?;
        let mut requests = now.requests(self, &tracer, listed.as_deref(), report)?;
        let before = old.map(|old| old.build(python));
        if let Some(Ok(before)) = &before {
            // A listed call that suits only the work tree is no fault.
            let others = before.requests(self, &tracer, listed.as_deref(), &mut Report::default())?;
            let entries: HashMap<_, _> = requests.iter().map(|call| (call.op.clone(), call.entry)).collect();
            trace::merge(&mut requests, others, |op| *entries.get(op)?);
        }
        let before = match &before {
            Some(Ok(before)) => before.traced(&tracer, &requests)?,
            Some(Err(error)) => side::unmade(&requests, &format!("it cannot be built: {error}")),
            None => side::unmade(&requests, side::ABSENT),
        };
        Ok((now.traced(&tracer, &requests)?, before))
    }

    fn report_against(
        &self,
        revision: &str,
        touched: &Touched,
        run: &Run,
        before: &[Traced],
        mut report: Report,
    ) -> Result<()> {
        let against = Against { revision, now: &run.calls, before };
        let (mut findings, mended) = (against.new_findings(), against.mended_findings());
        let known = self.set_aside(run, &mut findings)?;
        let diagnostics = trace::diagnostics(&findings, &run.calls, &run.places, &Disk, &mut report.sources);
        report.diagnostics.extend(diagnostics);
        let summary = Summary { run, coverage: Coverage::of(&run.calls, &[]), findings, known, report };
        let review = Review::new(&against, touched, &summary.findings, &mended);
        terminal::print(&match self.format {
            Format::Human => review.human(),
            Format::Markdown => review.markdown(),
            Format::Sarif => format!("{:#}\n", report::sarif(&summary.report)),
            Format::Json => {
                let mut described = json::describe(&summary);
                review.add_to(&mut described);
                format!("{described:#}\n")
            }
        })?;
        if matches!(self.format, Format::Human | Format::Markdown) {
            human::findings(&summary);
            let known = if known > 0 { format!("; {known} more in the baseline") } else { String::new() };
            terminal::say(&format!("{}{known}", review.tally()));
        }
        let broken = touched.ops.iter().filter(|op| against.is_broken(&op.name, op.fate == Fate::Added));
        let broken: Vec<&str> = broken.map(|op| op.name.as_str()).collect();
        if !broken.is_empty() {
            return Err(Error::Failed(format!("the work tree cannot build {}", listed(broken))));
        }
        summary.status(review.checked_nothing())
    }
}
