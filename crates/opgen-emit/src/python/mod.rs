//! Everything that is spelt in Python: names, strings, signatures and expressions.

mod signature;
mod term;

pub(crate) use signature::{Parameters, annotation, plain_signature, quoted_annotation};
pub(crate) use term::{expression, operand, rule};

use std::fmt::Write;

/// Keywords, and the globals that generated functions use.
const RESERVED: &[&str] = &[
    "False", "None", "True", "abs", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "float", "for", "from", "global", "if", "import",
    "in", "is", "kwargs", "lambda", "len", "list", "nonlocal", "not", "or", "pass", "raise", "range",
    "return", "torch", "try", "while", "with", "yield",
];

/// The variable for a name from a spec. No two names share one, and none hides a helper, whose names
/// start with `_` and do not end with it.
pub(crate) fn variable(name: &str) -> String {
    let is_taken = name.starts_with('_') || RESERVED.contains(&name.trim_end_matches('_'));
    if is_taken { format!("{name}_") } else { name.to_owned() }
}

/// A string literal with exactly this value.
pub(crate) fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text, |c, _| c == '"' || c == '\n'))
}

/// What goes between triple quotes, before a line break.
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
