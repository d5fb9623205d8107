//! The values of the keys that tell a kernel's compiler about macros and flags.

use opgen_syntax::decode::{Decode, OneOrMany, Shape};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, every, is_identifier};

use crate::Define;

/// A list of `NAME` and `NAME=VALUE`, or a mapping from names to values.
#[derive(Clone, Debug, Default)]
pub struct Defines(pub Vec<Define>);

impl Decode for Defines {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        let defines = match node.as_map() {
            Some(entries) => every(entries.iter().map(|(name, value)| match value.is_null() {
                true => report.take(define(name, name, "1")),
                false => {
                    let value = Text::decode(value, report)?;
                    report.take(define(name, name, &value))
                }
            })),
            None => every(
                OneOrMany::<Text>::decode(node, report)?
                    .0
                    .iter()
                    .map(|item| report.take(assigned(item, item))),
            ),
        };
        defines.map(Self)
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![OneOrMany::<Text>::shape(), Shape::Map(Box::new(Shape::Any))])
    }
}

fn assigned(written: &Text, text: &str) -> Result<Define, Diagnostic> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    define(written, name, value)
}

fn define(written: &Text, name: &str, value: &str) -> Result<Define, Diagnostic> {
    let invalid = |message: String| Diagnostic::new(Code::InvalidValue, written.span(), message);
    let (head, parameters) =
        name.strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or((name, ""));
    if !is_identifier(head) || !parameters.chars().all(|c| c.is_ascii_alphanumeric() || "_,. ".contains(c)) {
        return Err(invalid(format!("`{name}` is not a macro's name"))
            .help("write `NAME` or `NAME=VALUE`, with no `-D`"));
    }
    if value.contains(char::is_control) || value.contains("/*") || value.trim_end().ends_with('\\') {
        return Err(invalid(format!("the value of `{name}` does not end with its line")));
    }
    Ok(Define { name: name.to_owned(), value: value.to_owned() })
}

/// The words of a command line. Those that define macros are set apart, since opgen has to read by them.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub words: Vec<String>,
    pub defines: Vec<Define>,
}

impl Decode for Flags {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        let mut flags = Self::default();
        for item in &OneOrMany::<Text>::decode(node, report)?.0 {
            for word in item.split_whitespace() {
                // CMake and CANN's scripts pass flags through lists and shells.
                let odd = word.chars().find(|&c| !c.is_ascii_alphanumeric() && !"-_=+,./:@%".contains(c));
                match (word.strip_prefix("-D"), odd) {
                    (Some(text), _) => flags.defines.push(report.take(assigned(item, text))?),
                    (None, None) => flags.words.push(word.to_owned()),
                    (None, Some(odd)) => {
                        let message = format!("a compiler flag cannot hold {odd:?}");
                        return report.fail(Diagnostic::new(Code::InvalidValue, item.span(), message));
                    }
                }
            }
        }
        Some(flags)
    }

    fn shape() -> Shape {
        OneOrMany::<Text>::shape()
    }
}
