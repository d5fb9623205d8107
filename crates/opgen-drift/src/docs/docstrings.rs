//! Hand-written docstrings: those of no op, those that an exposed op lacks, and their signature lines.

use std::collections::HashSet;

use opgen_scan::python::docstring_mentions;
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, Span};

use super::compare::{Difference, differences};
use super::signature::signatures;
use crate::ops::Ops;
use crate::span_of;

/// The module that an adopted fork's docstrings end by importing.
const GENERATED: &str = "_generated_docs";

pub fn check(ops: &Ops<'_>, file: FileId, sources: &Sources, report: &mut Diagnostics) {
    let source = sources.text(file);
    let place = |slice: &str| span_of(sources, file, slice);
    let mut documented = HashSet::new();
    // The docstrings are read from the end, since a later one replaces an earlier one.
    for (mention, text) in docstring_mentions(source).into_iter().rev() {
        let name = &mention.name;
        if !documented.insert(name.clone()) {
            let message = format!("this docstring of `{name}` is replaced by a later one");
            report.push(Diagnostic::new(Code::StaleDocstring, place(mention.written), message).about(name));
        } else if ops.lacks(name) {
            let message = format!("this docstring is for `{name}`, which is not an op");
            let stale = Diagnostic::new(Code::StaleDocstring, place(mention.written), message);
            report.push(stale.suggest(name, ops.functions()).about(name));
        } else if let Some(text) = text {
            report.extend(compare(ops, name, text, place).into_iter().map(|fault| fault.about(name)));
        }
    }
    if source.contains(GENERATED) {
        return;
    }
    for function in ops.functions().filter(|function| !documented.contains(*function)) {
        let overloads = ops.custom(function);
        let exposed = overloads.iter().find(|op| op.exposed.meets(ops.watched(op.versions)));
        if let Some(op) = exposed.filter(|_| overloads.iter().all(|op| op.doc.is_none())) {
            let message = format!("`{function}` is exposed, and has no docstring");
            let help = "give its entry a `doc`, or write one in `codegen/templates/_op_plugin_docs.py`";
            report.push(
                Diagnostic::new(Code::MissingDocstring, op.schema.name_at.0, message)
                    .help(help)
                    .during(overloads.iter().map(|op| op.exposed & op.versions).collect())
                    .about(&op.schema.name),
            );
        }
    }
}

/// Compares a docstring's signature with the overload that is most like it.
fn compare(ops: &Ops<'_>, function: &str, docstring: &str, place: impl Fn(&str) -> Span) -> Vec<Diagnostic> {
    let overloads = ops.watched_custom(function);
    let Some(first) = overloads.first() else { return Vec::new() };
    let fault = |at, what| {
        Diagnostic::new(Code::DocstringSignature, place(at), format!("the docstring of `{function}` {what}"))
    };
    let found = signatures(docstring, |name| !ops.custom(name).is_empty());
    let faults = match (found.iter().find(|signature| signature.name == function), found.first()) {
        (Some(own), _) => {
            let all = overloads.iter().map(|op| (differences(own, &op.schema), &op.schema));
            let (fewest, schema) =
                all.min_by_key(|(found, _)| found.len()).unwrap_or((Vec::new(), &first.schema));
            let report = |Difference { at, what, label, is_unknown }| {
                let fault = fault(at, what).label(label.0, label.1);
                if is_unknown { fault.suggest_declared(at, schema.declared()) } else { fault }
            };
            fewest.into_iter().map(report).collect()
        }
        (None, Some(other)) if other.results.is_some() => {
            let fault = fault(other.name, format!("has the signature of `{}`", other.name));
            vec![fault.help(format!("the schema is `{}`", first.schema))]
        }
        _ => Vec::new(),
    };
    let versions = overloads.iter().map(|op| op.versions).collect();
    faults.into_iter().map(|fault| fault.during(versions)).collect()
}
