//! Names that torch or C++ has to accept, and keys that name tensor arguments.

use foldhash::HashMap;
use opgen_syntax::schema::{Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, is_identifier, keywords, listed, lookalike};

use crate::reserved;

/// Checks any name that stands in a schema. torch would refuse it only once the library is loaded.
pub(crate) fn check_schema_name(name: &str, span: Span, report: &mut Diagnostics) {
    if keywords::is_schema(name) {
        report
            .push(unusable(span, format!("`{name}` is a keyword in torch's schemas, and cannot be a name")));
    }
}

/// Checks an op's name, with its overload if it has one.
pub(crate) fn check_op_name(name: &str, span: Span, report: &mut Diagnostics) {
    name.split('.').for_each(|part| check_schema_name(part, span, report));
    // `torch.ops.NAMESPACE.OP.OVERLOAD` finds an attribute of these names in place of the op.
    let (base, overload) = name.split_once('.').unwrap_or((name, ""));
    if matches!(base, "name" | "_dir") {
        report.push(Diagnostic::new(Code::InvalidName, span, format!("torch reserves the op name `{base}`")));
    }
    if matches!(overload, "default" | "op" | "overloads" | "_op" | "_dir" | "_schemas")
        || overload.starts_with("__")
    {
        let message = format!("torch reserves the overload name `{overload}`");
        report.push(Diagnostic::new(Code::InvalidName, span, message));
    }
}

/// Checks the name of a function that opgen declares.
pub(crate) fn check_function_name(name: &str, span: Span, report: &mut Diagnostics) {
    check_cpp_name(name, span, report);
    if reserved::FUNCTION_MACROS.has(name) {
        report.push(taken_by_macro(name, span));
    } else if name == "npu_preparation" {
        report.push(unusable(span, format!("every adapter needs `{name}`, which this would hide")));
    }
}

pub(crate) fn unusable(span: Span, message: String) -> Diagnostic {
    Diagnostic::new(Code::InvalidName, span, message).help("choose another name")
}

fn taken_by_macro(name: &str, span: Span) -> Diagnostic {
    unusable(
        span,
        format!("`{name}` is reserved by the C++ compiler, or a macro of a header that torch needs"),
    )
}

pub(crate) fn check_cpp_name(name: &str, span: Span, report: &mut Diagnostics) {
    if !is_identifier(name) {
        let invalid = Diagnostic::new(Code::InvalidName, span, format!("`{name}` is not a C++ identifier"));
        report.push(lookalike(&Text::standing_for(name, span)).unwrap_or(invalid));
    } else if matches!(name, "None" | "True" | "False") {
        report.push(unusable(span, format!("`{name}` is a value, and cannot be a name")));
    } else if keywords::is_cpp(name) {
        report.push(unusable(span, format!("`{name}` is reserved in C++")));
    } else if reserved::is_macro(name) {
        report.push(taken_by_macro(name, span));
    }
}

pub(crate) fn duplicate(name: &str, span: Span, first: Span) -> Diagnostic {
    Diagnostic::new(Code::DuplicateName, span, format!("`{name}` is declared twice"))
        .label(first, "first declared here")
}

/// Warns of a key that does nothing, if it has a `value`.
pub(crate) fn no_effect(key: &str, value: Option<&Text>, why: &str) -> Option<Diagnostic> {
    Some(Diagnostic::new(Code::NoEffect, value?.span(), format!("`{key}` has no effect {why}")))
}

/// Reports each name that repeats an earlier one.
pub fn check_distinct<'a>(names: impl IntoIterator<Item = (&'a str, Span)>, report: &mut Diagnostics) {
    let mut seen = HashMap::default();
    for (name, span) in names {
        match seen.get(name) {
            Some(&first) => report.push(duplicate(name, span, first)),
            None => _ = seen.insert(name, span),
        }
    }
}

/// Reports each key that is not an argument of the op, and returns whether all are.
pub(crate) fn check_argument_keys<T>(keys: &[(Text, T)], schema: &Schema, report: &mut Diagnostics) -> bool {
    let unknown = keys.iter().filter(|(name, _)| schema.argument(name).is_none());
    report.extend(unknown.clone().map(|(name, _)| {
        let message = format!("`{name}` is not an argument of `{}`", schema.name);
        Diagnostic::new(Code::UnknownArgument, name.span(), message).suggest_declared(name, schema.declared())
    }));
    unknown.count() == 0
}

/// The index of the argument `name`, whose type has to be one that `fits`.
pub(crate) fn tensor_argument(
    schema: &Schema,
    name: &Text,
    fits: fn(&Type) -> bool,
    report: &mut Diagnostics,
) -> Option<usize> {
    let wrong = |message: String| Diagnostic::new(Code::UnknownArgument, name.span(), message);
    match schema.arguments.iter().enumerate().find(|(_, argument)| argument.name == **name) {
        Some((index, argument)) if fits(&argument.ty) => Some(index),
        Some((_, argument)) => report.fail(
            wrong(format!("expected a `Tensor`, but `{name}` has the type `{}`", argument.ty))
                .label(argument.name_at.0, "declared here"),
        ),
        None => {
            let fitting =
                schema.arguments.iter().filter(|argument| fits(&argument.ty)).map(|argument| &argument.name);
            let unknown = wrong(format!("`{name}` is not an argument of `{}`", schema.name))
                .help(format!("its tensors are {}", listed(fitting)));
            report.fail(lookalike(name).unwrap_or_else(|| unknown.suggest_declared(name, schema.declared())))
        }
    }
}

pub(crate) fn is_tensor(ty: &Type) -> bool {
    *ty == Type::TENSOR
}
