//! The search for more calls of one op: what the tracer is asked, and how its answer joins the run.

use opgen_model::{Op, Sample, SampleValue, Step};
use opgen_syntax::Span;
use opgen_syntax::schema::Schema;
use serde::Deserialize;
use serde_json::json;

use super::outcome::Outcome;
use super::request::{Change, Machine, Origin, Request};

pub struct Search {
    pub op: String,
    pub machine: Machine,
    /// The indices in the run of the written calls that it starts from.
    starts: Vec<usize>,
    /// The text of each of the entry's checks, which may name the values that an argument takes.
    checks: Vec<String>,
    entry: Option<Span>,
    is_official: bool,
}

/// A call that the tracer made up, and made.
#[derive(Deserialize)]
pub struct MadeUp {
    with: Vec<(String, Spelt)>,
    /// It counts the search's starts first, and then its made-up calls.
    from: Option<usize>,
    change: Option<Change>,
    outcome: Outcome,
}

/// A value as the tracer gives it.
#[derive(Deserialize)]
#[serde(untagged)]
enum Spelt {
    None(()),
    Bool(bool),
    Int(i64),
    Str(String),
    List(Vec<Spelt>),
    /// A tensor, a dtype or a real number, as a sample spells it.
    Text {
        spelt: String,
    },
}

impl Spelt {
    fn read(self) -> Option<SampleValue> {
        Some(match self {
            Self::None(()) => SampleValue::None,
            Self::Bool(flag) => SampleValue::Bool(flag),
            Self::Int(number) => SampleValue::Int(number),
            Self::Str(text) => SampleValue::Str(text),
            Self::List(items) => SampleValue::List(items.into_iter().map(Self::read).collect::<Option<_>>()?),
            Self::Text { spelt } => opgen_model::read_spelt(&spelt)?,
        })
    }
}

impl Search {
    pub(super) fn new(
        op: &str,
        schema: &Schema,
        entry: Option<&Op>,
        machine: Machine,
        starts: Vec<usize>,
    ) -> Self {
        let is_official = schema.is_of_aten();
        // An official op starts from OpInfo's samples alone.
        let starts = if is_official { Vec::new() } else { starts };
        let steps =
            entry.into_iter().flat_map(|entry| &entry.variants).flat_map(|variant| &variant.recipe.steps);
        let checks = steps.filter_map(|step| match step {
            Step::Check { condition, message, .. } => Some(format!("{} {message}", condition.cpp()?.text)),
            Step::Let { .. } => None,
        });
        let span = entry.map(|entry| entry.schema.name_at.0);
        Self { op: op.to_owned(), machine, starts, checks: checks.collect(), entry: span, is_official }
    }

    /// The kind of question that the tracer is asked.
    pub fn question(&self) -> &'static str {
        if self.is_official { "official" } else { "explore" }
    }

    /// `written` are the first calls of the run.
    pub fn for_tracer(&self, written: &[Request], seed: u64) -> serde_json::Value {
        let samples = self.starts.iter().map(|&index| opgen_emit::sample_in_python(&written[index].sample));
        json!({ "op": self.op, "samples": samples.collect::<Vec<_>>(), "checks": self.checks, "seed": seed })
    }

    /// Adds the calls that it found to those of the run. One with a dtype that a sample cannot name is left out, since
    /// nobody could replay it.
    pub fn add(&self, found: Vec<MadeUp>, run: &mut Vec<(Request, Outcome)>) {
        let mut indices: Vec<Option<usize>> = self.starts.iter().copied().map(Some).collect();
        let before = run.len();
        for MadeUp { with, from, change, outcome } in found {
            let sample: Option<_> =
                with.into_iter().map(|(name, value)| Some((name, value.read()?))).collect();
            let origin = Origin::MadeUp { from: from.and_then(|from| *indices.get(from)?), change };
            indices.push(sample.is_some().then_some(run.len()));
            let outcome = Outcome { was_run: true, ..outcome };
            run.extend(sample.map(|sample| (self.request(Sample(sample), origin), outcome)));
        }
        if run.len() == before {
            let reason = match self.is_official {
                true => "OpInfo has no sample of it that the CPU takes",
                false => "no call was found that a sample can spell",
            };
            self.add_failure(reason.to_owned(), run);
        }
    }

    /// Stands in the run for a search that could not be made.
    pub fn add_failure(&self, reason: String, run: &mut Vec<(Request, Outcome)>) {
        if self.starts.is_empty() {
            let request = self.request(Sample(Vec::new()), Origin::MadeUp { from: None, change: None });
            run.push((Request { obstacle: Some(reason.clone()), ..request }, Outcome::failed(reason)));
        }
    }

    fn request(&self, sample: Sample, origin: Origin) -> Request {
        let (op, machine) = (self.op.clone(), self.machine.clone());
        Request {
            op,
            sample,
            obstacle: None,
            machine,
            origin,
            entry: self.entry,
            is_official: self.is_official,
        }
    }
}
