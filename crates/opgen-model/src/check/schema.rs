//! Whether a schema that parses also makes sense, to torch and to C++.

use opgen_syntax::schema::{self, Alias, Argument, BaseType, Literal, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::names::{check_cpp_name, check_op_name, check_schema_name, duplicate};
use crate::shape::Dtype;

/// `None` only if it does not parse: the other faults leave a schema that later checks can use.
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
    check_cpp_name(schema.base_name(), schema.name_at.0, report);
    check_op_name(&schema.name, schema.name_at.0, report);
    schema.namespace.iter().for_each(|namespace| check_schema_name(namespace, schema.name_at.0, report));
    let mut first_default = None;
    for (at, argument) in schema.arguments.iter().enumerate() {
        let span = argument.name_at.0;
        check_cpp_name(&argument.name, span, report);
        check_words(Some(&argument.name), argument.alias.as_ref(), span, report);
        check_default(argument, report);
        if let Some(first) = schema.arguments[..at].iter().find(|earlier| earlier.name == argument.name) {
            report.push(duplicate(&argument.name, span, first.name_at.0));
        }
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
    for (at, result) in schema.returns.iter().enumerate() {
        check_words(result.name.as_ref(), result.alias.as_ref(), result.at.0, report);
        if let Some((name, first)) =
            result.name.as_ref().zip(schema.returns[..at].iter().find(|earlier| earlier.name == result.name))
        {
            report.push(duplicate(name, result.at.0, first.at.0));
        }
    }
}

/// The name of an argument or a result, and those of its alias sets.
fn check_words(name: Option<&String>, alias: Option<&Alias>, span: Span, report: &mut Diagnostics) {
    let sets = alias.into_iter().flat_map(|alias| alias.sets.iter().chain(&alias.sets_after));
    name.into_iter().chain(sets).for_each(|word| check_schema_name(word, span, report));
}

/// How well a default suits a type, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Loose,
    Wrong,
}

fn check_default(argument: &Argument, report: &mut Diagnostics) {
    let Some((default, at)) = &argument.default else { return };
    let code = match fit(default, &argument.ty) {
        Fit::Exact => return,
        Fit::Loose => Code::LooseDefault,
        Fit::Wrong => Code::InvalidDefault,
    };
    let wrong =
        Diagnostic::new(code, at.0, format!("`{default}` is not a value of the type `{}`", argument.ty));
    report.push(match (default, argument.ty.base()) {
        (Literal::None, _) => wrong.help(format!("make the type optional: `{}?`", argument.ty)),
        (Literal::Constant(word), BaseType::Str) => {
            wrong.help(format!("a string needs quotes: `\"{word}\"`"))
        }
        (Literal::Constant(word), _) if word == "nullptr" || word == "nullopt" => wrong.help("write `None`"),
        (Literal::Constant(word), _) => {
            wrong.suggest(word, ["None", "True", "False", "Mean", "contiguous_format"])
        }
        (Literal::List(_), _) if argument.ty.is_optional() => {
            wrong.help("torch takes no list as the default of an optional; write `None`, or drop the `?`")
        }
        (Literal::List(_), _) if argument.ty.element().is_some() => wrong.help(
            "torch takes defaults only for flat lists of `int`, `float` or `bool`, with items of that type",
        ),
        (Literal::Number(_), _) if argument.ty.required().element().is_some() => {
            wrong.help(format!("write `[{default}]`, or give the list a size"))
        }
        _ => wrong,
    });
}

fn fit(default: &Literal, ty: &Type) -> Fit {
    use BaseType::*;
    let base = match (default, ty) {
        (Literal::None, Type::Optional(_)) => return Fit::Exact,
        (Literal::List(_), Type::Optional(_)) => return Fit::Wrong,
        (_, Type::Optional(inner)) => return fit(default, inner),
        (Literal::List(items), Type::List(item, _)) => {
            // torch converts a lone default to the argument's type, but not the items of a list.
            let is_exact = matches!(**item, Type::Base(Int | SymInt | Float | Complex | Bool | ScalarType))
                && items.iter().all(|each| fit(each, item) == Fit::Exact);
            return if is_exact { Fit::Exact } else { Fit::Wrong };
        }
        (Literal::Number(_), Type::List(item, Some(_))) => return fit(default, item),
        (_, Type::List(..)) => return Fit::Wrong,
        (_, Type::Base(base)) => *base,
    };
    match (default, base) {
        (Literal::Bool(_), Bool | SymBool | Scalar) | (Literal::Str { .. }, Str | Device) => Fit::Exact,
        (Literal::Number(_), Float | Scalar | Complex) => Fit::Exact,
        (Literal::Number(written), Int | SymInt | DeviceIndex | ScalarType | Layout | MemoryFormat)
            if written.parse::<i64>().is_ok() =>
        {
            Fit::Exact
        }
        (Literal::Number(written), Int | SymInt) if written.contains(['.', 'e', 'E']) => Fit::Loose,
        (Literal::Number(_), Bool) | (Literal::Bool(_), Int | SymInt | Float) | (Literal::None, Tensor) => {
            Fit::Loose
        }
        (Literal::Constant(word), Int | SymInt) if word == "Mean" => Fit::Exact,
        (Literal::Constant(word), MemoryFormat) if word == "contiguous_format" => Fit::Exact,
        (Literal::Constant(word), Layout) if word == "strided" => Fit::Exact,
        (Literal::Constant(word), ScalarType) if Dtype::of_default(word).is_some() => Fit::Exact,
        _ => Fit::Wrong,
    }
}
