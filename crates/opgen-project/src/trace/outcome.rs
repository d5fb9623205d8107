//! What the tracer saw of one call. It holds sizes, dtypes and the numbers that were passed, and never a
//! tensor's values, since no kernel computed any.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::difference::Kind;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Outcome {
    pub kernels: Vec<Kernel>,
    /// Lists are flattened, and an absent result is `None`.
    pub results: Option<Vec<Option<Value>>>,
    pub meta: Option<Vec<Option<Value>>>,
    /// What those lists do not show, such as the results' devices: a kind, what it is about, and its value.
    #[serde(skip_serializing)]
    pub traits: Vec<(Kind, String, String)>,
    #[serde(skip_serializing)]
    pub meta_traits: Vec<(Kind, String, String)>,
    /// The arguments whose memory some result has.
    #[serde(skip_serializing)]
    pub shared: Vec<String>,
    #[serde(skip_serializing)]
    pub meta_shared: Vec<String>,
    pub error: Option<String>,
    pub meta_error: Option<String>,
    /// Whether each of those errors is a crash or a hang, and was not raised.
    pub crashed: bool,
    pub meta_crashed: bool,
    pub meta_source: Option<Place>,
    /// Why the outcome is not to be relied on, though nothing in it is wrong.
    #[serde(skip_serializing)]
    pub doubt: Option<String>,
    /// Says that the call reached something which has no stand-in, and was given up there.
    #[serde(skip_serializing)]
    pub given_up: Option<String>,
    /// Its Meta is one that opgen derives, and the fork's own build does not have.
    #[serde(skip)]
    pub has_unused_meta: bool,
    /// It is false if there was no such op to call.
    #[serde(skip)]
    pub was_run: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Place {
    pub path: String,
    pub line: usize,
}

#[derive(Deserialize, Serialize)]
pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
}

/// A result of an op.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub enum Value {
    Tensor(Tensor),
    Other { value: serde_json::Value },
}

/// A number that depends on data is `None`.
#[derive(Deserialize, Serialize)]
pub struct Tensor {
    pub size: Vec<Option<i64>>,
    pub dtype: String,
    /// It is `None` for an `acl_op` launch, whose tensors are all contiguous.
    pub stride: Option<Vec<Option<i64>>>,
}

#[derive(Deserialize, Serialize)]
pub struct Argument {
    /// What the adapter calls it, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// `tensor`, `null`, a C type and so on; `None` where it cannot be known.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub enum Content {
    Tensor {
        #[serde(flatten)]
        tensor: Tensor,
        offset: i64,
        format: String,
        /// The argument or the result of the op whose memory this is.
        of: Option<String>,
    },
    Scalar {
        dtype: String,
        value: serde_json::Value,
    },
    List {
        value: Vec<Argument>,
    },
    Plain {
        value: serde_json::Value,
    },
    Null {},
}

impl Outcome {
    pub fn failed(error: String) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

impl Tensor {
    /// The strides that matter: those of dimensions with two elements or more, in a tensor with any.
    pub(super) fn steps(&self) -> Vec<Option<i64>> {
        let pairs =
            self.size.iter().zip(self.stride.iter().flatten()).filter(|_| !self.size.contains(&Some(0)));
        pairs.filter(|(size, _)| **size != Some(1)).map(|(_, stride)| *stride).collect()
    }

    fn is_contiguous(&self) -> bool {
        let mut expected = Some(1);
        let sizes = self.size.iter().rev().filter(|size| **size != Some(1));
        sizes.zip(self.steps().into_iter().rev()).all(|(size, step)| {
            let fits = expected.zip(step).is_none_or(|(expected, step)| expected == step);
            expected = expected.zip(*size).map(|(stride, size)| stride.saturating_mul(size));
            fits
        })
    }
}

fn numbers(list: &[Option<i64>]) -> String {
    let items: Vec<String> =
        list.iter().map(|number| number.map_or("?".to_owned(), |number| number.to_string())).collect();
    format!("[{}]", items.join(", "))
}

/// A tensor is shown as a sample spells it, with strides only if it is not contiguous.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.dtype, numbers(&self.size))?;
        let unusual = self.stride.iter().filter(|_| !self.is_contiguous());
        unusual.into_iter().try_for_each(|stride| write!(f, " strides {}", numbers(stride)))
    }
}

impl Value {
    pub fn describe(result: &Option<Self>) -> String {
        match result {
            None => "absent".to_owned(),
            Some(Self::Tensor(tensor)) => tensor.to_string(),
            Some(Self::Other { value }) => value.to_string(),
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.content {
            Content::Tensor { tensor, offset, format, of } => {
                write!(f, "{tensor} {format}")?;
                if *offset != 0 {
                    write!(f, " from element {offset}")?;
                }
                of.iter().try_for_each(|owner| write!(f, " ({owner})"))
            }
            Content::Scalar { dtype, value } => write!(f, "{dtype} scalar {value}"),
            Content::List { value } => {
                write!(f, "[{}]", value.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Content::Plain { value } => match &self.ty {
                Some(ty) => write!(f, "{ty} {value}"),
                None => write!(f, "{value}, of an unknown type"),
            },
            Content::Null {} => f.write_str("null"),
        }
    }
}
