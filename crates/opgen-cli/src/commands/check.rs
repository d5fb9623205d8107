//! `opgen check`.

use clap::{Args, ValueEnum};
use opgen_syntax::{Severity, plural};

use crate::args::Selection;
use crate::failure::Failure;
use crate::project::{Project, Use};
use crate::report::Report;
use crate::terminal;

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
    // A fork's templates and ATB sources show their faults only when they are used.
    if let Some(project) = &project {
        report.take(project.generator().files());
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
            terminal::say(&format!("{}{}{denial}", report.tally(), scope.unwrap_or_default()));
        }
    }
    if is_denied || report.count(Severity::Error) > 0 { Err(Failure::Reported) } else { Ok(()) }
}
