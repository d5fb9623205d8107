//! Compares the number of values that a Meta function returns with the schema's.

use opgen_syntax::{Code, Diagnostic, Diagnostics, plural};

use super::Meta;
use super::flow::Flow;
use super::value::Value;

pub(super) fn check(meta: &Meta<'_>, flow: &Flow<'_>, report: &mut Diagnostics) {
    let schema = &meta.op.schema;
    let is_one_list = matches!(&schema.returns[..], [only] if only.ty.required().element().is_some());
    let expected = schema.returns.len();
    let mut wrong = flow.returns.iter().filter_map(|(span, value)| {
        let count = match value {
            Value::List(items) if !is_one_list => items.len(),
            Value::Tensor(_) => 1,
            Value::Argument(name) if schema.argument(name)?.ty.required().element().is_none() => 1,
            // A lone result may be an undefined tensor.
            Value::None if expected > 1 => 0,
            _ => return None,
        };
        (count != expected).then_some((*span, count))
    });
    let Some((span, count)) = wrong.next() else { return };
    let message = format!(
        "the Meta function of `{}` returns {}, and the schema has {}",
        meta.name(),
        plural(count, "value"),
        plural(expected, "result")
    );
    let results = schema.returns.iter().map(|result| result.place.0).reduce(|first, last| first.to(last));
    let fault = Diagnostic::new(Code::MetaResults, span, message)
        .label(results.unwrap_or(schema.name_at.0), "declared here");
    report.push(
        wrong
            .fold(fault, |fault, (span, count)| fault.label(span, format!("and this returns {count}")))
            .about(meta.name()),
    );
}
