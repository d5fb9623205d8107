//! Checks that a default is a value of its argument's type. torch would say so only once the library is loaded.

use opgen_syntax::schema::{Argument, BaseType, Literal, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::shape::Dtype;

/// The devices that a default can name on an Ascend machine.
const DEVICES: [&str; 5] = ["cpu", "npu", "meta", "cuda", "privateuseone"];

/// How well a default suits a type, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Loose,
    Wrong,
}

pub(super) fn check(argument: &Argument, report: &mut Diagnostics) {
    let Some((default, place)) = &argument.default else { return };
    // torch repeats a number only for a required list of numbers, and otherwise passes it on as it is.
    let stays_single = matches!(default, Literal::Number(_))
        && argument.ty.required().element().is_some()
        && (argument.ty.is_optional() || argument.ty.base() == BaseType::ScalarType);
    let code = match fit(default, &argument.ty) {
        Fit::Exact if !stays_single => return,
        Fit::Exact | Fit::Loose => Code::LooseDefault,
        Fit::Wrong => Code::InvalidDefault,
    };
    let wrong =
        Diagnostic::new(code, place.0, format!("`{default}` is not a value of the type `{}`", argument.ty));
    report.push(match (default, argument.ty.base()) {
        (_, BaseType::Complex | BaseType::SymBool) => wrong.help("torch takes no such default for this type"),
        (Literal::Str { .. }, BaseType::Str) if argument.ty.required().element().is_none() => {
            wrong.help("torch does not read the escape `\\r`")
        }
        (Literal::Str { .. }, BaseType::Device) => {
            wrong.help("name a device, as in `\"cpu\"` or `\"npu:0\"`")
        }
        (Literal::None, _) => wrong.help(format!("make the type optional: `{}?`", argument.ty)),
        _ if code == Code::LooseDefault => {
            wrong.help("a call of `torch.ops` that leaves the argument out can fail")
        }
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
        (Literal::Number(_), _) if matches!(argument.ty.required(), Type::List(_, None)) => {
            wrong.help(format!("write `[{default}]`, or give the list a size"))
        }
        (Literal::Number(_), BaseType::Float | BaseType::Scalar) => wrong.help("it is out of range"),
        _ => wrong,
    });
}

fn fit(default: &Literal, ty: &Type) -> Fit {
    use BaseType::*;
    let base = match (default, ty) {
        (Literal::None, Type::Optional(_)) => return Fit::Exact,
        (Literal::List(_), Type::Optional(_)) => return Fit::Wrong,
        (_, Type::Optional(inner)) => return fit(default, inner),
        (Literal::List(items), Type::List(item, Some(size)))
            if **item == Type::Base(Bool) && items.len() > *size as usize =>
        {
            return Fit::Wrong;
        }
        (Literal::List(items), Type::List(item, _)) => {
            // torch converts a lone default to the argument's type, but not the items of a list.
            let is_exact = matches!(**item, Type::Base(Int | SymInt | Float | Bool | ScalarType))
                && items.iter().all(|element| fit(element, item) == Fit::Exact);
            return if is_exact { Fit::Exact } else { Fit::Wrong };
        }
        (Literal::Number(_), Type::List(item, Some(_))) => {
            let is_exact = matches!(**item, Type::Base(Int | SymInt | Float | ScalarType))
                && fit(default, item) == Fit::Exact;
            return if is_exact { Fit::Exact } else { Fit::Wrong };
        }
        (_, Type::List(..)) => return Fit::Wrong,
        (_, Type::Base(base)) => *base,
    };
    match (default, base) {
        (Literal::Bool(_), Bool | Scalar) => Fit::Exact,
        (Literal::Str { written, .. }, Str) if !written.replace("\\\\", "").contains("\\r") => Fit::Exact,
        (Literal::Str { value, .. }, Device) if is_device(value) => Fit::Exact,
        (Literal::Number(written), _) if !is_in_range(written, base) => Fit::Wrong,
        (Literal::Number(_), Float | Scalar) => Fit::Exact,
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

fn is_device(name: &str) -> bool {
    let (kind, index) = name.split_once(':').unwrap_or((name, "0"));
    DEVICES.contains(&kind)
        && index.parse::<i8>().is_ok_and(|number| number >= 0 && number.to_string() == index)
}

/// torch reads a number with `stoll` or `stod`, which throw on one that does not fit.
fn is_in_range(written: &str, base: BaseType) -> bool {
    if written.contains(['.', 'e', 'E']) || base == BaseType::Float {
        let is_zero =
            written.split(['e', 'E']).take(1).all(|digits| digits.trim_matches(['-', '0', '.']).is_empty());
        return is_zero || written.parse().is_ok_and(f64::is_normal);
    }
    let values = match base {
        BaseType::DeviceIndex => -1..=i8::MAX.into(),
        // These ranges are the values of torch's enums.
        BaseType::ScalarType => 0..=45,
        BaseType::Layout => 0..=7,
        BaseType::MemoryFormat => 0..=3,
        _ => i64::MIN..=i64::MAX,
    };
    written.parse().is_ok_and(|value| values.contains(&value))
}
