//! `opgen check`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use opgen_project::source::Disk;
use opgen_project::{Analysis, Coverage, Project, Use};
use opgen_syntax::{Severity, plural};

use crate::args::Selection;
use crate::failure::Failure;
use crate::{report, terminal};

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
    let options = arguments.selection.options(Use::Check);
    let Analysis { report, project, coverage } =
        opgen_project::check(&Disk, &options, &arguments.cann_include)?;
    let is_denied = arguments.deny_warnings && report.count(Severity::Warning) > 0;
    match arguments.format {
        ReportFormat::Json => terminal::print(&format!("{:#}\n", report::json(&report)))?,
        ReportFormat::Sarif => terminal::print(&format!("{:#}\n", report::sarif(&report)))?,
        ReportFormat::Human => {
            report::draw(&report, &[Severity::Error, Severity::Warning]);
            let scope = project.map(|Project { spec, .. }| {
                let ops = spec.ops.iter().filter(|op| op.section.defines_ops()).count();
                format!(" in {} for torch {}", plural(ops, "op"), spec.timeline.describe(spec.timeline.all()))
            });
            let coverage = coverage.map_or_else(String::new, |Coverage { declared, launched }| {
                format!("; the headers declare {declared} of {}", plural(launched, "kernel"))
            });
            let denial = if is_denied { "; warnings are denied" } else { "" };
            terminal::say(&format!("{}{}{coverage}{denial}", report.tally(), scope.unwrap_or_default()));
        }
    }
    if is_denied || report.count(Severity::Error) > 0 { Err(Failure::Reported) } else { Ok(()) }
}
