//! Compares a docstring's signature with the overload that is most like it.

use opgen_syntax::schema::{Argument, Schema};
use opgen_syntax::{Code, Diagnostic, Span, listed, plural};

use super::signature::{Parameter, Signature, signatures};
use crate::defaults;
use crate::ops::Ops;

type Place<'a> = &'a dyn Fn(&str) -> Span;

pub(super) fn check(ops: &Ops<'_>, function: &str, docstring: &str, place: Place<'_>) -> Vec<Diagnostic> {
    let overloads: Vec<_> =
        ops.custom(function).into_iter().filter(|op| !ops.watched(op.versions).is_empty()).collect();
    let Some(first) = overloads.first() else { return Vec::new() };
    let found = signatures(docstring, |name| !ops.custom(name).is_empty());
    let faults = match (found.iter().find(|signature| signature.name == function), found.first()) {
        (Some(own), _) => overloads
            .iter()
            .map(|op| differences(own, &op.schema, place))
            .min_by_key(Vec::len)
            .unwrap_or_default(),
        (None, Some(other)) if other.results.is_some() => {
            let message = format!("the docstring of `{function}` has the signature of `{}`", other.name);
            vec![
                Diagnostic::new(Code::DocstringSignature, place(other.name), message)
                    .help(format!("the schema is `{}`", first.schema)),
            ]
        }
        _ => Vec::new(),
    };
    let versions = overloads.iter().map(|op| op.versions).collect();
    faults.into_iter().map(|fault| fault.during(versions)).collect()
}

fn differences(signature: &Signature<'_>, schema: &Schema, place: Place<'_>) -> Vec<Diagnostic> {
    let function = schema.base_name();
    let fault = |slice: &str, what: String| {
        Diagnostic::new(
            Code::DocstringSignature,
            place(slice),
            format!("the docstring of `{function}` {what}"),
        )
    };
    let pairs: Vec<_> = signature
        .parameters
        .iter()
        .enumerate()
        .map(|(position, parameter)| (parameter, meant(signature, position, schema)))
        .collect();
    let mut faults = Vec::new();

    let unknown: Vec<&str> = pairs
        .iter()
        .filter(|(parameter, argument)| argument.is_none() && parameter.name != "out")
        .map(|(parameter, _)| parameter.name)
        .collect();
    if let Some(first) = unknown.first() {
        let absent = fault(first, format!("has {}, which the schema does not", listed(&unknown)));
        faults.push(absent.label(schema.name_at.0, "the schema").suggest_declared(first, schema.declared()));
    }
    let is_shown =
        |argument: &Argument| argument.is_out() || pairs.iter().any(|(_, meant)| *meant == Some(argument));
    let omitted: Vec<_> = schema.arguments.iter().filter(|argument| !is_shown(argument)).collect();
    // A misspelt name is both unknown and omitted, and is one fault.
    if let Some(first) = omitted.first().filter(|_| !signature.is_open && omitted.len() != unknown.len()) {
        let names = listed(omitted.iter().map(|argument| &argument.name));
        faults.push(
            fault(signature.name, format!("leaves out {names}")).label(first.name_at.0, "declared here"),
        );
    }
    for (&Parameter { name, default }, argument) in
        pairs.iter().filter_map(|&(parameter, argument)| Some((parameter, argument?)))
    {
        faults.extend(match (default, &argument.default) {
            (Some(shown), Some((default, declared))) if defaults::differs(shown, argument) => Some(
                fault(shown, format!("gives `{name}` the default `{shown}`, and the schema `{default}`"))
                    .label(declared.0, "the schema's default"),
            ),
            (Some(shown), None) if !argument.is_out() => Some(
                fault(shown, format!("gives `{name}` a default, and the schema requires it"))
                    .label(argument.name_at.0, "no default here"),
            ),
            _ => None,
        });
    }
    let has_list = schema.returns.iter().any(|result| result.ty.element().is_some());
    if let Some((text, count)) =
        signature.results.filter(|&(_, count)| count != schema.returns.len() && !has_list)
    {
        let what = format!("shows {}, and the schema has {}", plural(count, "result"), schema.returns.len());
        faults.push(fault(text, what).label(
            schema.returns.first().map_or(schema.name_at.0, |result| result.place.0),
            "declared here",
        ));
    }
    faults
}

/// The argument that a parameter stands for. One that is passed by position may go by another name.
fn meant<'a>(signature: &Signature<'_>, position: usize, schema: &'a Schema) -> Option<&'a Argument> {
    let is_free = |argument: &&Argument| {
        !argument.keyword_only && signature.parameters.iter().all(|other| other.name != argument.name)
    };
    schema.argument(signature.parameters[position].name).or(schema.arguments.get(position).filter(is_free))
}
