//! Everything that is spelt in C++: types, signatures, strings and expressions.

mod adapter_expression;
mod signature;
mod term;
mod types;

pub(crate) use adapter_expression::{concrete, printed, statement};
pub(crate) use signature::{Signature, Style};
pub use term::{rule, symbolic};

use std::fmt::Write;

/// A string literal with exactly this value.
pub(crate) fn string(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            // Two question marks can start a trigraph.
            '?' if out.ends_with('?') => out.push_str("\\?"),
            // An octal escape ends after three digits, where a hexadecimal one would run on.
            _ if c.is_control() => c.to_string().bytes().for_each(|byte| _ = write!(out, "\\{byte:03o}")),
            _ => out.push(c),
        }
    }
    out + "\""
}

/// Hands out names for locals that differ from those already in a function's scope.
pub(crate) struct Names<'a>(pub Vec<&'a str>);

impl Names<'_> {
    pub fn fresh(&self, wanted: impl Into<String>) -> String {
        let mut name = wanted.into();
        while self.0.contains(&name.as_str()) {
            name.push('_');
        }
        name
    }
}
