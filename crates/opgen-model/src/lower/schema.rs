//! Whether a schema that parses also makes sense, to torch and to C++.

use opgen_syntax::schema::{self, Alias, Schema};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::defaults;
use crate::names::{check_cpp_name, check_distinct, check_function_name, check_op_name, check_schema_name};

/// Returns `None` only if the schema does not parse. Other faults leave one that later checks can use.
pub(super) fn read(text: &Text, report: &mut Diagnostics) -> Option<Schema> {
    let schema = report.take(schema::parse(text))?;
    check(&schema, report);
    Some(schema)
}

/// Whether [`read`] reported an error in it.
pub(super) fn is_faulty(schema: &Schema) -> bool {
    let mut faults = Diagnostics::default();
    check(schema, &mut faults);
    faults.has_errors()
}

fn check(schema: &Schema, report: &mut Diagnostics) {
    check_function_name(schema.base_name(), schema.name_at.0, report);
    check_op_name(&schema.name, schema.name_at.0, report);
    schema.namespace.iter().for_each(|namespace| check_schema_name(namespace, schema.name_at.0, report));
    let mut first_default = None;
    for argument in &schema.arguments {
        let span = argument.name_at.0;
        check_cpp_name(&argument.name, span, report);
        check_words(Some(&argument.name), argument.alias.as_deref(), span, report);
        defaults::check(argument, report);
        match (&argument.default, first_default) {
            (Some((_, default)), None) => first_default = Some(default.0),
            // torch lets a list through, since old schemas left out the defaults of lists.
            (None, Some(default)) if !argument.keyword_only && argument.ty.element().is_none() => report
                .push(
                    Diagnostic::new(
                        Code::ArgumentOrder,
                        span,
                        format!("`{}` has no default, but follows an argument that has", argument.name),
                    )
                    .label(default, "the first default")
                    .help("give it a default, move it forward, or put `*` before it"),
                ),
            _ => {}
        }
    }
    check_distinct(schema.declared(), report);
    for result in &schema.returns {
        check_words(result.name.as_ref(), result.alias.as_deref(), result.place.0, report);
    }
    check_distinct(
        schema.returns.iter().filter_map(|result| Some((result.name.as_deref()?, result.place.0))),
        report,
    );
}

/// Checks the name of an argument or a result, and those of its alias sets.
fn check_words(name: Option<&String>, alias: Option<&Alias>, span: Span, report: &mut Diagnostics) {
    let sets = alias.into_iter().flat_map(|alias| alias.sets.iter().chain(&alias.sets_after));
    name.into_iter().chain(sets).for_each(|word| check_schema_name(word, span, report));
}
