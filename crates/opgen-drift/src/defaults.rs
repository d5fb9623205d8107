//! Compares a default that Python code or a docstring gives with the schema's.

use opgen_model::compat::is_same_default;
use opgen_model::shape::Dtype;
use opgen_syntax::schema::{Argument, BaseType, Literal};

/// Whether `written` is a literal, and not the argument's default however either is spelt.
pub fn differs(written: &str, argument: &Argument) -> bool {
    let (Some(found), Some((declared, _))) = (literal(written), &argument.default) else { return false };
    let declared = plain(declared, argument);
    // Constants such as `Mean` reach Python as numbers that only torch knows.
    let is_opaque =
        matches!(declared, Literal::Constant(_)) || written.starts_with("torch.") && is_npu_dtype(&declared);
    !is_opaque && !is_same_default(&declared, &plain(&found, argument), &argument.ty)
}

/// torch_npu numbers its own dtypes from 256, and some of them stand for torch's.
fn is_npu_dtype(default: &Literal) -> bool {
    matches!(default, Literal::Number(number) if number.parse::<u32>().is_ok_and(|code| code >= 256))
}

/// Python takes `True`, `1` and `1.0` to be equal.
fn plain(literal: &Literal, argument: &Argument) -> Literal {
    match literal {
        Literal::Bool(value) => Literal::Number(u8::from(*value).to_string()),
        Literal::Constant(name) if argument.ty.base() == BaseType::ScalarType => {
            Dtype::of_default(name).map_or(literal.clone(), |dtype| Literal::Number(dtype.code.to_string()))
        }
        Literal::Number(number) if argument.ty.base() == BaseType::Scalar => {
            Literal::Number(number.parse::<f64>().map_or_else(|_| number.clone(), |value| value.to_string()))
        }
        other => other.clone(),
    }
}

fn literal(text: &str) -> Option<Literal> {
    let text = text.trim();
    match between(text, '[', ']')
        .or_else(|| between(text, '(', ')').filter(|items| items.contains(',') || items.is_empty()))
    {
        Some(items) => items
            .split(',')
            .filter(|item| !item.trim().is_empty())
            .map(single)
            .collect::<Option<_>>()
            .map(Literal::List),
        None => single(text),
    }
}

fn single(text: &str) -> Option<Literal> {
    let text = text.trim();
    if let Some(value) = between(text, '"', '"').or_else(|| between(text, '\'', '\'')) {
        let is_plain = !value.contains(['\\', '"', '\'']);
        return is_plain.then(|| Literal::Str { written: text.to_owned(), value: value.to_owned() });
    }
    Some(match text {
        "None" => Literal::None,
        "True" | "true" => Literal::Bool(true),
        "False" | "false" => Literal::Bool(false),
        _ if text.parse::<f64>().is_ok_and(f64::is_finite) => Literal::Number(text.to_owned()),
        _ if text.contains("**") => Literal::Number(power(text)?.to_string()),
        _ => Literal::Number(Dtype::from_torch(text.strip_prefix("torch.")?)?.code.to_string()),
    })
}

/// A limit such as `2**63-1`.
fn power(text: &str) -> Option<i128> {
    let (base, rest) = text.split_once("**")?;
    let (exponent, less) = rest.split_once('-').unwrap_or((rest, "0"));
    let (base, less): (u64, u64) = (base.trim().parse().ok()?, less.trim().parse().ok()?);
    Some(i128::from(base).checked_pow(exponent.trim().parse().ok()?)? - i128::from(less))
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}
