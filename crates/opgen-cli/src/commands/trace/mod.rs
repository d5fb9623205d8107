//! `opgen trace`: runs real adapters on the host with kernels that do nothing, and holds what they do against
//! their Meta functions, or against the installed ops.

mod report;
mod tracer;

use std::collections::HashMap;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use opgen_build::{Build, Passes, Python};
use opgen_model::calls::ListedCall;
use opgen_model::{Flavor, Op, Soc, TargetKind, Version, is_named};
use opgen_project::source::Disk;
use opgen_project::trace::{self, Machine, Outcome, Request, Traced, Verdict};
use opgen_project::{Error, Options, Project, Report, Result, Use};
use opgen_syntax::schema::{self, Schema};
use opgen_syntax::{Severity, Span, Text, closest, did_you_mean};

use super::generate;
use crate::args::{Selection, one_of, version};
use tracer::{Ops, Tracer};

#[derive(Args)]
pub struct Trace {
    /// The spec folder, which holds op_plugin_functions.yaml
    #[arg(required_unless_present = "installed")]
    specs: Option<PathBuf>,
    /// Trace the ops that are compiled into the installed torch_npu, with no specs
    #[arg(long, requires = "calls", conflicts_with_all = ["specs", "compare", "out", "torch", "target", "flavor"])]
    installed: bool,
    /// Also run the installed op of each name, and compare kernels, arguments and results
    #[arg(long)]
    compare: bool,
    /// Only these ops [default: all that have calls]
    #[arg(long, value_name = "OP,...", value_delimiter = ',')]
    ops: Vec<String>,
    /// A file of calls, as `opgen record` writes [default: the entries' samples]
    #[arg(long)]
    calls: Option<PathBuf>,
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
    /// Who the output is for
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

/// All that a trace has to report.
struct Run {
    calls: Vec<Traced>,
    /// The chosen ops that have no sample.
    uncalled: Vec<String>,
    found: Report,
}

pub fn run(arguments: &Trace) -> Result<()> {
    let mut run = match &arguments.specs {
        Some(specs) => arguments.of_specs(specs.clone())?,
        None => arguments.of_installed()?,
    };
    run.found.diagnostics.extend(trace::diagnostics(&run.calls, &Disk, &mut run.found.sources));
    match arguments.format {
        Format::Human => report::human(&run)?,
        Format::Json => report::json(&run)?,
    }
    if run.found.count(Severity::Error) > 0 {
        Err(Error::Reported)
    } else if run.calls.iter().all(|call| call.judgement.verdict() == Verdict::NotChecked) {
        Err(Error::Failed("no call could be compared, so nothing was checked".to_owned()))
    } else {
        Ok(())
    }
}

impl Trace {
    fn of_installed(&self) -> Result<Run> {
        let mut report = Report::default();
        let calls = self.listed_calls(&mut report)?.unwrap_or_default();
        let python = Python::find(self.python.as_deref())?;
        let (soc, cann) = (self.soc.unwrap_or(Soc::DEFAULT), self.cann.as_deref());
        let tracer = Tracer::new(&python, self.timeout)?;
        let names: Vec<&str> = calls.iter().map(|call| call.op.as_str()).collect();
        let texts = tracer.schemas(&Ops::installed(), &Machine::new(soc, cann), &names)?;
        let parse = |text: Option<String>| schema::parse(&Text::standing_for(&text?, Span::default())).ok();
        let schemas: HashMap<&str, Schema> =
            names.into_iter().zip(texts).filter_map(|(name, text)| Some((name, parse(text)?))).collect();
        let find = |name: &Text| Some((schemas.get(name.as_str())?, None));
        let requests =
            trace::of_calls(&calls, (find, "the installed torch_npu"), (self.soc, soc), cann, &mut report);
        let outcomes = tracer.outcomes(&Ops::installed(), &requests, |_| None)?;
        let traced = requests
            .into_iter()
            .zip(outcomes)
            .map(|(request, outcome)| Traced::judge(request, outcome, None));
        Ok(Run { calls: traced.collect(), uncalled: Vec::new(), found: report })
    }

    fn of_specs(&self, specs: PathBuf) -> Result<Run> {
        let selection = Selection { specs, torch: self.torch, target: self.target, flavor: self.flavor };
        let options = Options { out: self.out.clone(), ..selection.options(Use::Generate) };
        let (project, mut report) = Project::open(&Disk, &options)?;
        // The specs' warnings are for `check` to show.
        report.diagnostics.clear();
        let python = Python::find(self.python.as_deref())?;
        let mut wanted = opgen_build::Request { options, soc: None, ops: Vec::new(), for_host: true };
        let torch = wanted.version(&project, &python);
        let requests = self.requests(&project, torch, &mut report)?;
        let possible = requests.iter().filter(|request| request.obstacle.is_none());
        let mut names: Vec<String> = possible.map(|request| request.op.clone()).collect();
        names.sort_unstable();
        names.dedup();
        if names.is_empty() {
            crate::report::draw(&report, &[Severity::Error]);
            return Err(Error::Failed(
                "there is nothing to trace; give an op `samples`, or name a file of its calls with --calls"
                    .to_owned(),
            ));
        }
        // With all of a package's ops, this is the build that `opgen test` makes.
        if project.spec.target.is_fork() || !self.ops.is_empty() {
            wanted.ops = names;
        }
        let build = Build::start(&wanted, generate::before_build)?;
        let built = build.importable(&python, Passes::Forward)?;
        let tracer = Tracer::new(&python, self.timeout)?;
        let unbuilt = |request: &Request| {
            let reason = built.unbuilt.iter().find(|(name, _)| is_named(&request.op, name));
            reason.map(|(_, reason)| format!("it cannot be built: {reason}"))
        };
        let (own, installed) = rayon::join(
            || tracer.outcomes(&Ops::of(&built), &requests, unbuilt),
            || self.compare.then(|| tracer.outcomes(&Ops::installed(), &requests, |_| None)).transpose(),
        );
        let mut installed = installed?.map(Vec::into_iter);
        let judge = |(request, mut outcome): (Request, Outcome)| {
            name_kernels(&project, &request, &mut outcome);
            Traced::judge(request, outcome, installed.as_mut().and_then(Iterator::next))
        };
        let is_uncalled =
            |op: &&Op| self.calls.is_none() && op.samples.is_empty() && self.is_chosen(&op.schema.name);
        Ok(Run {
            calls: requests.into_iter().zip(own?).map(judge).collect(),
            uncalled: project
                .custom_ops(torch)
                .filter(is_uncalled)
                .map(|op| op.schema.name.clone())
                .collect(),
            found: report,
        })
    }

    fn requests(&self, project: &Project, torch: Version, report: &mut Report) -> Result<Vec<Request>> {
        let ops = || project.custom_ops(torch);
        let default = project.context().socs().first().copied().unwrap_or(Soc::DEFAULT);
        let Some(calls) = self.listed_calls(report)? else {
            self.require_ops(ops().map(|op| op.schema.name.as_str()), "the specs")?;
            return Ok(trace::of_samples(
                ops().filter(|op| self.is_chosen(&op.schema.name)),
                self.soc,
                default,
                self.cann.as_deref(),
            ));
        };
        let by_name: HashMap<&str, &Op> = ops().map(|op| (op.schema.name.as_str(), op)).collect();
        let own_prefix = format!("{}::", project.spec.target.cpp_namespace());
        let find = |name: &Text| {
            let op = by_name.get(name.strip_prefix(&own_prefix).unwrap_or(name))?;
            Some((&op.schema, Some(op.schema.name_at.0)))
        };
        Ok(trace::of_calls(&calls, (find, "the specs"), (self.soc, default), self.cann.as_deref(), report))
    }

    fn listed_calls(&self, report: &mut Report) -> Result<Option<Vec<ListedCall>>> {
        let Some(path) = &self.calls else { return Ok(None) };
        let mut calls = trace::listed_calls(&Disk, path, report)?;
        self.require_ops(calls.iter().map(|call| call.op.as_str()), &path.display().to_string())?;
        calls.retain(|call| self.is_chosen(&call.op));
        Ok(Some(calls))
    }

    fn is_chosen(&self, op: &str) -> bool {
        self.ops.is_empty() || self.ops.iter().any(|name| is_called(op, name))
    }

    fn require_ops<'a>(&self, known: impl Iterator<Item = &'a str> + Clone, place: &str) -> Result<()> {
        let Some(name) = self.ops.iter().find(|name| !known.clone().any(|op| is_called(op, name))) else {
            return Ok(());
        };
        let hint = did_you_mean(closest(name, known));
        Err(Error::CannotRun(format!("--ops names `{name}`, which is not in {place}{hint}")))
    }
}

/// A name with no overload stands for all of them, and one with no namespace for any.
fn is_called(op: &str, name: &str) -> bool {
    op == name || is_named(op.rsplit("::").next().unwrap_or(op), name)
}

/// An adapter knows an Ascend C kernel only by the function that launches it.
fn name_kernels(project: &Project, request: &Request, outcome: &mut Outcome) {
    let launched = outcome.kernels.iter_mut().filter(|kernel| kernel.name.starts_with("opgen_launch"));
    let mut launched = launched.peekable();
    if launched.peek().is_some() {
        let kernels = opgen_emit::kernels_by_launcher(&project.context());
        launched.for_each(|kernel| kernel.name = kernels.get(&kernel.name).unwrap_or(&request.op).clone());
    }
}
