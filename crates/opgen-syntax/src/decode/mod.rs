//! Decodes YAML nodes into spec structs. A type that can be decoded also describes its [`Shape`], from which come "did
//! you mean", the JSON Schema and the key reference.

mod fields;
mod recover;
mod values;

pub use fields::Fields;
pub use recover::{Lost, Recover, Recovered};
pub use values::{Attempt, Entries, Given, OneOrMany};

use crate::yaml::Node;
use crate::{Code, Diagnostic, Diagnostics, Text, lookalike};

pub trait Decode: Sized + Send {
    /// `None` means that a fault was reported.
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self>;

    fn shape() -> Shape;
}

/// The YAML that a type accepts.
#[derive(Clone, Debug)]
pub enum Shape {
    Any,
    Bool,
    Integer,
    /// A scalar, and what it stands for: "text", "an expression".
    Text(&'static str),
    Choice(Vec<&'static str>),
    List(Box<Shape>),
    /// A mapping whose keys are the user's.
    Map(Box<Shape>),
    KeyTable(&'static KeyTable),
    OneOf(Vec<Shape>),
}

/// The key table of a struct that derives `Decode`.
#[derive(Debug)]
pub struct KeyTable {
    /// What messages call it: "an op's entry".
    pub name: &'static str,
    pub doc: &'static str,
    pub keys: &'static [Key],
    /// What any other key stands for, where the user names some of the keys.
    pub rest: Option<Key>,
}

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub doc: &'static str,
    pub required: bool,
    /// torch_npu's build reads it, so it is copied to the per-version YAML.
    pub forwarded: bool,
    pub shape: fn() -> Shape,
}

impl Shape {
    /// The scalars within `node` that stand for `what`, whether or not the rest of it can be decoded.
    pub fn texts<'n>(&self, what: &str, node: &'n Node) -> Vec<&'n Text> {
        let (items, pairs) = (node.as_list().unwrap_or_default(), node.as_map().unwrap_or_default());
        match self {
            Self::Text(name) if *name == what => node.as_text().into_iter().collect(),
            Self::Any | Self::Bool | Self::Integer | Self::Text(_) | Self::Choice(_) => Vec::new(),
            Self::List(shape) => items.iter().flat_map(|item| shape.texts(what, item)).collect(),
            Self::Map(shape) => pairs.iter().flat_map(|(_, value)| shape.texts(what, value)).collect(),
            Self::OneOf(shapes) => shapes.iter().flat_map(|shape| shape.texts(what, node)).collect(),
            Self::KeyTable(table) => {
                let of_pair = |(name, value): &'n (Text, Node)| match (table.key(name), &table.rest) {
                    (Some(key), _) => (key.shape)().texts(what, value),
                    (None, Some(rest)) => match (rest.shape)() {
                        Self::Map(shape) => shape.texts(what, value),
                        _ => Vec::new(),
                    },
                    (None, None) => Vec::new(),
                };
                pairs.iter().flat_map(of_pair).collect()
            }
        }
    }
}

impl KeyTable {
    pub fn key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name == name)
    }
}

/// The diagnostic for a node that is not the `expected` kind of thing.
pub fn mismatch(node: &Node, expected: &str) -> Diagnostic {
    node.as_text().and_then(lookalike).unwrap_or_else(|| {
        let wrong = Diagnostic::new(
            Code::WrongType,
            node.span,
            format!("expected {expected}, found {}", node.describe()),
        );
        match node.as_text().and_then(|text| text.split_once(':')) {
            Some((key, rest)) if crate::is_identifier(key) && !rest.starts_with(':') => {
                wrong.help("a key needs a space after its colon")
            }
            _ => wrong,
        }
    })
}

/// Decodes one of a fixed set of words.
pub fn choice<T: Copy>(node: &Node, report: &mut Diagnostics, choices: &[(&'static str, T)]) -> Option<T> {
    let names = || choices.iter().map(|(name, _)| *name);
    let written = node.as_text().map_or("", |text| text.as_str());
    choices.iter().find(|(name, _)| *name == written).map(|(_, value)| *value).or_else(|| {
        let message = format!("expected one of {}, found {}", crate::listed(names()), node.describe());
        let span = node.as_text().map_or(node.span, Text::span);
        report.fail(Diagnostic::new(Code::InvalidValue, node.span, message).suggest_at(
            span,
            written,
            names(),
        ))
    })
}

/// Implements [`Decode`] for an enum that is written as one of a few words.
#[macro_export]
macro_rules! decode_choice {
    ($ty:ty, $choices:expr) => {
        impl $crate::decode::Decode for $ty {
            fn decode(node: &$crate::yaml::Node, report: &mut $crate::Diagnostics) -> Option<Self> {
                $crate::decode::choice(node, report, $choices)
            }

            fn shape() -> $crate::decode::Shape {
                $crate::decode::Shape::Choice($choices.iter().map(|(name, _)| *name).collect())
            }
        }
    };
}
