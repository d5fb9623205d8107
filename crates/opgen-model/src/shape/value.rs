//! The values that samples give to arguments, and that terms work out to.

use itertools::Itertools;
use opgen_syntax::schema::{Argument, BaseType, Literal, Type};

use super::Dtype;

#[derive(Clone, Debug, PartialEq)]
pub enum SampleValue {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    Dtype(Dtype),
    Tensor { dtype: Dtype, shape: Vec<u32>, contents: Contents, placement: Placement },
    List(Vec<SampleValue>),
}

/// What a sample's tensor holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Contents {
    /// Random values, in the usual range for its dtype.
    #[default]
    Random,
    /// Random values, from the first bound to below the second.
    Between(f64, f64),
    /// Each element, row by row.
    Listed(Vec<SampleValue>),
}

/// What else a call can say of a tensor. By default it is contiguous, on the NPU, and in a base format.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    pub strides: Option<Vec<u32>>,
    pub on_cpu: bool,
    pub is_nz: bool,
    pub requires_grad: bool,
}

/// A value is shown as a sample spells it.
impl std::fmt::Display for SampleValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Str(text) => write!(f, "{text:?}"),
            Self::Dtype(dtype) => f.write_str(dtype.torch),
            Self::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Self::Tensor { dtype, shape, contents, placement } => {
                write!(f, "{}{shape:?}", dtype.torch)?;
                match contents {
                    Contents::Random => {}
                    Contents::Between(low, high) => write!(f, " in {low}..{high}")?,
                    Contents::Listed(elements) => write!(f, " = [{}]", elements.iter().format(", "))?,
                }
                placement.strides.iter().try_for_each(|strides| write!(f, " strides {strides:?}"))?;
                let words = [
                    (placement.on_cpu, " on cpu"),
                    (placement.is_nz, " nz"),
                    (placement.requires_grad, " requires_grad"),
                ];
                words.into_iter().filter(|(holds, _)| *holds).try_for_each(|(_, word)| f.write_str(word))
            }
        }
    }
}

impl SampleValue {
    pub(crate) fn default_of(argument: &Argument) -> Option<Self> {
        Self::of_literal(&argument.default.as_ref()?.0, &argument.ty)
    }

    fn of_literal(literal: &Literal, ty: &Type) -> Option<Self> {
        Some(match (literal, ty.required()) {
            (Literal::None, _) => Self::None,
            (Literal::List(items), Type::List(item, _)) => Self::List(
                items.iter().map(|element| Self::of_literal(element, item)).collect::<Option<_>>()?,
            ),
            (_, Type::List(item, Some(count @ ..=64))) => {
                Self::List(vec![Self::of_literal(literal, item)?; *count as usize])
            }
            (Literal::Bool(flag), _) => Self::Bool(*flag),
            (Literal::Str { value, .. }, _) => Self::Str(value.clone()),
            (Literal::Number(written) | Literal::Constant(written), Type::Base(base)) => match base {
                BaseType::ScalarType => Self::Dtype(Dtype::of_default(written)?),
                // A whole number promotes no tensor to a floating dtype.
                BaseType::Scalar => {
                    written.parse().map(Self::Int).or(written.parse().map(Self::Float)).ok()?
                }
                BaseType::Float => Self::Float(written.parse().ok()?),
                _ if written == "Mean" => Self::Int(1),
                _ => Self::Int(written.parse().ok()?),
            },
            _ => return None,
        })
    }
}
