//! `opgen trace`: runs real adapters on the host with kernels that do nothing, and holds what they do against
//! their Meta functions, or against the installed ops.

mod against;
mod human;
mod json;
mod official;
mod package;
mod side;
mod subject;
mod tracer;

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use opgen_model::{Flavor, Soc, TargetKind, Version};
use opgen_project::source::Disk;
use opgen_project::trace::{self, Coverage, Finding, KnownFindings, Places, Traced};
use opgen_project::{Error, Report, Result};
use opgen_syntax::{Severity, plural};

use crate::args::{one_of, version};
use crate::{report, terminal};

#[derive(Args)]
#[command(group(ArgGroup::new("what_to_call").args(["calls", "explore", "official", "ops"]).multiple(true)))]
#[command(group(ArgGroup::new("baseline_place").args(["specs", "baseline"]).multiple(true)))]
pub struct Trace {
    /// The spec folder, which holds op_plugin_functions.yaml
    #[arg(required_unless_present_any = ["installed", "package"])]
    specs: Option<PathBuf>,
    /// Trace the ops that are compiled into the installed torch_npu, with no specs
    #[arg(long, requires = "what_to_call", conflicts_with_all = ["specs", "compare", "out", "torch", "target", "flavor"])]
    installed: bool,
    #[command(flatten)]
    package: package::Package,
    /// Also run the installed op of each name, and compare kernels, arguments and results
    #[arg(long)]
    compare: bool,
    /// Only the ops that changed since this git revision: what they now do differently, and the findings that are new
    #[arg(long, value_name = "REV", requires = "specs", conflicts_with_all = ["installed", "compare", "write_baseline"])]
    against: Option<String>,
    /// Make up calls, starting from those that there are
    #[arg(long)]
    explore: bool,
    /// Run ATen's ops on PyTorch's OpInfo samples, and hold their sizes and dtypes against the CPU's
    #[arg(long, conflicts_with = "package")]
    official: bool,
    /// Decides which calls are made up
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Only these ops; one that has no call is explored [default: all that have calls, or all with --explore or --official]
    #[arg(long, value_name = "OP,...", value_delimiter = ',')]
    ops: Vec<String>,
    /// A file of calls, as `opgen record` writes [default: the entries' samples]
    #[arg(long)]
    calls: Option<PathBuf>,
    /// Leave out the findings that this file lists [default: SPECS/opgen_trace_baseline.txt]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's findings in the baseline, so that later runs report only others
    #[arg(long, requires = "baseline_place")]
    write_baseline: bool,
    /// Report the baseline's findings too
    #[arg(long, conflicts_with_all = ["baseline", "write_baseline"])]
    no_baseline: bool,
    /// The SoC to stand in for [default: that of a recorded call, else the first that the specs build for, else ascend910b]
    #[arg(long, ignore_case = true, value_parser = one_of(Soc::NAMED.into()))]
    soc: Option<Soc>,
    /// The version of CANN to stand in for [default: that of a recorded call, else 8.5.0, and 9.0.0 on ascend950]
    #[arg(long, value_name = "VERSION")]
    cann: Option<String>,
    /// How long one call may take before it counts as a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The Python that has torch and torch-npu [default: python3]
    #[arg(long, value_name = "PY")]
    python: Option<PathBuf>,
    /// The output folder, under which the ops are built [default: as for generate]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The torch version of the specs to use [default: as for generate]
    #[arg(long, value_name = "VERSION", value_parser = version)]
    torch: Option<Version>,
    /// What the specs are for [default: the setting, else op-plugin]
    #[arg(long, value_parser = one_of(TargetKind::NAMED.into()))]
    target: Option<TargetKind>,
    /// The op-plugin release line [default: as for generate]
    #[arg(long, value_parser = one_of(Flavor::NAMED.into()))]
    flavor: Option<Flavor>,
    /// Who the output is for; markdown is for a review with --against
    #[arg(long, value_enum, default_value_t = Format::Human, requires_if("markdown", "against"))]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Markdown,
    Json,
    Sarif,
}

/// The calls that a trace made.
struct Run {
    calls: Vec<Traced>,
    /// The chosen ops that have no sample.
    uncalled: Vec<String>,
    places: Places,
}

/// All that a trace has to report.
struct Summary<'a> {
    run: &'a Run,
    coverage: Coverage,
    /// Those that the baseline does not have.
    findings: Vec<Finding<'a>>,
    /// How many others it has.
    known: usize,
    /// Its last diagnostics are those of the findings, one for each.
    report: Report,
}

pub fn run(arguments: &Trace) -> Result<()> {
    // A baseline that cannot be used is to stop the run before it takes minutes.
    arguments.known_findings()?;
    if let Some((specs, revision)) = arguments.specs.as_ref().zip(arguments.against.as_ref()) {
        return arguments.run_against(specs, revision);
    }
    let (run, mut report) = match &arguments.specs {
        Some(specs) => arguments.of_specs(specs)?,
        None if arguments.package.is_given() => arguments.of_package()?,
        None => arguments.of_installed()?,
    };
    let mut findings = trace::findings(&run.calls);
    let known = arguments.set_aside(&run, &mut findings)?;
    let diagnostics = trace::diagnostics(&findings, &run.calls, &run.places, &Disk, &mut report.sources);
    report.diagnostics.extend(diagnostics);
    let coverage = Coverage::of(&run.calls, &run.uncalled);
    let summary = Summary { run: &run, coverage, findings, known, report };
    match arguments.format {
        Format::Human | Format::Markdown => human::show(&summary, !arguments.ops.is_empty())?,
        Format::Json => terminal::print(&format!("{:#}\n", json::describe(&summary)))?,
        Format::Sarif => terminal::print(&format!("{:#}\n", report::sarif(&summary.report)))?,
    }
    summary.status(summary.coverage.compared == 0)
}

impl Summary<'_> {
    fn status(&self, checked_nothing: bool) -> Result<()> {
        if self.report.count(Severity::Error) > 0 {
            Err(Error::Reported)
        } else if checked_nothing {
            Err(Error::Failed("no call could be compared, so nothing was checked".to_owned()))
        } else {
            Ok(())
        }
    }
}

impl Trace {
    fn known_findings(&self) -> Result<Option<KnownFindings>> {
        if let Some(path) = self.baseline.as_ref().filter(|path| !self.write_baseline && !path.exists()) {
            return Err(Error::CannotRun(format!(
                "there is no {}; --write-baseline makes it",
                path.display()
            )));
        }
        let beside_specs = || Some(self.specs.as_ref()?.join(KnownFindings::NAME));
        let path = self.baseline.clone().or_else(beside_specs).filter(|_| !self.no_baseline);
        path.map(|path| KnownFindings::read(&Disk, &path)).transpose()
    }

    /// Takes out the findings that the baseline has, after writing it if that was asked for, and counts them.
    fn set_aside(&self, run: &Run, findings: &mut Vec<Finding<'_>>) -> Result<usize> {
        let Some(known) = self.known_findings()? else { return Ok(0) };
        if self.write_baseline {
            let (count, dropped) = known.write(&run.calls, findings)?;
            let (count, path) = (plural(count, "finding"), known.path.display());
            terminal::say(&format!(
                "recorded {count} in {path}, and dropped {dropped} that this run did not show"
            ));
        }
        Ok(findings.extract_if(.., |finding| self.write_baseline || known.has(finding)).count())
    }
}
