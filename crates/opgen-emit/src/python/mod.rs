//! Everything that is spelt in Python: names, strings, signatures and expressions.

pub(crate) mod converter;
mod dtypes;
pub(crate) mod helpers;
pub(crate) mod meta;
mod signature;
mod term;
mod truth;

pub(crate) use signature::{Parameters, annotation, forwarding, plain_signature, quoted_annotation, results};
pub use signature::{keyword, plain_default, plain_results};
pub(crate) use term::Printer;

use std::fmt::Write;

use opgen_syntax::keywords;
use opgen_syntax::schema::Schema;

/// The global names that generated functions use besides their helpers.
const GLOBALS: &[&str] = &["abs", "float", "kwargs", "len", "list", "range", "torch"];

/// The variable for a name from a spec. No two names share one, and none hides a helper, whose names
/// start with `_` and do not end with it.
pub(crate) fn variable(name: &str) -> String {
    let stem = name.trim_end_matches('_');
    let is_taken = name.starts_with('_') || keywords::is_python(stem) || GLOBALS.contains(&stem);
    if is_taken { format!("{name}_") } else { name.to_owned() }
}

/// An argument's own name, unless Python reserves it.
pub(crate) fn parameter(name: &str, schema: &Schema) -> String {
    let mut parameter = name.to_owned();
    while keywords::is_python(&parameter) || (parameter != name && schema.argument(&parameter).is_some()) {
        parameter.push('_');
    }
    parameter
}

/// The name of an op's function. It cannot clash with the module's own names, which start with `_opgen`.
pub(crate) fn function(name: &str) -> String {
    if keywords::is_python(name) { format!("{name}_") } else { name.to_owned() }
}

/// Makes a string literal with exactly this value.
pub(crate) fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text, |c, _| c == '"' || c == '\n'))
}

/// Escapes a text to go between triple quotes, with a line break after it.
pub(crate) fn long_string_body(text: &str) -> String {
    escaped(text, |c, out| c == '"' && out.ends_with("\"\""))
}

fn escaped(text: &str, needs_escape: impl Fn(char, &str) -> bool) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' if needs_escape(c, &out) => out.push_str("\\n"),
            _ if c == '\\' || needs_escape(c, &out) => out.extend(['\\', c]),
            _ if c.is_control() && c != '\n' => _ = write!(out, "\\x{:02x}", c as u32),
            _ => out.push(c),
        }
    }
    out
}
