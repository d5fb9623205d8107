//! `opgen check`.

mod inputs;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use opgen_syntax::{Diagnostics, Severity, plural};

use crate::args::Selection;
use crate::failure::Failure;
use crate::project::{Project, Use};
use crate::report::Report;
use crate::{checkout, terminal};

#[derive(Args)]
#[command(mut_arg("torch", |torch| torch.help("Check only this torch version [default: all that are listed]")))]
pub struct Check {
    #[command(flatten)]
    pub selection: Selection,
    /// How to report; json and sarif go to standard output
    #[arg(long, default_value = "human")]
    pub format: ReportFormat,
    /// Exit 1 on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Check `exec` against the aclnn headers under this folder; may be repeated
    #[arg(long, value_name = "DIR")]
    pub cann_include: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
    Sarif,
}

pub fn run(arguments: &Check) -> Result<(), Failure> {
    let mut report = Report::default();
    let project = Project::open(&arguments.selection, None, Use::Check, &mut report)?;
    let mut faults = Diagnostics::default();
    let headers = inputs::headers(&arguments.cann_include, &mut report.sources, &mut faults)?;
    let mut coverage = String::new();
    if let Some(project) = &project {
        // A fork's templates and ATB sources show their faults only when they are used.
        report.take(project.generator().files());
        let (spec, mut drift) = (&project.spec, Vec::new());
        if let Some(root) = checkout::root_of(&arguments.selection.specs).filter(|_| spec.package.is_none()) {
            let fork = inputs::fork(&root, &project.generator(), &mut report.sources, &mut faults)?;
            drift = opgen_drift::check_fork(&project.generator(), &fork, &report.sources);
        }
        if !headers.is_empty() {
            let kernels = opgen_drift::check_kernels(spec, &headers, &report.sources);
            coverage = format!(
                "; the headers declare {} of {}",
                kernels.checked,
                plural(kernels.launched, "kernel")
            );
            drift.extend(kernels.diagnostics);
        }
        report.diagnostics.extend(
            faults.into_sorted().into_iter().chain(drift).filter_map(|found| spec.settings.judge(found)),
        );
    }
    let is_denied = arguments.deny_warnings && report.count(Severity::Warning) > 0;
    match arguments.format {
        ReportFormat::Json => terminal::print(&format!("{:#}\n", report.to_json()))?,
        ReportFormat::Sarif => terminal::print(&format!("{:#}\n", report.to_sarif()))?,
        ReportFormat::Human => {
            report.draw(&[Severity::Error, Severity::Warning]);
            let scope = project.map(|Project { spec, .. }| {
                let ops = spec.ops.iter().filter(|op| op.section.defines_ops()).count();
                format!(" in {} for torch {}", plural(ops, "op"), spec.timeline.describe(spec.timeline.all()))
            });
            let denial = if is_denied { "; warnings are denied" } else { "" };
            terminal::say(&format!("{}{}{coverage}{denial}", report.tally(), scope.unwrap_or_default()));
        }
    }
    if is_denied || report.count(Severity::Error) > 0 { Err(Failure::Reported) } else { Ok(()) }
}
