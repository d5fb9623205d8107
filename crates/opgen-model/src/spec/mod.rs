//! The spec files as they are written. Each field is a key, and its doc comment is that key's entry
//! in the reference and in the JSON Schema.

pub mod binding;
pub mod body;
pub mod compiler;
pub mod functions;
pub mod kernel;
pub mod operator;
pub mod settings;
pub mod side_files;

use std::ops::Deref;

use opgen_syntax::decode::{Attempt, Decode, Given, Shape, mismatch};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Fix, Text};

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
            let fix = brace_list(node).map(|list| Box::new(Fix::certain(node.span, list)));
            Diagnostic { fix, ..Diagnostic::new(Code::UnquotedExpression, node.span, message).help(help) }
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

/// Rebuilds, in quotes, the brace list that YAML took apart. Returns `None` if more stands between its items than a
/// comma and a space, such as a comment, or an item that YAML has dropped as a repeated key.
fn brace_list(node: &Node) -> Option<String> {
    let items: Vec<&Text> = match node.as_map() {
        Some(entries) => {
            entries.iter().map(|(key, value)| value.is_null().then_some(key)).collect::<Option<_>>()
        }
        None => node.as_list()?.iter().map(Node::as_text).collect(),
    }?;
    let (whole, places) = (node.span.range(), items.iter().map(|item| item.span().range()));
    let ends = [whole.start].into_iter().chain(places.clone().map(|place| place.end));
    let starts = places.map(|place| place.start).chain([whole.end]);
    let is_tight = ends.zip(starts).all(|(end, start)| (end + 1..=end + 2).contains(&start));
    let items: Vec<&str> = items.into_iter().map(Text::as_str).collect();
    is_tight.then(|| format!("'{{{}}}'", items.join(", ").replace('\'', "''")))
}

impl Deref for CppText {
    type Target = Text;

    fn deref(&self) -> &Text {
        &self.0
    }
}
