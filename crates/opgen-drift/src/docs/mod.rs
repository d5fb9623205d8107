//! Hand-written docstrings: those of no op, those that an exposed op lacks, and their signature lines.

mod compare;
mod signature;

use std::collections::HashSet;

use opgen_scan::python::docstring_mentions;
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources};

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
            report.extend(compare::check(ops, name, text, &place).into_iter().map(|fault| fault.about(name)));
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
