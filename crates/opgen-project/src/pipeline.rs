//! Every stage from text to disk.

use std::path::Path;

use opgen_emit::Owner;
use opgen_model::public_api;

use crate::checkout;
use crate::error::{Error, Result};
use crate::output::{self, Counts, LeftAlone, Mode, Plan};
use crate::project::{Options, Project};
use crate::report::Report;
use crate::source::SpecSource;

#[derive(Clone, Copy, Debug)]
pub struct Writing {
    pub mode: Mode,
    /// In an adopted fork, recorded signatures may be rewritten even where that breaks their callers.
    pub allow_breaking: bool,
}

/// What a user should hear at once, whether or not the run then succeeds.
pub enum Notice<'a> {
    /// The files are rendered, with these warnings, and are about to be compared with the disk.
    Rendered(&'a Report),
    /// A recorded signature is being broken, as was allowed.
    Breaking(&'a str),
    /// A file is being started for the user to finish.
    Starting(&'a Path),
}

pub struct Generated {
    pub project: Project,
    pub report: Report,
    pub counts: Counts,
    pub left_alone: Vec<LeftAlone>,
    /// In check mode, the unified diff that stale output lacks.
    pub stale: Option<String>,
}

pub fn generate(
    source: &dyn SpecSource,
    options: &Options,
    Writing { mode, allow_breaking }: Writing,
    notify: &mut dyn FnMut(Notice<'_>),
) -> Result<Generated> {
    if mode == Mode::Write {
        output::finish_killed_run(&options.specs)?;
        crate::script::guard(source, &options.specs)?;
    }
    // Parse, lower and check the specs.
    let (project, report) = Project::open(source, options)?;
    // Render every file in memory.
    let mut files = report.require_ok(opgen_emit::files(&project.context()))?;
    notify(Notice::Rendered(&report));
    // Compare the files with the disk. An adopted fork's JSON files are merged into, and not written whole.
    let mut plan = Plan::new(&project.out, mode)?;
    let merges = project.spec.target.is_fork() && checkout::is_adopted(source, &project.out);
    files.retain(|file| !(merges && file.owner == Owner::Fork));
    plan.generate(&files, &project.inputs)?;
    if merges {
        merge_public_api(source, &project, &mut plan, allow_breaking, notify)?;
    }
    // Write the changes, or in check mode only make a diff of them.
    let stale = (mode == Mode::Check && !plan.is_current()).then(|| plan.diff());
    plan.apply()?;
    Ok(Generated { project, report, counts: plan.counts(), left_alone: plan.left_alone().to_vec(), stale })
}

/// Writes starting files, in the spec folder, for each Ascend C operator that has no sources yet.
pub fn scaffold(
    source: &dyn SpecSource,
    options: &Options,
    notify: &mut dyn FnMut(Notice<'_>),
) -> Result<()> {
    output::finish_killed_run(&options.specs)?;
    let mut report = Report::default();
    let project = Project::load(source, options, &mut report)?.into_project();
    let files = project.and_then(|project| report.take(opgen_emit::scaffold(&project.context())));
    let mut plan = Plan::new(&options.specs, Mode::Write)?;
    for file in report.require(files)? {
        if plan.start(&file.path, file.bytes)? {
            notify(Notice::Starting(&options.specs.join(&file.path)));
        }
    }
    plan.apply()
}

/// The files are read once there is a plan, whose lock keeps other runs from them.
fn merge_public_api(
    source: &dyn SpecSource,
    project: &Project,
    plan: &mut Plan<'_>,
    allow_breaking: bool,
    notify: &mut dyn FnMut(Notice<'_>),
) -> Result<()> {
    let texts = checkout::public_api(source, &project.out)?;
    let merged =
        public_api::merge(&project.spec, &texts).map_err(|fault| Error::within(&project.out, &fault))?;
    if !merged.breaks.is_empty() && !allow_breaking {
        return Err(Error::Failed(format!(
            "the specs break signatures that the fork has recorded:\n  {}\nnothing was written; if this is \
             intended, run `opgen generate` once with `--allow-breaking`",
            merged.breaks.join("\n  ")
        )));
    }
    for change in &merged.breaks {
        notify(Notice::Breaking(change));
    }
    merged.files.iter().try_for_each(|(path, text)| plan.edit(path, text))
}
