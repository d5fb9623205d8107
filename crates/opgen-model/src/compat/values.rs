//! Types and defaults as `torch.ops` reads them, whatever their spelling.

use opgen_syntax::schema::{BaseType, Literal, Type};

/// Whether every value that could be passed for `old` can be passed for `new`.
pub(super) fn accepts(new: &Type, old: &Type) -> bool {
    match (new, old) {
        (Type::Optional(new), old) => accepts(new, old.required()),
        (Type::List(new_element, _), Type::List(old_element, _)) => {
            accepts(new_element, old_element) && repeats(old).is_none_or(|size| repeats(new) == Some(size))
        }
        (Type::List(element, _), Type::Base(_)) => repeats(new).is_some() && accepts(element, old),
        (Type::Base(new), Type::Base(old)) => new == old || widenings(*old).contains(new),
        _ => false,
    }
}

/// Says how often torch repeats a single number that is passed for a list. It does so for `int[2]` and not for
/// `SymInt[2]`, and never checks a list's length against the size.
fn repeats(ty: &Type) -> Option<u32> {
    match ty {
        Type::List(element, size) if matches!(**element, Type::Base(BaseType::Int | BaseType::Float)) => {
            *size
        }
        _ => None,
    }
}

fn widenings(ty: BaseType) -> &'static [BaseType] {
    use BaseType::{Bool, Complex, Float, Int, Scalar, ScalarType, SymBool, SymInt};
    match ty {
        Int => &[SymInt, Float, Scalar],
        SymInt | Float | Complex => &[Scalar],
        Bool => &[SymBool, Scalar],
        // torch passes a dtype as its number.
        ScalarType => &[Int],
        _ => &[],
    }
}

pub fn is_same_default(old: &Literal, new: &Literal, ty: &Type) -> bool {
    match (old, new) {
        (Literal::Number(old), Literal::Number(new)) => is_same_number(old, new, ty),
        (Literal::Str { value: old, .. }, Literal::Str { value: new, .. }) => old == new,
        (Literal::List(old), Literal::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same_default(old, new, ty))
        }
        (Literal::List(items), one) | (one, Literal::List(items)) => {
            matches!(ty.required(), Type::List(_, Some(size)) if *size as usize == items.len())
                && items.iter().all(|item| is_same_default(item, one, ty))
        }
        _ => old == new,
    }
}

fn is_same_number(old: &str, new: &str, ty: &Type) -> bool {
    match (old.parse::<i64>(), new.parse::<i64>()) {
        (Ok(old), Ok(new)) => old == new,
        // A Scalar keeps the kind of its number, which takes part in type promotion.
        (Ok(_), Err(_)) | (Err(_), Ok(_)) if ty.base() == BaseType::Scalar => false,
        _ => old == new || old.parse::<f64>().is_ok_and(|old| new.parse() == Ok(old)),
    }
}
