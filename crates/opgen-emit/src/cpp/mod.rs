//! Everything that is spelt in C++: types, signatures, strings and expressions.

mod bounds;
mod expression;
pub(crate) mod guards;
mod names;
mod needs;
mod printer;
mod signature;
mod term;
mod tree;
mod truth;
mod types;

pub(crate) use expression::{Spelling, check, is_same, share_condition};
pub(crate) use names::Names;
pub(crate) use needs::{Need, Needs};
pub(crate) use printer::{Code, Printer};
pub(crate) use signature::Signature;
pub(crate) use term::{assignable, operator_symbol, rule, symbolic};
pub(crate) use tree::{Branch, Init, Statement, Value};
pub(crate) use truth::{expected, truth};
pub(crate) use types::Style;

use std::fmt::Write;

use opgen_model::Deprecation;
use opgen_syntax::schema::Schema;

/// The warning of a deprecated op, as a string literal.
pub(crate) fn deprecation(module: &str, schema: &Schema, deprecation: &Deprecation) -> String {
    let instead = deprecation
        .replacement
        .as_ref()
        .map(|other| format!(" Use {} instead.", other.trim()))
        .unwrap_or_default();
    string(&format!(
        "{module}.{} is deprecated, and a later release will remove it.{instead}",
        schema.base_name()
    ))
}

pub(crate) fn on_one_line(code: &str) -> String {
    code.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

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
