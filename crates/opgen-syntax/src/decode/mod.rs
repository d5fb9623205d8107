//! From YAML nodes to spec structs. A type that can be decoded also describes its [`Shape`], from
//! which come "did you mean", the JSON Schema and the key reference.

mod record;
mod values;

pub use record::Fields;
pub use values::{Attempt, Entries, Given, OneOrMany};

use crate::yaml::Node;
use crate::{Code, Diagnostic, Diagnostics, lookalike};

pub trait Decode: Sized {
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
    Record(&'static Record),
    OneOf(Vec<Shape>),
}

/// The key table of a struct that derives `Decode`.
#[derive(Debug)]
pub struct Record {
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

impl Record {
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
            Some((key, _)) if crate::is_identifier(key) => wrong.help("a key needs a space after its colon"),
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
        report.fail(Diagnostic::new(Code::InvalidValue, node.span, message).suggest(written, names()))
    })
}
