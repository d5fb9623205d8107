//! The calls to make: the entries' `samples`, or those of a file.

use std::fmt;
use std::path::Path;

use opgen_model::calls::{Calls, ListedCall};
use opgen_model::{Op, Sample, Soc};
use opgen_syntax::schema::Schema;
use opgen_syntax::{Diagnostics, Span, Text};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::error::{Error, Result};
use crate::report::Report;
use crate::source::SpecSource;

#[derive(Serialize)]
pub struct Request {
    pub op: String,
    #[serde(rename = "with", serialize_with = "as_spelt")]
    pub sample: Sample,
    /// Why the call cannot be made, if it cannot.
    #[serde(skip)]
    pub obstacle: Option<String>,
    #[serde(flatten)]
    pub machine: Machine,
    /// Where the call is written, and the op's entry if there are specs.
    #[serde(skip)]
    pub span: Span,
    #[serde(skip)]
    pub entry: Option<Span>,
}

/// What an adapter can ask about the machine. One process stands in for one of these.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Machine {
    #[serde(serialize_with = "as_text")]
    pub soc: Soc,
    pub cann: String,
    /// The kernels that it lacks.
    pub without: Vec<String>,
}

impl Machine {
    /// The machine has all kernels. Its CANN is by default the oldest that torch_npu accepts for the SoC.
    pub fn new(soc: Soc, cann: Option<&str>) -> Self {
        let default = if soc.name == "ascend950" { "9.0.0" } else { "8.5.0" };
        Self { soc, cann: cann.unwrap_or(default).to_owned(), without: Vec::new() }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} with CANN {}", self.soc, self.cann)?;
        if self.without.is_empty() { Ok(()) } else { write!(f, " without {}", self.without.join(", ")) }
    }
}

impl Request {
    /// Spells the call, as in `npu_gelu(input=float32[2, 3])`.
    pub fn call(&self) -> String {
        let arguments: Vec<String> =
            self.sample.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!("{}({})", self.op, arguments.join(", "))
    }

    /// The tracer reads the arguments as a generated test has them.
    pub fn for_tracer(&self) -> serde_json::Value {
        json!({ "op": self.op, "with": opgen_emit::sample_in_python(&self.sample) })
    }
}

/// An op that is only for other SoCs is called on the first of them, unless one was `chosen`.
pub fn of_samples<'a>(
    ops: impl Iterator<Item = &'a Op>,
    chosen: Option<Soc>,
    default: Soc,
    cann: Option<&str>,
) -> Vec<Request> {
    let mut requests = Vec::new();
    for op in ops {
        let own = op.socs.first().copied().filter(|_| !op.socs.contains(&default));
        let (machine, span) = (Machine::new(chosen.or(own).unwrap_or(default), cann), op.schema.name_at.0);
        requests.extend(op.samples.iter().map(|sample| Request {
            op: op.schema.name.clone(),
            sample: sample.clone(),
            obstacle: None,
            machine: machine.clone(),
            span,
            entry: Some(span),
        }));
    }
    requests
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

/// `find` gives an op's schema, and its entry if it has one; `place` is where it looks. A call that does not
/// suit its op is reported, and stops no other.
pub fn of_calls<'a>(
    calls: &[ListedCall],
    (find, place): (impl Fn(&Text) -> Option<(&'a Schema, Option<Span>)>, &str),
    (chosen, default): (Option<Soc>, Soc),
    cann: Option<&str>,
    report: &mut Report,
) -> Vec<Request> {
    let request = |call: &ListedCall| {
        let (found, mut faults) = (find(&call.op), Diagnostics::default());
        let sample = found.and_then(|(schema, _)| call.sample(schema, &mut faults));
        let faults = faults.into_sorted();
        let obstacle = match (found, &sample) {
            (None, _) => Some(format!("there is no such op in {place}")),
            (_, None) => faults.first().map(|fault| fault.message.clone()),
            _ => None,
        };
        report.diagnostics.extend(faults);
        let without = call.without.iter().flat_map(|kernels| &kernels.0).map(Text::to_string).collect();
        let recorded = call.recorded.as_ref();
        let soc = call.soc.or(chosen).or(recorded.map(|machine| machine.soc)).unwrap_or(default);
        // Another SoC may not run with the version that was recorded.
        let recorded_cann =
            recorded.filter(|machine| machine.soc == soc).and_then(|machine| machine.cann.as_deref());
        let entry = found.and_then(|(_, entry)| entry);
        Request {
            op: found
                .filter(|_| entry.is_some())
                .map_or(call.op.to_string(), |(schema, _)| schema.name.clone()),
            sample: sample.unwrap_or(Sample(Vec::new())),
            obstacle,
            machine: Machine {
                without,
                ..Machine::new(soc, call.cann.as_deref().or(cann).or(recorded_cann))
            },
            span: call.op.span(),
            entry,
        }
    };
    calls.iter().map(request).collect()
}

fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn as_spelt<S: Serializer>(sample: &Sample, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(sample.0.iter().map(|(name, value)| (name, value.to_string())))
}
