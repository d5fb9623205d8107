//! Checks the Python of `reference`. All ops' references go in one module, so a syntax error in one would stop all
//! tests.

use opgen_scan::python::{Body, body};
use opgen_syntax::schema::Schema;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, lookalike};

use crate::Reference;

/// `schema` is `None` if it could not be read.
pub(super) fn read(written: &Text, schema: Option<&Schema>, report: &mut Diagnostics) -> Option<Reference> {
    let text = written.slice(0..written.len());
    let with_results = schema.filter(|schema| schema.returns.iter().any(|result| !result.is_written()));
    match (body(&text), with_results) {
        (Ok(Body::Statements { returns: false }), Some(schema)) => {
            let message = format!("this never returns the results of `{}`", schema.name);
            report
                .fail(Diagnostic::new(Code::PythonSyntax, text.span(), message).help("end it with `return`"))
        }
        (Ok(body), _) => Some(Reference { text, is_expression: body == Body::Expression }),
        (Err(slip), _) => {
            let invalid = Diagnostic::new(Code::PythonSyntax, text.span_of(slip.range.clone()), slip.message);
            report.fail(lookalike(&text.slice(slip.range)).unwrap_or(invalid))
        }
    }
}
