//! Decoders for scalars and collections.

use std::ops::Deref;

use super::{Decode, Shape, mismatch};
use crate::yaml::Node;
use crate::{Diagnostics, Span, Text, every};

impl Decode for Node {
    fn decode(node: &Node, _: &mut Diagnostics) -> Option<Self> {
        Some(node.clone())
    }

    fn shape() -> Shape {
        Shape::Any
    }
}

impl Decode for Text {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        node.as_text().cloned().or_else(|| {
            let wrong = mismatch(node, "text");
            report.fail(if node.is_null() {
                wrong
            } else if node.as_list().is_some() {
                wrong.help("leave out the brackets; if they are part of the text, put it in quotes")
            } else {
                wrong.help("if this is meant as text, put it in quotes")
            })
        })
    }

    fn shape() -> Shape {
        Shape::Text("text")
    }
}

impl Decode for bool {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        node.as_bool().or_else(|| report.fail(mismatch(node, "`true` or `false`")))
    }

    fn shape() -> Shape {
        Shape::Bool
    }
}

impl Decode for i64 {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        node.as_text()
            .and_then(|text| text.parse().ok())
            .or_else(|| report.fail(mismatch(node, "a whole number")))
    }

    fn shape() -> Shape {
        Shape::Integer
    }
}

/// A key with nothing after it is an empty list.
impl<T: Decode> Decode for Vec<T> {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        match node.as_list() {
            // Only a section of entries is worth waking other threads for.
            Some(items) if items.len() > 64 => every(report.in_parallel(items, T::decode)),
            Some(items) => every(items.iter().map(|item| T::decode(item, report))),
            None if node.is_null() => Some(Vec::new()),
            None if node.as_map().is_some() => {
                report.fail(mismatch(node, "a list").help("each item starts with `- `"))
            }
            None => report.fail(mismatch(node, "a list").help("put `[` and `]` around the items")),
        }
    }

    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }
}

/// A large value that few entries have is boxed, since each of the others would hold room for it.
impl<T: Decode> Decode for Box<T> {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        T::decode(node, report).map(Box::new)
    }

    fn shape() -> Shape {
        T::shape()
    }
}

/// A list, whose brackets may be left out around one item.
#[derive(Clone, Debug)]
pub struct OneOrMany<T>(pub Vec<T>);

impl<T: Decode> Decode for OneOrMany<T> {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        match node.as_list() {
            Some(_) => Vec::decode(node, report).map(Self),
            None => T::decode(node, report).map(|only| Self(vec![only])),
        }
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![T::shape(), Vec::<T>::shape()])
    }
}

/// A mapping whose keys are the user's, in the order written.
#[derive(Clone, Debug)]
pub struct Entries<T>(pub Vec<(Text, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Entries<T> {
    type Target = [(Text, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Decode> Entries<T> {
    pub(super) fn from_pairs<'a>(
        pairs: impl Iterator<Item = &'a (Text, Node)>,
        report: &mut Diagnostics,
    ) -> Option<Self> {
        every(pairs.map(|(key, value)| Some((key.clone(), T::decode(value, report)?)))).map(Self)
    }
}

impl<T: Decode> Decode for Entries<T> {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        match node.as_map() {
            Some(pairs) => Self::from_pairs(pairs.iter(), report),
            None if node.is_null() => Some(Self::default()),
            None => report.fail(mismatch(node, "a mapping")),
        }
    }

    fn shape() -> Shape {
        Shape::Map(Box::new(T::shape()))
    }
}

/// A value, and where it was given.
#[derive(Clone, Debug)]
pub struct Given<T> {
    pub value: T,
    pub span: Span,
}

impl<T: Decode> Decode for Given<T> {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        T::decode(node, report).map(|value| Self { value, span: node.span })
    }

    fn shape() -> Shape {
        T::shape()
    }
}

/// A value whose faults do not stop what holds it from being read and checked.
#[derive(Clone, Debug)]
pub struct Attempt<T> {
    pub node: Node,
    /// `None` when a fault was reported.
    pub value: Option<Box<T>>,
}

impl<T: Decode> Decode for Attempt<T> {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        Some(Self { node: node.clone(), value: T::decode(node, report).map(Box::new) })
    }

    fn shape() -> Shape {
        T::shape()
    }
}
