//! Compares a signature that a person wrote with an op's schema.

use opgen_emit::plain_results;
use opgen_syntax::schema::{Argument, Schema};
use opgen_syntax::{Span, listed, plural};

use super::signature::{Parameter, Signature};
use crate::defaults;

pub(super) struct Difference<'a> {
    /// A slice of the signature.
    pub at: &'a str,
    /// It reads on from "the docstring of `f`".
    pub what: String,
    pub label: (Span, &'static str),
    /// Whether `at` is a name that the schema lacks.
    pub is_unknown: bool,
}

/// Each parameter, with the argument that it stands for.
pub(super) type Pairs<'s, 'a> = Vec<(&'s Parameter<'a>, Option<&'s Argument>)>;

impl<'a> Difference<'a> {
    pub fn new(at: &'a str, what: String, label: (Span, &'static str)) -> Self {
        Self { at, what, label, is_unknown: false }
    }
}

/// A parameter that is passed by position may go by another name.
pub(super) fn pairs<'s, 'a>(signature: &'s Signature<'a>, schema: &'s Schema) -> Pairs<'s, 'a> {
    let is_free = |argument: &&Argument| {
        !argument.keyword_only && signature.parameters.iter().all(|other| other.name != argument.name)
    };
    let pair = |(position, parameter): (usize, &'s Parameter<'a>)| {
        (parameter, schema.argument(parameter.name).or(schema.arguments.get(position).filter(is_free)))
    };
    signature.parameters.iter().enumerate().map(pair).collect()
}

/// How the parameters, defaults and results differ.
pub(super) fn differences<'a>(signature: &Signature<'a>, schema: &Schema) -> Vec<Difference<'a>> {
    let (pairs, mut found) = (pairs(signature, schema), Vec::new());
    let unknown: Vec<&str> = pairs
        .iter()
        .filter(|(parameter, argument)| argument.is_none() && parameter.name != "out")
        .map(|(parameter, _)| parameter.name)
        .collect();
    if let Some(first) = unknown.first() {
        let what = format!("has {}, which the schema does not", listed(&unknown));
        found.push(Difference {
            is_unknown: true,
            ..Difference::new(first, what, (schema.name_at.0, "the schema"))
        });
    }
    let is_shown =
        |argument: &Argument| argument.is_out() || pairs.iter().any(|(_, meant)| *meant == Some(argument));
    let omitted: Vec<_> = schema.arguments.iter().filter(|argument| !is_shown(argument)).collect();
    // A misspelt name is both unknown and omitted, and is one fault.
    if let Some(first) = omitted.first().filter(|_| !signature.is_open && omitted.len() != unknown.len()) {
        let names = listed(omitted.iter().map(|argument| &argument.name));
        found.push(Difference::new(
            signature.name,
            format!("leaves out {names}"),
            (first.name_at.0, "declared here"),
        ));
    }
    found.extend(pairs.iter().filter_map(|&(parameter, argument)| default_difference(parameter, argument?)));
    found.extend(results_difference(signature, schema));
    found
}

pub(super) fn default_difference<'a>(
    parameter: &Parameter<'a>,
    argument: &Argument,
) -> Option<Difference<'a>> {
    let (name, shown) = (parameter.name, parameter.default?);
    let (what, label) = match &argument.default {
        Some((default, declared)) if defaults::differs(shown, argument) => (
            format!("the default `{shown}`, and the schema `{default}`"),
            (declared.0, "the schema's default"),
        ),
        None if !argument.is_out() => {
            ("a default, and the schema requires it".to_owned(), (argument.name_at.0, "no default here"))
        }
        _ => return None,
    };
    Some(Difference::new(shown, format!("gives `{name}` {what}"), label))
}

pub(super) fn results_difference<'a>(signature: &Signature<'a>, schema: &Schema) -> Option<Difference<'a>> {
    let results = signature.results.as_ref().filter(|results| !results.fit(schema))?;
    let (text, count) = (results.text, schema.returns.len());
    let what = if results.len() == count {
        format!("shows the result `{text}`, and the schema `{}`", plain_results(schema))
    } else {
        format!("shows {}, and the schema has {count}", plural(results.len(), "result"))
    };
    let place = schema.returns.first().map_or(schema.name_at.0, |result| result.place.0);
    Some(Difference::new(text, what, (place, "declared here")))
}
