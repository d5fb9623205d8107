//! One thing that is wrong with one call.

use std::fmt;

use opgen_syntax::Code;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Crash,
    MetaRaises,
    Presence,
    /// It is also the kind for a number that an op returns.
    Size,
    /// It is also the kind for a device.
    Dtype,
    /// Two adapters launch or return different things.
    Behaviour,
    Strides,
}

/// What a difference is about. Those of one op with the same topic make one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Topic {
    pub kind: Kind,
    pub result: Option<usize>,
}

#[derive(Debug)]
pub struct Difference {
    pub topic: Topic,
    pub message: String,
}

impl Kind {
    pub fn code(self) -> Code {
        match self {
            Self::Crash => Code::CallCrashes,
            Self::MetaRaises => Code::MetaRaises,
            Self::Presence | Self::Size | Self::Dtype | Self::Strides => Code::MetaDiffers,
            Self::Behaviour => Code::AdapterDiffers,
        }
    }
}

impl Difference {
    /// One that is about no result in particular.
    pub(super) fn of(kind: Kind, message: String) -> Self {
        Self { topic: Topic { kind, result: None }, message }
    }
}

/// A baseline knows a finding by these words, so they have to stay as they are.
impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Crash => "a crash",
            Kind::MetaRaises => "an error from Meta",
            Kind::Presence => "the presence",
            Kind::Size => "the size",
            Kind::Dtype => "the dtype",
            Kind::Behaviour => "the behaviour",
            Kind::Strides => "the strides",
        })?;
        match (self.result, self.kind) {
            (Some(index), _) => write!(f, " of result {index}"),
            (None, Kind::Presence) => f.write_str(" of results"),
            (None, _) => Ok(()),
        }
    }
}
