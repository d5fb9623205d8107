//! What a trace is going to do: the calls that people wrote, and the ops for which more are to be made up.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use opgen_model::calls::{Calls, ListedCall};
use opgen_model::{Op, Sample, Soc, is_named};
use opgen_syntax::schema::{ATEN, Schema};
use opgen_syntax::{Diagnostics, Text, closest, did_you_mean};

use super::request::{Machine, Origin, Request};
use super::search::Search;
use crate::error::{Error, Result};
use crate::report::Report;
use crate::source::SpecSource;

/// The ops that can be called.
pub struct Catalogue<'a> {
    /// Where they are, as in `the specs`.
    pub place: String,
    pub namespace: String,
    pub ops: Vec<Known<'a>>,
    /// The SoC for a call that nothing else gives one.
    pub soc: Soc,
}

pub struct Known<'a> {
    /// It has a namespace only if that is not the catalogue's.
    pub name: &'a str,
    pub schema: &'a Schema,
    pub entry: Option<&'a Op>,
}

/// What the user asked for.
pub struct Choice<'a> {
    /// If this is empty, all ops are chosen.
    pub ops: &'a [String],
    pub explores: bool,
    /// With no `ops`, the official ops are chosen in the place of the others, or beside them if those are explored.
    pub official: bool,
    pub soc: Option<Soc>,
    pub cann: Option<&'a str>,
}

pub struct Agenda {
    pub calls: Vec<Request>,
    pub searches: Vec<Search>,
    /// The chosen ops that have no sample, and are not explored.
    pub uncalled: Vec<String>,
}

impl Agenda {
    /// The calls are the `listed` ones, or else the entries' samples. One that does not suit its op is reported, and
    /// stops no other.
    pub fn new(
        catalogue: &Catalogue<'_>,
        listed: Option<&[ListedCall]>,
        choice: &Choice<'_>,
        report: &mut Report,
    ) -> Result<Self> {
        let names = listed.into_iter().flatten().map(|call| call.op.as_str());
        choice.require_ops(names.chain(catalogue.ops.iter().map(|op| op.name)), &catalogue.place)?;
        let chosen = || catalogue.ops.iter().filter(|op| choice.takes(op.name) && choice.takes_kind_of(op));
        let calls: Vec<Request> = match listed {
            Some(listed) => {
                let listed = listed.iter().filter(|call| choice.takes(&call.op));
                listed.map(|call| catalogue.listed(call, choice, report)).collect()
            }
            None => chosen().flat_map(|op| catalogue.samples(op, choice)).collect(),
        };
        let (mut searches, mut uncalled) = (Vec::new(), Vec::new());
        for op in chosen() {
            let mut starts: BTreeMap<Machine, Vec<usize>> = BTreeMap::new();
            for (index, call) in calls.iter().enumerate().filter(|(_, call)| call.op == op.name) {
                starts
                    .entry(call.machine.clone())
                    .or_default()
                    .extend(call.obstacle.is_none().then_some(index));
            }
            let is_asked = if op.schema.is_of_aten() { listed.is_none() } else { choice.explores };
            let is_explored = is_asked || (starts.is_empty() && !choice.ops.is_empty());
            if !is_explored {
                uncalled.extend((starts.is_empty() && listed.is_none()).then(|| op.name.to_owned()));
                continue;
            }
            if starts.is_empty() {
                starts.insert(catalogue.machine(op, choice), Vec::new());
            }
            searches.extend(
                starts
                    .into_iter()
                    .map(|(machine, starts)| Search::new(op.name, op.schema, op.entry, machine, starts)),
            );
        }
        Ok(Self { calls, searches, uncalled })
    }

    /// The names of the ops that are going to be called.
    pub fn ops(&self) -> Vec<String> {
        let called = self.calls.iter().filter(|call| call.obstacle.is_none()).map(|call| &call.op);
        called.chain(self.searches.iter().map(|search| &search.op)).sorted().dedup().cloned().collect()
    }
}

impl Catalogue<'_> {
    fn find(&self, name: &str) -> Option<&Known<'_>> {
        let official =
            || self.ops.iter().find(|op| op.schema.is_of_aten() && name == format!("{ATEN}::{}", op.name));
        let bare =
            name.strip_prefix(&self.namespace).and_then(|rest| rest.strip_prefix("::")).unwrap_or(name);
        self.ops.iter().find(|op| op.name == bare).or_else(official)
    }

    /// An op that is only for other SoCs is called on the first of them, unless the user chose one.
    fn machine(&self, op: &Known<'_>, choice: &Choice<'_>) -> Machine {
        let socs = op.entry.map_or(&[][..], |entry| &entry.socs);
        let own = socs.first().copied().filter(|_| !socs.contains(&self.soc));
        Machine::new(choice.soc.or(own).unwrap_or(self.soc), choice.cann)
    }

    fn samples(&self, op: &Known<'_>, choice: &Choice<'_>) -> Vec<Request> {
        let request = |sample: &Sample| Request {
            op: op.name.to_owned(),
            sample: sample.clone(),
            obstacle: None,
            machine: self.machine(op, choice),
            origin: Origin::Written(op.schema.name_at.0),
            entry: Some(op.schema.name_at.0),
            is_official: op.schema.is_of_aten(),
        };
        op.entry.into_iter().flat_map(|entry| &entry.samples).map(request).collect()
    }

    fn listed(&self, call: &ListedCall, choice: &Choice<'_>, report: &mut Report) -> Request {
        let (op, mut faults) = (self.find(&call.op), Diagnostics::default());
        let sample = op.and_then(|op| call.sample(op.schema, &mut faults));
        let faults = faults.into_sorted();
        let obstacle = match (op, &sample) {
            (None, _) => Some(format!("there is no such op in {}", self.place)),
            (_, None) => faults.first().map(|fault| fault.message.clone()),
            _ => None,
        };
        report.diagnostics.extend(faults);
        let without = call.without.iter().flat_map(|kernels| &kernels.0).map(Text::to_string).collect();
        let recorded = call.recorded.as_ref();
        let soc = call.soc.or(choice.soc).or(recorded.map(|machine| machine.soc)).unwrap_or(self.soc);
        // Another SoC may not run with the version that was recorded.
        let recorded_cann =
            recorded.filter(|machine| machine.soc == soc).and_then(|machine| machine.cann.as_deref());
        let cann = call.cann.as_deref().or(choice.cann).or(recorded_cann);
        Request {
            op: op.map_or(call.op.as_str(), |op| op.name).to_owned(),
            sample: sample.unwrap_or(Sample(Vec::new())),
            obstacle,
            machine: Machine { without, ..Machine::new(soc, cann) },
            origin: Origin::Written(call.op.span()),
            entry: op.and_then(|op| op.entry).map(|entry| entry.schema.name_at.0),
            is_official: op.is_some_and(|op| op.schema.is_of_aten()),
        }
    }
}

impl Choice<'_> {
    fn takes(&self, op: &str) -> bool {
        self.ops.is_empty() || self.ops.iter().any(|name| is_called(op, name))
    }

    fn takes_kind_of(&self, op: &Known<'_>) -> bool {
        let by_default = if op.schema.is_of_aten() { self.official } else { self.explores || !self.official };
        by_default || !self.ops.is_empty()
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

pub fn listed_calls(source: &dyn SpecSource, path: &Path, report: &mut Report) -> Result<Vec<ListedCall>> {
    let bytes =
        source.read(path)?.ok_or_else(|| Error::CannotRun(format!("there is no {}", path.display())))?;
    let mut faults = Diagnostics::default();
    let file = report.sources.add_bytes(&path.display().to_string(), &bytes, &mut faults);
    let calls = file
        .and_then(|file| Calls::read(file, &report.sources, &mut faults))
        .filter(|_| !faults.has_errors());
    report.diagnostics.extend(faults.into_sorted());
    let calls = report.require(calls)?.calls;
    if calls.is_empty() {
        Err(Error::Failed(format!("{} lists no calls", path.display())))
    } else {
        Ok(calls)
    }
}
