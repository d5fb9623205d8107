//! Compares the tensors that a Meta function returns with those that the op's `gen_opapi` allocates.

use opgen_model::shape::{Builtin, Expression, Term, TermKind};
use opgen_model::{Recipe, Role};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Meta;
use super::flow::Flow;
use super::value::{Tensor, Value};

pub(super) fn check(meta: &Meta<'_>, flow: &Flow<'_>, report: &mut Diagnostics) {
    for recipe in meta.op.variants.iter().map(|variant| &variant.recipe) {
        for (position, name) in recipe.returns.iter().enumerate() {
            let Some(output) = recipe.output(name) else { continue };
            let Role::New(new) = &output.role else { continue };
            let returned =
                flow.returns.iter().filter_map(|(_, value)| value.result(position, recipe.returns.len()));
            // An output that may be absent is rightly an empty tensor on some paths.
            let returned: Vec<&Tensor<'_>> = returned.filter(|_| new.when.is_none()).collect();
            let (size, dtype) = (meaning(&new.size, recipe), meaning(&new.dtype, recipe));
            let of_size = returned.iter().flat_map(|tensor| {
                other_sizes(&tensor.size, &size).into_iter().map(|words| (tensor.span, &new.size, words))
            });
            // A branch may be for the one dtype that it names, so every path has to disagree.
            let of_dtype: Option<Vec<_>> = returned
                .iter()
                .map(|tensor| Some((tensor.span, &new.dtype, other_dtype(&tensor.dtype, &dtype)?)))
                .collect();
            // Each is a warning of its own, so that one in the baseline hides no other.
            for (span, expression, (found, expected)) in of_size.chain(of_dtype.into_iter().flatten()) {
                let message = format!(
                    "the Meta function of `{}` gives `{name}` {found}, and the spec gives it {expected}",
                    meta.name()
                );
                let fault = Diagnostic::new(Code::MetaOutput, span, message).label(
                    expression.cpp().map_or(output.name.span(), |cpp| cpp.text.span()),
                    "what the op allocates",
                );
                report.push(fault.about(meta.name()));
            }
        }
    }
}

fn meaning<'a>(expression: &'a Expression, recipe: &'a Recipe) -> Value<'a> {
    expression.meaning().map_or(Value::Unknown, |term| value(term, recipe))
}

fn value<'a>(term: &'a Term, recipe: &'a Recipe) -> Value<'a> {
    let inner = |term| value(term, recipe);
    match &term.kind {
        TermKind::Int(number) => Value::Int(*number),
        TermKind::Dtype(dtype) => Value::Dtype(*dtype),
        TermKind::Variable(name) if !recipe.locals().contains_key(name.as_str()) => Value::Argument(name),
        TermKind::List(items) => Value::list(items.iter().map(inner).collect()),
        TermKind::Apply(builtin, operands) => match (builtin, &operands[..]) {
            (Builtin::Plain | Builtin::Value, [operand]) => inner(operand),
            (Builtin::Sizes, [tensor]) => inner(tensor).sizes(),
            (Builtin::ScalarType, [tensor]) => inner(tensor).dtype(),
            (Builtin::Size, [tensor, index]) => inner(tensor).sizes().item(&inner(index)),
            (Builtin::Item, [list, index]) => inner(list).item(&inner(index)),
            _ => Value::Unknown,
        },
        _ => Value::Unknown,
    }
}

/// Describes each place where the two surely differ. An op often requires sizes of different tensors to be equal, so a
/// size that is taken from another tensor proves nothing.
fn other_sizes(found: &Value<'_>, expected: &Value<'_>) -> Vec<(String, String)> {
    let (Value::List(found), Value::List(expected)) = (found, expected) else { return Vec::new() };
    if found.len() != expected.len() {
        return vec![(opgen_syntax::plural(found.len(), "dimension"), expected.len().to_string())];
    }
    let differing = found.iter().zip(expected).enumerate().filter_map(|(axis, pair)| {
        let (found, expected) = match pair {
            (Value::Int(found), Value::Int(expected)) if found != expected => {
                (found.to_string(), expected.to_string())
            }
            (Value::Size(tensor, found), Value::Size(same, expected))
                if tensor == same && found != expected && (*found < 0) == (*expected < 0) =>
            {
                (format!("{tensor}.size({found})"), format!("{tensor}.size({expected})"))
            }
            _ => return None,
        };
        Some((format!("`{found}` in dimension {axis}"), format!("`{expected}`")))
    });
    differing.collect()
}

fn other_dtype(found: &Value<'_>, expected: &Value<'_>) -> Option<(String, String)> {
    let describe = |dtype: &Value<'_>| match dtype {
        Value::Dtype(dtype) => Some(format!("the dtype `{}`", dtype.torch)),
        Value::DtypeOf(tensor) => Some(format!("the dtype of `{tensor}`")),
        _ => None,
    };
    describe(found).zip(describe(expected)).filter(|_| found != expected)
}
