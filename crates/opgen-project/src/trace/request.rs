//! One call to make, and the machine to make it on.

use std::fmt;

use itertools::Itertools;
use opgen_model::{Sample, SampleValue, Soc};
use opgen_syntax::Span;
use opgen_syntax::schema::ATEN;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

#[derive(Clone, Serialize)]
pub struct Request {
    pub op: String,
    #[serde(rename = "with", serialize_with = "as_spelt")]
    pub sample: Sample,
    /// Why the call cannot be made, if it cannot.
    #[serde(skip)]
    pub obstacle: Option<String>,
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(rename = "made_up", skip_serializing_if = "Origin::is_written")]
    pub origin: Origin,
    /// The op's entry, if there are specs.
    #[serde(skip)]
    pub entry: Option<Span>,
    /// The op is one of ATen's, so the CPU judges it in Meta's place.
    #[serde(rename = "official", skip_serializing_if = "std::ops::Not::not")]
    pub is_official: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Origin {
    /// A person wrote the call there, so it is taken to be legal.
    Written(#[serde(skip)] Span),
    /// It is a first guess, or else the call at the index `from` of the run with one `change`.
    MadeUp { from: Option<usize>, change: Option<Change> },
}

/// What differs between a made-up call and the one that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Flag,
    Optional,
    /// A string, a small number or a dtype takes a value that the op's own texts give it.
    Mode,
    DtypeCode,
    Number,
    /// One floating-point dtype becomes another. This and the next five change all tensors that share the value.
    Precision,
    Dtype,
    Rank,
    Size,
    Empty,
    Strides,
    OneTensor,
}

impl Origin {
    pub fn is_written(&self) -> bool {
        matches!(self, Self::Written(_))
    }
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
        let arguments = self.sample.0.iter().map(|(name, value)| format!("{name}={value}"));
        format!("{}({})", self.op, arguments.format(", "))
    }

    /// The arguments, as the `with` of a file of calls takes them.
    pub fn arguments(&self) -> serde_json::Map<String, serde_json::Value> {
        self.sample.0.iter().map(|(name, value)| (name.clone(), replayable(value))).collect()
    }

    /// The call as an item of a file of calls.
    pub fn line(&self) -> String {
        let arguments = self.arguments().into_iter().map(|(name, value)| format!("{name}: {value}"));
        format!("{{op: {}, with: {{{}}}}}", self.op, arguments.format(", "))
    }

    /// The tracer reads the arguments as a generated test has them.
    pub fn for_tracer(&self) -> serde_json::Value {
        let op = if self.is_official { format!("{ATEN}::{}", self.op) } else { self.op.clone() };
        json!({ "op": op, "with": opgen_emit::sample_in_python(&self.sample) })
    }
}

fn replayable(value: &SampleValue) -> serde_json::Value {
    match value {
        SampleValue::None => json!(null),
        SampleValue::Bool(flag) => json!(flag),
        SampleValue::Int(number) => json!(number),
        SampleValue::Float(number) if number.is_finite() => json!(number),
        SampleValue::Str(text) => json!(text),
        SampleValue::List(items) => items.iter().map(replayable).collect(),
        SampleValue::Float(_) | SampleValue::Dtype(_) | SampleValue::Tensor { .. } => {
            json!(value.to_string())
        }
    }
}

fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn as_spelt<S: Serializer>(sample: &Sample, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(sample.0.iter().map(|(name, value)| (name, value.to_string())))
}
