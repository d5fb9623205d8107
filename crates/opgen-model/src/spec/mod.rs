//! The spec files as they are written. Each field is a key, and its doc comment is that key's entry
//! in the reference and in the JSON Schema.

pub mod body;
pub mod compiler;
pub mod functions;
pub mod kernel;
pub mod operator;
pub mod settings;
pub mod side_files;

use opgen_syntax::decode::{Attempt, Decode, Given, Shape, mismatch};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

/// A file's list of versions. One with a fault still tells which were meant.
pub type AllVersion = Attempt<Given<Vec<Text>>>;

/// Versions in any of their forms. They mean nothing until `all_version` is known.
#[derive(Clone, Debug)]
pub struct Versions(pub Node);

impl Decode for Versions {
    fn decode(node: &Node, _: &mut Diagnostics) -> Option<Self> {
        Some(Self(node.clone()))
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![Shape::Text("versions"), Shape::List(Box::new(Shape::Text("versions")))])
    }
}

/// The text of a C++ expression.
#[derive(Clone, Debug)]
pub struct CppText(pub Text);

impl CppText {
    /// What its [`Shape`] is called.
    pub(crate) const NAME: &str = "expression";
}

impl Decode for CppText {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        let unquoted = |help| {
            let message = format!("YAML reads this as {}, and not as an expression", node.describe());
            Diagnostic::new(Code::UnquotedExpression, node.span, message).help(help)
        };
        match (node.as_text(), node.as_list()) {
            // YAML's `True` is C++'s `true`.
            (Some(text), _) if node.as_bool().is_some() && text.len() > 3 => {
                Some(Self(Text::standing_for(&text.to_lowercase(), text.span())))
            }
            (Some(text), _) => Some(Self(text.clone())),
            _ if node.is_null() => report.fail(mismatch(node, "an expression")),
            (_, Some(_)) => report.fail(unquoted("write a brace list in quotes, as in `'{x.size(0), 8}'`")),
            (_, None) => report.fail(unquoted("put it in quotes, as in `'{x.size(0), 8}'`")),
        }
    }

    fn shape() -> Shape {
        Shape::Text(Self::NAME)
    }
}
