//! Where the ops come from: the installed torch_npu, or a build of the specs.

use std::collections::HashMap;
use std::path::Path;

use opgen_build::Python;
use opgen_model::Soc;
use opgen_model::calls::ListedCall;
use opgen_project::source::Disk;
use opgen_project::trace::{
    self, Agenda, Catalogue, Choice, Known, Machine, Outcome, Places, Request, Traced,
};
use opgen_project::{Error, Options, Report, Result, Use};
use opgen_syntax::schema::{self, Schema};
use opgen_syntax::{Severity, Span, Text};

use super::side::Side;
use super::tracer::{Ops, Tracer};
use super::{Run, Trace};
use crate::args::Selection;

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
        let python = Python::find(self.python.as_deref())?;
        let (mut side, mut report) = Side::open(self.options(specs), &python)?;
        if self.official && side.project.checkout.is_none() {
            return Err(Error::CannotRun(
                "--official builds ops from a checkout's files, and these specs are in none; --installed needs no specs".to_owned(),
            ));
        }
        let listed = self.listed_calls(&mut report)?;
        let agenda =
            Agenda::new(&side.catalogue(&side.official()), listed.as_deref(), &self.choice(), &mut report)?;
        if agenda.ops().is_empty() {
            crate::report::draw(&report, &[Severity::Error]);
            let advice = "give an op `samples`, name a file of calls with --calls, or pass --explore";
            let refused = agenda
                .calls
                .iter()
                .find_map(|call| Some(format!("`{}`: {}", call.op, call.obstacle.as_ref()?)));
            return Err(Error::Failed(format!(
                "there is nothing to trace; {}",
                refused.as_deref().unwrap_or(advice)
            )));
        }
        side.choose(&agenda.ops())?;
        let adapters = side.adapters(&mut report)?;
        if self.ops.is_empty() {
            side.share_build_with_tests();
        }
        let (built, tracer) = (side.build(&python)?, Tracer::new(&python, self.timeout)?);
        let (requests, mut own): (Vec<Request>, Vec<Outcome>) =
            built.follow(&tracer, &agenda, self.seed)?.into_iter().unzip();
        let mut installed = Vec::new().into_iter();
        if self.compare {
            // A search notes too little of the kernels to compare them.
            let written = agenda.calls.len();
            own.splice(written.., built.outcomes(&tracer, &requests[written..])?);
            installed = tracer.outcomes(&Ops::installed(), &requests, |_| None)?.into_iter();
        }
        let judge = |(request, outcome)| side.judge(request, outcome, installed.next());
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
