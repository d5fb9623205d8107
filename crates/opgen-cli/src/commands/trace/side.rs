//! The specs of the work tree or of a revision, and then their build.

use std::collections::HashMap;

use opgen_build::{Build, Built, Passes, Python};
use opgen_emit::Context;
use opgen_model::calls::ListedCall;
use opgen_model::{Backend, Op, Soc, Version, is_named};
use opgen_project::diff::Snapshot;
use opgen_project::source::Disk;
use opgen_project::trace::{self, Agenda, Catalogue, Choice, Known, Outcome, Request, Traced};
use opgen_project::{Error, FORK_METAS, Options, Part, PartKind, Parts, Project, Report, Result, is_adopted};
use opgen_syntax::Span;
use opgen_syntax::schema::ATEN;
use serde_json::{Value, json};

use super::Trace;
use super::official::OfficialOps;
use super::tracer::{Ops, Tracer};
use crate::commands::generate;

pub const ABSENT: &str = "there is no such op";

pub struct Side {
    pub project: Project,
    torch: Version,
    wanted: opgen_build::Request,
    /// The chosen ops that this side has.
    names: Vec<String>,
    /// It is a checkout whose own build does not import opgen's Meta functions.
    is_unadopted: bool,
}

/// A side whose chosen ops can be called.
pub struct BuiltSide<'a> {
    side: &'a Side,
    official: OfficialOps<'a>,
    /// It is `None` if none of the ops can be built.
    built: Option<(Built, Build<'a>)>,
    /// What the tracer is told of a package that has a binding.
    contents: Option<Value>,
}

impl Side {
    pub fn open(options: Options, python: &Python) -> Result<(Self, Report)> {
        let (project, mut report) = Project::open(&Disk, &options)?;
        // The specs' warnings are for `check` to show.
        report.diagnostics.clear();
        let wanted = opgen_build::Request {
            options,
            soc: None,
            ops: Vec::new(),
            official: Vec::new(),
            for_host: true,
        };
        let torch = wanted.version(&project, python);
        let is_unadopted = project.checkout.as_ref().is_some_and(|root| !is_adopted(&Disk, root));
        Ok((Self { torch, project, wanted, names: Vec::new(), is_unadopted }, report))
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        Snapshot::take(&Disk, &self.wanted.options.specs, &self.project, self.torch)
    }

    /// A syntax error there may belong to no op, and yet stops torch_npu from being imported.
    pub fn require_parsable_metas(&self, python: &Python) -> Result<()> {
        let Some(root) = &self.project.checkout else { return Ok(()) };
        let done = python.tool("syntax").arg(root.join(FORK_METAS)).output();
        match done.map_err(|error| Error::cannot_start("Python".as_ref(), &error))? {
            done if done.status.success() => Ok(()),
            done => Err(Error::Failed(String::from_utf8_lossy(&done.stderr).trim().to_owned())),
        }
    }

    pub fn official(&self) -> OfficialOps<'_> {
        OfficialOps::of(&self.project, self.torch)
    }

    pub fn catalogue<'a>(&'a self, official: &'a OfficialOps<'_>) -> Catalogue<'a> {
        let known = |op: &'a Op| Known { name: &op.schema.name, schema: &op.schema, entry: Some(op) };
        Catalogue {
            place: "the specs".to_owned(),
            namespace: self.project.spec.target.cpp_namespace().to_owned(),
            ops: self.project.custom_ops(self.torch).map(known).chain(official.known()).collect(),
            soc: self.project.context().socs().first().copied().unwrap_or(Soc::DEFAULT),
        }
    }

    /// Chooses those of the ops that this side has. It fails if none of them can be built.
    pub fn choose(&mut self, names: &[String]) -> Result<()> {
        let official = OfficialOps::of(&self.project, self.torch);
        let known = self.catalogue(&official).ops;
        self.names = names.iter().filter(|name| known.iter().any(|op| op.name == *name)).cloned().collect();
        self.wanted.ops.clone_from(&self.names);
        self.wanted.official = official.take_from(&mut self.wanted.ops)?;
        Ok(())
    }

    /// With all of a package's ops, the build is the one that `opgen test` makes.
    pub fn share_build_with_tests(&mut self) {
        if !self.project.spec.target.is_fork() {
            self.wanted.ops.clear();
        }
    }

    /// Finds the hand-written adapters of the chosen ops.
    pub fn adapters(&self, report: &mut Report) -> Result<HashMap<String, Vec<Span>>> {
        let project = &self.project;
        let shown =
            opgen_emit::overview(&project.context(), |op| self.names.contains(&op.schema.name), false);
        let shown = report.require_ok(shown)?;
        let parts = Parts::read(&Disk, &self.wanted.options.specs, project, &mut report.sources)?;
        let version = project.spec.timeline.only(project.torch);
        let bodies = |shown, name: &str| {
            // Beside an aclnn adapter, another backend's function is not what runs, and would mislead.
            let has_aclnn = |op: &Op| op.schema.name == name && op.backend(Backend::OpApi).meets(version);
            let falls_back = |part: &Part| {
                part.name.split_once("::").is_some_and(|(namespace, _)| namespace != "op_api")
                    && project.spec.ops.iter().any(has_aclnn)
            };
            let own = parts.of(shown, &report.sources).into_iter();
            own.filter(|part| part.kind == PartKind::Body && !falls_back(part))
                .map(|part| part.span)
                .collect()
        };
        Ok(shown.iter().map(|(op, _)| (op.name.clone(), bodies(op, &op.name))).collect())
    }

    pub fn build(&self, python: &Python) -> Result<BuiltSide<'_>> {
        let (official, mut built) = (self.official(), None);
        if self.names.iter().any(|name| official.obstacle(name).is_none()) {
            let build = Build::start(&self.wanted, generate::before_build)?;
            built = Some((build.importable(python, Passes::Forward)?, build));
        }
        let bound = built.as_ref().filter(|_| self.project.spec.target.binding().is_some());
        let contents = bound.map(|(Built { module, site, .. }, _)| {
            json!({ "libraries": [], "modules": [module], "folder": site.to_string_lossy(), "compiler": python.compiler })
        });
        Ok(BuiltSide { side: self, official, built, contents })
    }

    /// Adds to the outcome what only the specs can say, and judges it.
    pub fn judge(&self, request: Request, mut outcome: Outcome, installed: Option<Outcome>) -> Traced {
        // An adapter knows an Ascend C kernel only by the function that launches it.
        let launched = outcome.kernels.iter_mut().filter(|kernel| kernel.name.starts_with("opgen_launch"));
        let mut launched = launched.peekable();
        if launched.peek().is_some() {
            let kernels = opgen_emit::kernels_by_launcher(&self.project.context());
            launched
                .for_each(|kernel| kernel.name = kernels.get(&kernel.name).unwrap_or(&request.op).clone());
        }
        outcome.has_unused_meta = outcome.meta.is_some() && self.lacks_own_meta(&request.op);
        Traced::judge(request, outcome, installed)
    }

    /// Whether the fork has no Meta for the op, and nothing says that it is going to take opgen's.
    fn lacks_own_meta(&self, name: &str) -> bool {
        let Context { spec, hand_written, .. } = self.project.context();
        let is_op_plugins = |op: &Op| op.variants.iter().all(|variant| op.has_parity(variant, &spec.ops));
        self.is_unadopted
            && !hand_written.metas.contains(name)
            && self.project.custom_ops(self.torch).any(|op| op.schema.name == name && is_op_plugins(op))
    }
}

impl BuiltSide<'_> {
    /// The ops' samples, their `listed` calls, and the calls that exploring this side makes up.
    pub fn requests(
        &self,
        flags: &Trace,
        tracer: &Tracer<'_>,
        listed: Option<&[ListedCall]>,
        report: &mut Report,
    ) -> Result<Vec<Request>> {
        let mut catalogue = self.side.catalogue(&self.official);
        catalogue.ops.retain(|op| self.has(op.name));
        let choice = Choice { ops: &[], explores: true, official: true, ..flags.choice() };
        let mut follow = |listed: Option<&[ListedCall]>| -> Result<Vec<Request>> {
            let mut agenda = Agenda::new(&catalogue, listed, &choice, report)?;
            // An op with no listed call is explored once, from its samples.
            agenda
                .searches
                .retain(|search| listed.is_none() || agenda.calls.iter().any(|call| call.op == search.op));
            Ok(self.follow(tracer, &agenda, flags.seed)?.into_iter().map(|(request, _)| request).collect())
        };
        let mut requests = follow(None)?;
        if listed.is_some() {
            let entry =
                |op: &str| Some(catalogue.ops.iter().find(|known| known.name == op)?.schema.name_at.0);
            trace::merge(&mut requests, follow(listed)?, entry);
        }
        Ok(requests)
    }

    pub fn follow(&self, tracer: &Tracer<'_>, agenda: &Agenda, seed: u64) -> Result<Vec<(Request, Outcome)>> {
        tracer.follow(&self.ops(), agenda, seed, |op| self.obstacle(op))
    }

    pub fn outcomes(&self, tracer: &Tracer<'_>, requests: &[Request]) -> Result<Vec<Outcome>> {
        tracer.outcomes(&self.ops(), requests, |op| self.obstacle(op))
    }

    /// A search notes too little of the kernels to compare them, so every call is made again here.
    pub fn traced(&self, tracer: &Tracer<'_>, requests: &[Request]) -> Result<Vec<Traced>> {
        let made = requests.iter().zip(self.outcomes(tracer, requests)?);
        Ok(made.map(|(request, outcome)| self.side.judge(request.clone(), outcome, None)).collect())
    }

    fn has(&self, op: &str) -> bool {
        self.side.names.iter().any(|name| name == op)
    }

    /// With nothing built, every op has an obstacle, so the installed ones are never called.
    fn ops(&self) -> Ops<'_> {
        self.built.as_ref().map_or_else(Ops::installed, |(built, _)| Ops::of(built, self.contents.as_ref()))
    }

    fn obstacle(&self, op: &str) -> Option<String> {
        let unbuilt = || why_unbuilt(&self.built.as_ref()?.0, op);
        (!self.has(op)).then(|| ABSENT.to_owned()).or_else(unbuilt).or_else(|| self.official.obstacle(op))
    }
}

fn why_unbuilt(built: &Built, op: &str) -> Option<String> {
    let reason =
        built.unbuilt.iter().find(|(name, _)| is_named(op, name) || *name == format!("{ATEN}::{op}"));
    reason.map(|(_, reason)| format!("it cannot be built: {reason}"))
}

/// Stands for the calls of a side that has no build.
pub fn unmade(requests: &[Request], reason: &str) -> Vec<Traced> {
    let failed = |request: &Request| Traced::judge(request.clone(), Outcome::failed(reason.to_owned()), None);
    requests.iter().map(failed).collect()
}
