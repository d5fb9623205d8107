//! `opgen check`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use opgen_project::output::Mode;
use opgen_project::source::Disk;
use opgen_project::{
    Analysis, Coverage, Error, Filter, Fixed, Mended, Options, Project, Recorded, Result, TorchOps, Use,
};
use opgen_syntax::{Code, Severity, plural};

use crate::args::{self, Selection};
use crate::{cann, report, terminal};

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
    /// Check `exec` against the aclnn headers under this folder; may be repeated [default: the installed CANN's]
    #[arg(long, value_name = "DIR")]
    pub cann_include: Vec<PathBuf>,
    /// Also hold the official entries against the torch that this Python has
    #[arg(long)]
    pub python: Option<PathBuf>,
    /// Report only these codes
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = args::code)]
    pub select: Vec<Code>,
    /// Report only on these ops
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub ops: Vec<String>,
    /// Record today's warnings in SPECS/opgen_baseline.txt, so that later runs report only others
    #[arg(long)]
    pub write_baseline: bool,
    /// Report the baseline's warnings too
    #[arg(long, conflicts_with = "write_baseline")]
    pub no_baseline: bool,
    /// Apply the fixes that are certain, and report what is left
    #[arg(long)]
    pub fix: bool,
    /// With --fix: print the edits as a diff, and write nothing
    #[arg(long, requires = "fix", conflicts_with = "write_baseline")]
    pub dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
    Sarif,
}

pub fn run(arguments: &Check) -> Result<()> {
    let cann_include = &cann::given_or_installed(&arguments.cann_include);
    let torch_ops =
        arguments.python.as_deref().map(|it| opgen_build::torch_ops(Some(it))).transpose()?.map(Arc::new);
    let options = Options {
        uses_baseline: !arguments.no_baseline,
        torch_ops,
        ..arguments.selection.options(Use::Check)
    };
    let filter = Filter { codes: arguments.select.clone(), ops: arguments.ops.clone() };
    if arguments.fix {
        let mode = if arguments.dry_run { Mode::Check } else { Mode::Write };
        show_fixes(arguments, &opgen_project::fix(&Disk, &options, cann_include, &filter, mode)?)?;
    }
    if arguments.write_baseline {
        let Recorded { path, warnings } =
            opgen_project::write_baseline(&Disk, &options, cann_include, &filter)?;
        terminal::say(&format!("recorded {} in {}", plural(warnings, "warning"), path.display()));
    }
    let mut analysis = opgen_project::check(&Disk, &options, cann_include)?;
    let unselected_errors = filter.apply(&mut analysis)?;
    if arguments.format != ReportFormat::Human {
        opgen_project::vet_fixes(&Disk, &options, cann_include, &mut analysis.report)?;
    }
    let report = &analysis.report;
    let is_denied = arguments.deny_warnings && report.count(Severity::Warning) > 0;
    match arguments.format {
        ReportFormat::Json => terminal::print(&format!("{:#}\n", report::json(report)))?,
        ReportFormat::Sarif => terminal::print(&format!("{:#}\n", report::sarif(report)))?,
        ReportFormat::Human => {
            if !arguments.dry_run {
                report::draw(report, &[Severity::Error, Severity::Warning]);
                report::draw_counts(report);
            }
            terminal::say(&summary(arguments, &analysis, options.torch_ops.as_deref(), is_denied));
        }
    }
    if unselected_errors > 0 {
        let errors = plural(unselected_errors, "error");
        return Err(Error::Failed(format!("{errors} outside the selection may hide what is in it")));
    }
    if is_denied || report.count(Severity::Error) > 0 { Err(Error::Reported) } else { Ok(()) }
}

fn show_fixes(arguments: &Check, Fixed { mended, diff }: &Fixed) -> Result<()> {
    match (arguments.dry_run, arguments.format) {
        (true, ReportFormat::Human) => terminal::print(diff)?,
        // The report goes to standard output, and it holds the edits too.
        (true, _) => {}
        (false, _) => mended.iter().for_each(|Mended { code, message, file, line }| {
            let message = message.replace(char::is_control, " ");
            terminal::say(&format!("fixed[{}]: {file}:{line}: {message}", code.name()));
        }),
    }
    let done = if arguments.dry_run { "would fix" } else { "fixed" };
    terminal::say(&format!("{done} {}", plural(mended.len(), "fault")));
    Ok(())
}

fn summary(
    arguments: &Check,
    Analysis { report, project, coverage, .. }: &Analysis,
    torch: Option<&TorchOps>,
    is_denied: bool,
) -> String {
    let scope = project.as_ref().map(|Project { spec, .. }| {
        let ops = spec.ops.iter().filter(|op| op.section.defines_ops()).count();
        format!(" in {} for torch {}", plural(ops, "op"), spec.timeline.describe(spec.timeline.all()))
    });
    let fixable = report.diagnostics.iter().filter(|found| found.certain_fix().is_some()).count();
    let parts = [
        Some(report.tally() + &scope.unwrap_or_default()),
        (!report.known.is_empty()).then(|| format!("{} more in the baseline", report.known.len())),
        (fixable > 0 && !arguments.fix).then(|| format!("`--fix` mends {fixable}")),
        coverage.map(|Coverage { declared, launched }| {
            format!("the headers declare {declared} of {}", plural(launched, "kernel"))
        }),
        torch.zip(project.as_ref()).map(|(torch, project)| {
            format!(
                "held {} against torch {}",
                plural(torch.entries(&project.spec).count(), "official op"),
                torch.version
            )
        }),
        is_denied.then(|| "warnings are denied".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
