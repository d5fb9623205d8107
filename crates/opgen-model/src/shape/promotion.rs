//! torch's rules for the dtype in which two others meet.

use super::Dtype;
use crate::SampleValue;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Category {
    Bool,
    Integer,
    Real,
    Complex,
}

/// Returns `None` for the quantized and the 8-bit floating dtypes, which torch does not promote.
fn category(dtype: Dtype) -> Option<Category> {
    match dtype.torch {
        "bool" => Some(Category::Bool),
        "uint8" | "int8" | "int16" | "int32" | "int64" => Some(Category::Integer),
        "float16" | "bfloat16" | "float32" | "float64" => Some(Category::Real),
        "complex32" | "complex64" | "complex128" => Some(Category::Complex),
        _ => None,
    }
}

/// Does what `torch.promote_types` does.
pub(super) fn promote(one: Dtype, other: Dtype) -> Option<Dtype> {
    if one == other {
        return Some(one);
    }
    let mut pair = [(category(one)?, one.bytes, one), (category(other)?, other.bytes, other)];
    pair.sort_by_key(|&(category, bytes, _)| (category, bytes));
    match pair {
        [(Category::Real, _, real), (Category::Complex, _, complex)] => promote(complex_of(real)?, complex),
        // These have one width, and neither can hold all values of the other.
        [(Category::Integer, 1, _), (Category::Integer, 1, _)] => Dtype::from_torch("int16"),
        [(Category::Real, 2, _), (Category::Real, 2, _)] => Dtype::from_torch("float32"),
        [_, (.., wider)] => Some(wider),
    }
}

fn complex_of(real: Dtype) -> Option<Dtype> {
    Dtype::from_torch(match real.torch {
        "float16" => "complex32",
        "float64" => "complex128",
        _ => "complex64",
    })
}

/// Does what `torch.result_type` does. Numbers yield to tensors, and tensors with no dimensions to the others, unless
/// they are of a higher category.
pub(super) fn result_type(operands: &[SampleValue]) -> Option<Dtype> {
    let mut by_weight: [Option<Dtype>; 3] = [None; 3];
    for operand in operands {
        let (weight, dtype) = match operand {
            SampleValue::Tensor { dtype, shape, .. } => (if shape.is_empty() { 1 } else { 2 }, *dtype),
            SampleValue::Bool(_) => (0, Dtype::from_torch("bool")?),
            SampleValue::Int(_) => (0, Dtype::from_torch("int64")?),
            SampleValue::Float(_) => (0, Dtype::from_torch("float32")?),
            _ => return None,
        };
        by_weight[weight] = Some(promote(by_weight[weight].unwrap_or(dtype), dtype)?);
    }
    let mut dtypes = by_weight.into_iter().flatten();
    let lightest = dtypes.next()?;
    dtypes.try_fold(lightest, |light, heavy| {
        match (category(light), category(heavy).unwrap_or(Category::Real)) {
            (Some(Category::Complex), Category::Real) => complex_of(heavy),
            (Some(higher), lower) if higher > lower => Some(light),
            (None, Category::Bool | Category::Integer) => None,
            _ => Some(heavy),
        }
    })
}
