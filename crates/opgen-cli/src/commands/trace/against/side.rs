//! The work tree or the revision: its specs, and then its build.

use opgen_build::{Build, Built, Passes, Python};
use opgen_model::Version;
use opgen_model::calls::ListedCall;
use opgen_project::diff::Snapshot;
use opgen_project::source::Disk;
use opgen_project::trace::{self, Agenda, Choice, Outcome, Request, Traced};
use opgen_project::{Options, Project, Report, Result};

use crate::commands::generate;
use crate::commands::trace::Trace;
use crate::commands::trace::official::OfficialOps;
use crate::commands::trace::subject::{catalogue, name_kernels, why_unbuilt};
use crate::commands::trace::tracer::{Ops, Tracer};

pub const ABSENT: &str = "there is no such op";

pub struct Side {
    pub project: Project,
    torch: Version,
    wanted: opgen_build::Request,
    /// The changed ops that this side has.
    names: Vec<String>,
}

/// A side whose changed ops can be called.
pub struct BuiltSide<'a> {
    side: &'a Side,
    official: OfficialOps<'a>,
    /// It is `None` if none of the ops can be built.
    built: Option<(Built, Build<'a>)>,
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
        Ok((Self { torch: wanted.version(&project, python), project, wanted, names: Vec::new() }, report))
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        Snapshot::take(&Disk, &self.wanted.options.specs, &self.project, self.torch)
    }

    /// Chooses those of the ops that this side has.
    pub fn choose(&mut self, names: &[String]) {
        let official = OfficialOps::of(&self.project, self.torch);
        let known = catalogue(&self.project, self.torch, &official).ops;
        self.names = names.iter().filter(|name| known.iter().any(|op| op.name == *name)).cloned().collect();
        self.wanted.ops.clone_from(&self.names);
        // An op that cannot be built is listed as not checked, even if that leaves none.
        self.wanted.official = official.take_from(&mut self.wanted.ops).unwrap_or_default();
    }

    pub fn build(&self, python: &Python) -> Result<BuiltSide<'_>> {
        let mut built = None;
        if !self.wanted.ops.is_empty() || !self.wanted.official.is_empty() {
            let build = Build::start(&self.wanted, generate::before_build)?;
            built = Some((build.importable(python, Passes::Forward)?, build));
        }
        Ok(BuiltSide { side: self, official: OfficialOps::of(&self.project, self.torch), built })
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
        let mut catalogue = catalogue(&self.side.project, self.side.torch, &self.official);
        catalogue.ops.retain(|op| self.has(op.name));
        let choice = Choice { ops: &[], explores: true, official: true, ..flags.choice() };
        let mut follow = |listed: Option<&[ListedCall]>| -> Result<Vec<Request>> {
            let mut agenda = Agenda::new(&catalogue, listed, &choice, report)?;
            // An op with no listed call is explored once, from its samples.
            agenda
                .searches
                .retain(|search| listed.is_none() || agenda.calls.iter().any(|call| call.op == search.op));
            let made = tracer.follow(&self.ops(), &agenda, flags.seed, |op| self.obstacle(op))?;
            Ok(made.into_iter().map(|(request, _)| request).collect())
        };
        let mut requests = follow(None)?;
        if listed.is_some() {
            let entry =
                |op: &str| Some(catalogue.ops.iter().find(|known| known.name == op)?.schema.name_at.0);
            trace::merge(&mut requests, follow(listed)?, entry);
        }
        Ok(requests)
    }

    /// A search notes too little of the kernels to compare them, so every call is made again here.
    pub fn traced(&self, tracer: &Tracer<'_>, requests: &[Request]) -> Result<Vec<Traced>> {
        let outcomes = tracer.outcomes(&self.ops(), requests, |op| self.obstacle(op))?;
        let judge = |(request, mut outcome): (&Request, Outcome)| {
            name_kernels(&self.side.project, request, &mut outcome);
            Traced::judge(request.clone(), outcome, None)
        };
        Ok(requests.iter().zip(outcomes).map(judge).collect())
    }

    fn has(&self, op: &str) -> bool {
        self.side.names.iter().any(|name| name == op)
    }

    /// With nothing built, every op has an obstacle, so the installed ones are never called.
    fn ops(&self) -> Ops<'_> {
        self.built.as_ref().map_or_else(Ops::installed, |(built, _)| Ops::of(built))
    }

    fn obstacle(&self, op: &str) -> Option<String> {
        let unbuilt = || why_unbuilt(&self.built.as_ref()?.0, op);
        (!self.has(op)).then(|| ABSENT.to_owned()).or_else(unbuilt).or_else(|| self.official.obstacle(op))
    }
}

/// Stands for the calls of a side that has no build.
pub fn unmade(requests: &[Request], reason: &str) -> Vec<Traced> {
    let failed = |request: &Request| Traced::judge(request.clone(), Outcome::failed(reason.to_owned()), None);
    requests.iter().map(failed).collect()
}
