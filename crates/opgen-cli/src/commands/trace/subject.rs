//! Where the ops come from: the installed torch_npu, or a build of the specs.

use std::collections::HashMap;
use std::path::Path;

use opgen_build::{Build, Built, Passes, Python};
use opgen_model::calls::ListedCall;
use opgen_model::{Backend, Op, Soc, Version, is_named};
use opgen_project::source::Disk;
use opgen_project::trace::{
    self, Agenda, Catalogue, Choice, Known, Machine, Outcome, Places, Request, Traced,
};
use opgen_project::{Error, Options, Part, PartKind, Parts, Project, Report, Result, Use};
use opgen_syntax::schema::{self, ATEN, Schema};
use opgen_syntax::{Severity, Span, Text};

use super::official::OfficialOps;
use super::tracer::{Ops, Tracer};
use super::{Run, Trace};
use crate::args::Selection;
use crate::commands::generate;

impl Trace {
    pub(super) fn of_installed(&self) -> Result<(Run, Report)> {
        let mut report = Report::default();
        let listed = self.listed_calls(&mut report)?;
        let python = Python::find(self.python.as_deref())?;
        let (tracer, ops) = (Tracer::new(&python, self.timeout)?, Ops::installed());
        let machine = Machine::new(self.soc.unwrap_or(Soc::DEFAULT), self.cann.as_deref());
        let names: Vec<&str> = listed.iter().flatten().map(|call| call.op.as_str()).collect();
        let schemas = tracer.schemas(&ops, &machine, &names)?;
        let calls = self.calls_of_built(&tracer, &ops, &schemas, listed.as_deref(), |_| None, &mut report)?;
        Ok((Run { calls, uncalled: Vec::new(), places: Places::default() }, report))
    }

    /// Traces ops that are already built, and known only by their names and `schemas`.
    pub(super) fn calls_of_built(
        &self,
        tracer: &Tracer<'_>,
        ops: &Ops<'_>,
        schemas: &[(String, String)],
        listed: Option<&[ListedCall]>,
        obstacle: impl Fn(&str) -> Option<String>,
        report: &mut Report,
    ) -> Result<Vec<Traced>> {
        let parse = |text: &str| schema::parse(&Text::standing_for(text, Span::default())).ok();
        let (mut parsed, mut unreadable): (Vec<(&str, Schema)>, _) = (Vec::new(), HashMap::new());
        for (name, text) in schemas {
            // An op whose schema is unreadable still counts, as one that is not checked.
            let blank = || {
                unreadable.insert(name.as_str(), format!("opgen cannot read its schema, {text}"));
                parse(&format!("{}() -> ()", text.split('(').next()?))
            };
            parsed.extend(parse(text).or_else(blank).map(|schema| (name.as_str(), schema)));
        }
        let catalogue = Catalogue {
            place: ops.place().to_owned(),
            namespace: ops.namespace.to_owned(),
            ops: parsed.iter().map(|(name, schema)| Known { name, schema, entry: None }).collect(),
            soc: Soc::DEFAULT,
        };
        let agenda = Agenda::new(&catalogue, listed, &self.choice(), report)?;
        let made = tracer
            .follow(ops, &agenda, self.seed, |op| unreadable.get(op).cloned().or_else(|| obstacle(op)))?;
        Ok(made.into_iter().map(|(request, outcome)| Traced::judge(request, outcome, None)).collect())
    }

    pub(super) fn of_specs(&self, specs: &Path) -> Result<(Run, Report)> {
        let options = self.options(specs);
        let (project, mut report) = Project::open(&Disk, &options)?;
        // The specs' warnings are for `check` to show.
        report.diagnostics.clear();
        let python = Python::find(self.python.as_deref())?;
        let mut wanted = opgen_build::Request {
            options,
            soc: None,
            ops: Vec::new(),
            official: Vec::new(),
            for_host: true,
        };
        if self.official && project.checkout.is_none() {
            return Err(Error::CannotRun(
                "--official builds ops from a checkout's files, and these specs are in none; --installed needs no specs".to_owned(),
            ));
        }
        let torch = wanted.version(&project, &python);
        let official = OfficialOps::of(&project, torch);
        let catalogue = catalogue(&project, torch, &official);
        let listed = self.listed_calls(&mut report)?;
        let agenda = Agenda::new(&catalogue, listed.as_deref(), &self.choice(), &mut report)?;
        let mut names = agenda.ops();
        if names.is_empty() {
            crate::report::draw(&report, &[Severity::Error]);
            return Err(Error::Failed(
                "there is nothing to trace; give an op `samples`, name a file of calls with --calls, or pass --explore"
                    .to_owned(),
            ));
        }
        let adapters = adapters(specs, &project, &names, &mut report)?;
        wanted.official = official.take_from(&mut names)?;
        // With all of a package's ops, this is the build that `opgen test` makes.
        if project.spec.target.is_fork() || !self.ops.is_empty() {
            wanted.ops = names;
        }
        let build = Build::start(&wanted, generate::before_build)?;
        let built = build.importable(&python, Passes::Forward)?;
        let tracer = Tracer::new(&python, self.timeout)?;
        let unbuilt = |op: &str| why_unbuilt(&built, op).or_else(|| official.obstacle(op));
        let (requests, mut own): (Vec<Request>, Vec<Outcome>) =
            tracer.follow(&Ops::of(&built), &agenda, self.seed, unbuilt)?.into_iter().unzip();
        let mut installed = Vec::new().into_iter();
        if self.compare {
            // A search notes too little of the kernels to compare them.
            let made_up = &requests[agenda.calls.len()..];
            own.splice(agenda.calls.len().., tracer.outcomes(&Ops::of(&built), made_up, unbuilt)?);
            installed = tracer.outcomes(&Ops::installed(), &requests, |_| None)?.into_iter();
        }
        let judge = |(request, mut outcome): (Request, Outcome)| {
            name_kernels(&project, &request, &mut outcome);
            Traced::judge(request, outcome, installed.next())
        };
        let calls = requests.into_iter().zip(own).map(judge).collect();
        Ok((
            Run { calls, uncalled: agenda.uncalled, places: Places { adapters, ..Places::default() } },
            report,
        ))
    }

    pub(super) fn options(&self, specs: &Path) -> Options {
        let Self { torch, target, flavor, .. } = *self;
        let selection = Selection { specs: specs.to_owned(), torch, target, flavor };
        Options { out: self.out.clone(), ..selection.options(Use::Generate) }
    }

    pub(super) fn choice(&self) -> Choice<'_> {
        Choice {
            ops: &self.ops,
            explores: self.explore,
            official: self.official,
            soc: self.soc,
            cann: self.cann.as_deref(),
        }
    }

    pub(super) fn listed_calls(&self, report: &mut Report) -> Result<Option<Vec<ListedCall>>> {
        self.calls.as_ref().map(|path| trace::listed_calls(&Disk, path, report)).transpose()
    }
}

pub(super) fn catalogue<'a>(
    project: &'a Project,
    torch: Version,
    official: &'a OfficialOps<'_>,
) -> Catalogue<'a> {
    let custom = project.custom_ops(torch).map(|op| Known {
        name: &op.schema.name,
        schema: &op.schema,
        entry: Some(op),
    });
    Catalogue {
        place: "the specs".to_owned(),
        namespace: project.spec.target.cpp_namespace().to_owned(),
        ops: custom.chain(official.known()).collect(),
        soc: project.context().socs().first().copied().unwrap_or(Soc::DEFAULT),
    }
}

pub(super) fn why_unbuilt(built: &Built, op: &str) -> Option<String> {
    let reason =
        built.unbuilt.iter().find(|(name, _)| is_named(op, name) || *name == format!("{ATEN}::{op}"));
    reason.map(|(_, reason)| format!("it cannot be built: {reason}"))
}

/// Finds the hand-written adapters of the ops with these `names`.
pub(super) fn adapters(
    specs: &Path,
    project: &Project,
    names: &[String],
    report: &mut Report,
) -> Result<HashMap<String, Vec<Span>>> {
    let shown = opgen_emit::overview(&project.context(), |op| names.contains(&op.schema.name), false);
    let shown = report.require_ok(shown)?;
    let parts = Parts::read(&Disk, specs, project, &mut report.sources)?;
    let version = project.spec.timeline.only(project.torch);
    let bodies = |shown, name: &str| {
        // Beside an aclnn adapter, another backend's function is not what runs, and would mislead.
        let has_aclnn = |op: &Op| op.schema.name == name && op.backend(Backend::OpApi).meets(version);
        let falls_back = |part: &Part| {
            part.name.split_once("::").is_some_and(|(namespace, _)| namespace != "op_api")
                && project.spec.ops.iter().any(has_aclnn)
        };
        let own = parts.of(shown, &report.sources).into_iter();
        own.filter(|part| part.kind == PartKind::Body && !falls_back(part)).map(|part| part.span).collect()
    };
    Ok(shown.iter().map(|(op, _)| (op.name.clone(), bodies(op, &op.name))).collect())
}

/// An adapter knows an Ascend C kernel only by the function that launches it.
pub(super) fn name_kernels(project: &Project, request: &Request, outcome: &mut Outcome) {
    let launched = outcome.kernels.iter_mut().filter(|kernel| kernel.name.starts_with("opgen_launch"));
    let mut launched = launched.peekable();
    if launched.peek().is_some() {
        let kernels = opgen_emit::kernels_by_launcher(&project.context());
        launched.for_each(|kernel| kernel.name = kernels.get(&kernel.name).unwrap_or(&request.op).clone());
    }
}
