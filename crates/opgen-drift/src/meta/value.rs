//! What is known of a value in a Meta function, in terms of the op's arguments. A spec's expressions
//! are put in the same terms, so that the two can be compared.

use std::collections::BTreeSet;

use opgen_model::shape::Dtype;
use opgen_syntax::Span;

/// This keeps `x = [x, x]`, written many times over, from filling the memory.
const LARGEST: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Unknown,
    None,
    Int(i64),
    /// The op's argument of this name.
    Argument(&'a str),
    /// One size of a tensor argument, or all of them.
    Size(&'a str, i64),
    Sizes(&'a str),
    /// A number that was computed from sizes, and so may be symbolic.
    Symbolic,
    /// A float, or a list that holds one. On some path it comes from the `/` at each of these places.
    Fraction(BTreeSet<Span>),
    Dtype(Dtype),
    DtypeOf(&'a str),
    /// A list or a tuple.
    List(Vec<Value<'a>>),
    Tensor(Box<Tensor<'a>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor<'a> {
    pub size: Value<'a>,
    pub dtype: Value<'a>,
    /// The argument whose strides it takes, if any.
    pub strided_like: Option<&'a str>,
    /// The call that makes it.
    pub span: Span,
}

impl<'a> Value<'a> {
    pub fn list(items: Vec<Self>) -> Self {
        let list = Self::List(items);
        if list.weight() > LARGEST { Self::Unknown } else { list }
    }

    pub fn tensor(size: Self, dtype: Self, strided_like: Option<&'a str>, span: Span) -> Self {
        let flat = |part: Self| if part.weight() > LARGEST { Self::Unknown } else { part };
        Self::Tensor(Box::new(Tensor { size: flat(size), dtype: flat(dtype), strided_like, span }))
    }

    fn weight(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::weight).sum::<usize>(),
            Self::Tensor(tensor) => 1 + tensor.size.weight() + tensor.dtype.weight(),
            _ => 1,
        }
    }

    pub fn is_symbolic(&self) -> bool {
        matches!(self, Self::Size(..) | Self::Symbolic | Self::Fraction(_))
    }

    /// Each `/` that makes a float of it, or of one of its items.
    pub fn divisions(&self) -> BTreeSet<Span> {
        match self {
            Self::Fraction(spans) => spans.clone(),
            Self::List(items) => items.iter().flat_map(Self::divisions).collect(),
            _ => BTreeSet::new(),
        }
    }

    pub fn has_fraction(&self) -> bool {
        !self.divisions().is_empty()
    }

    /// Combines two values of which at least one has a fraction.
    pub fn fraction_with(&self, other: &Self) -> Self {
        Self::Fraction(&self.divisions() | &other.divisions())
    }

    /// What is known of a value that is one or the other.
    pub fn either(self, other: Self) -> Self {
        match (self, other) {
            (left, right) if left == right => left,
            (Self::List(left), Self::List(right)) if left.len() == right.len() => {
                Self::List(left.into_iter().zip(right).map(|(left, right)| left.either(right)).collect())
            }
            (Self::Tensor(left), Self::Tensor(right)) => {
                let strided_like = right.strided_like.and(left.strided_like);
                Self::tensor(
                    left.size.either(right.size),
                    left.dtype.either(right.dtype),
                    strided_like,
                    left.span,
                )
            }
            (left, right) if left.has_fraction() || right.has_fraction() => left.fraction_with(&right),
            (left, right) if left.is_symbolic() || right.is_symbolic() => Self::Symbolic,
            _ => Self::Unknown,
        }
    }

    pub fn sizes(self) -> Self {
        match self {
            Self::Argument(tensor) => Self::Sizes(tensor),
            Self::Tensor(tensor) => tensor.size,
            _ => Self::Unknown,
        }
    }

    pub fn strided_like(&self) -> Option<&'a str> {
        match self {
            Self::Argument(tensor) => Some(tensor),
            Self::Tensor(tensor) => tensor.strided_like,
            _ => None,
        }
    }

    /// The new tensor at `position`, where this is what a function of `count` results returns.
    pub fn result(&self, position: usize, count: usize) -> Option<&Tensor<'a>> {
        match self {
            Self::Tensor(tensor) if count == 1 => Some(tensor),
            Self::List(items) if items.len() == count => match &items[position] {
                Self::Tensor(tensor) => Some(tensor),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn dtype(self) -> Self {
        match self {
            Self::Argument(tensor) => Self::DtypeOf(tensor),
            Self::Tensor(tensor) => tensor.dtype,
            _ => Self::Unknown,
        }
    }

    pub fn item(self, index: &Self) -> Self {
        match (self, index) {
            (Self::Sizes(tensor), &Self::Int(index)) => Self::Size(tensor, index),
            (Self::Fraction(_), Self::Int(_)) => Self::Symbolic,
            (Self::List(mut items), &Self::Int(index)) => {
                position(index, items.len()).map_or(Self::Unknown, |slot| items.swap_remove(slot))
            }
            _ => Self::Unknown,
        }
    }
}

/// Where a Python index points in a list.
pub fn position(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok().filter(|&slot| slot < length)
}
