//! Analysis alone: every check that opgen has, and what of their findings is new.

mod accept;
mod evidence;
mod filter;
pub(crate) mod inputs;
mod stale;

use std::path::PathBuf;

pub use accept::{Recorded, write_baseline};
use evidence::{Evidence, Searched};
pub use filter::Filter;
use opgen_drift::{Coverage, Fork, TorchOps};
use opgen_model::{Model, Section, Settings};
use opgen_syntax::{Code, Diagnostics, Severity};

use crate::baseline::Baseline;
use crate::checkout;
use crate::error::{Error, Result};
use crate::project::{Opened, Options, Project, checkout_of, output_folder};
use crate::report::Report;
use crate::source::SpecSource;

pub struct Analysis {
    pub report: Report,
    /// It is `None` if the specs themselves have an error.
    pub project: Option<Project>,
    /// It is `None` unless all the specs were checked against CANN's headers.
    pub coverage: Option<Coverage>,
    /// It is `None` if an error has kept some names from being read.
    op_names: Option<Vec<String>>,
}

/// Checks the specs, then a fork's hand-written code, then the aclnn headers under `cann_include`. If the specs have
/// errors, the rest is checked against the ops that have none.
pub fn check(source: &dyn SpecSource, options: &Options, cann_include: &[PathBuf]) -> Result<Analysis> {
    let Examined { mut analysis, baseline, searched, settings } = examine(source, options, cann_include)?;
    let stale = stale::in_baseline(&baseline, &analysis.report, &searched);
    analysis.report.add_judged(stale, &settings);
    Ok(analysis)
}

/// A run whose warnings have been matched with the baseline.
struct Examined {
    analysis: Analysis,
    baseline: Baseline,
    searched: Searched,
    settings: Settings,
}

fn examine(source: &dyn SpecSource, options: &Options, cann_include: &[PathBuf]) -> Result<Examined> {
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let opened = Project::load(source, options, &mut report)?;
    let headers = inputs::headers(source, cann_include, &mut report.sources, &mut faults)?;
    if let Opened::Sound(project) = &opened {
        // A fork's templates and ATB sources show their faults only when they are used.
        report.take(opgen_emit::files(&project.context()));
    }

    let authorship = opened.authorship();
    let mut coverage = None;
    let mut searched = Searched::default();
    searched.seen.insert(Evidence::Specs);
    if !authorship.spec.target.is_fork() {
        searched.seen.extend([Evidence::Checkout, Evidence::Bodies]);
    }
    let (spec, root) = (authorship.spec, checkout_of(source, options, &authorship.spec.settings));
    let mut fork = match &root {
        Some(root) => inputs::fork(source, root, spec, &mut report.sources, &mut faults)?,
        None => Fork::default(),
    };
    let out = output_folder(source, options, &spec.settings, root.as_deref());
    let own_pages =
        spec.settings.pages_folder().filter(|_| options.looks_around).map(|folder| out.join(folder));
    let folders = root.iter().map(|root| root.join(checkout::PAGES)).chain(own_pages);
    fork.pages = inputs::pages(source, folders, &mut report.sources, &mut faults)?;
    let torch = options.torch_ops.as_deref();
    if let (Some(torch), Opened::Sound(_)) = (torch, &opened) {
        require_version(spec, torch)?;
    }
    let mut drift = Vec::new();
    if root.is_some() || !fork.pages.is_empty() || torch.is_some() {
        drift = opgen_drift::check(authorship, &fork, torch, &report.sources);
    }
    let is_readable = drift.iter().all(|found| found.code != Code::UnreadableSource);
    searched.seen.extend(Evidence::in_fork(&fork).filter(|_| is_readable && root.is_some()));
    searched.seen.extend((!fork.pages.is_empty()).then_some(Evidence::Pages));
    if !headers.is_empty() {
        let kernels = opgen_drift::check_kernels(authorship.spec, &headers, &report.sources);
        coverage = Some(kernels.coverage);
        drift.extend(kernels.diagnostics);
        searched.seen.insert(Evidence::Headers);
        searched.unchecked_ops = kernels.unchecked_ops;
    }
    let settings = authorship.spec.settings.clone();
    report.add_judged(faults.into_sorted().into_iter().chain(drift), &settings);

    let Model { ops, elsewhere, broken, .. } = authorship.spec;
    let names = ops.iter().map(|op| op.schema.name.as_str()).chain(elsewhere.iter().map(String::as_str));
    let op_names = broken.has_all_names().then(|| names.chain(broken.names()).map(str::to_owned).collect());
    let is_whole = report.count(Severity::Error) == 0 && !overrides_specs(options, authorship.spec);
    searched.seen.retain(|_| is_whole);
    report.add_judged(stale::in_allow(&settings, &report, &searched), &settings);
    let mut baseline = match options.uses_baseline {
        true => Baseline::of_specs(source, &options.specs, &mut report.sources)?,
        false => Baseline::default(),
    };
    baseline.take_known(&mut report);
    let project = opened.into_project();
    let analysis = Analysis { report, coverage: coverage.filter(|_| project.is_some()), project, op_names };
    Ok(Examined { analysis, baseline, searched, settings })
}

/// Whether a flag makes this run see other warnings than a run with none.
fn overrides_specs(options: &Options, Model { settings, .. }: &Model) -> bool {
    options.torch.is_some()
        || options.target.is_some_and(|chosen| chosen != settings.target_kind())
        || options.flavor.is_some_and(|chosen| Some(chosen) != settings.flavor)
}

/// Schemas change from release to release, so no other torch can stand in for a listed one.
fn require_version(Model { ops, timeline, .. }: &Model, TorchOps { version, .. }: &TorchOps) -> Result<()> {
    if timeline.versions().contains(version) || ops.iter().all(|op| op.section != Section::Official) {
        return Ok(());
    }
    let checked = timeline.describe(timeline.all());
    Err(Error::CannotRun(format!(
        "that Python has torch {version}, and the official entries are for {checked}"
    )))
}
