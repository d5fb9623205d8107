//! The value of a term for one sample call.

use std::collections::HashMap;

use opgen_syntax::limits;

use super::{AclDtype, Builtin, Operator, Term, TermKind, promotion};
use crate::SampleValue::{self, Bool, Dtype, Float, Int, List, Str, Tensor};

pub(crate) type Values<'a> = HashMap<&'a str, SampleValue>;

/// No tensor has more dimensions, so a longer list would only cost memory.
const MOST_DIMENSIONS: usize = 64;
/// A list that is joined to itself doubles, so a few lines could ask for any memory.
const MOST_ITEMS: usize = 1024;
/// A rule that calls another twice doubles the work, so a few lines could ask for any amount.
const MOST_STEPS: usize = 100_000;
/// Levels of terms, counted through the rules that they call. Each takes a frame of the stack.
const MOST_LEVELS: usize = 3 * limits::RULE_DEPTH;

/// Returns `None` if the adapter would raise, or if one of the bounds above is passed.
pub(crate) fn value(term: &Term, values: &Values<'_>) -> Option<SampleValue> {
    Evaluation { steps: 0 }.value(term, values, 0)
}

struct Evaluation {
    steps: usize,
}

impl Evaluation {
    fn value(&mut self, term: &Term, values: &Values<'_>, level: usize) -> Option<SampleValue> {
        self.steps += 1;
        if self.steps > MOST_STEPS || level > MOST_LEVELS {
            return None;
        }
        let mut value = |term: &Term| self.value(term, values, level + 1);
        let mut holds = |term: &Term| Some(value(term)? == Bool(true));
        Some(match &term.kind {
            TermKind::Bool(flag) => Bool(*flag),
            TermKind::Int(number) => Int(*number),
            TermKind::Float(number) => Float(*number),
            TermKind::Str(text) => Str(text.clone()),
            TermKind::Dtype(dtype) => Dtype(*dtype),
            TermKind::Constant(number, _) => Int(*number),
            TermKind::Variable(name) => values.get(name.as_str())?.clone(),
            TermKind::List(items) => List(self.all(items, values, level)?),
            TermKind::Binary(Operator::And, operands) => Bool(holds(&operands[0])? && holds(&operands[1])?),
            TermKind::Binary(Operator::Or, operands) => Bool(holds(&operands[0])? || holds(&operands[1])?),
            TermKind::Binary(operator, operands) => {
                binary(*operator, value(&operands[0])?, value(&operands[1])?)?
            }
            TermKind::If(parts) => {
                let branch = if holds(&parts[0])? { &parts[1] } else { &parts[2] };
                value(branch)?
            }
            TermKind::Apply(builtin, arguments) => apply(*builtin, &self.all(arguments, values, level)?)?,
            TermKind::Rule(rule, arguments) => {
                let names = rule.parameters.iter().map(|parameter| parameter.name.as_str());
                let arguments = names.zip(self.all(arguments, values, level)?).collect();
                self.value(&rule.body, &arguments, level + 1)?
            }
            TermKind::Lookup { key, table, default, .. } => {
                let key = value(key)?;
                Int(table.iter().find(|(word, _)| key == Str(word.clone())).map(|row| row.1).or(*default)?)
            }
            TermKind::Map(name, parts) => {
                let List(items) = value(&parts[0])? else { return None };
                let mut values = values.clone();
                let mapped = |item| {
                    values.insert(name, item);
                    self.value(&parts[1], &values, level + 1)
                };
                List(items.into_iter().map(mapped).collect::<Option<_>>()?)
            }
        })
    }

    fn all(&mut self, terms: &[Term], values: &Values<'_>, level: usize) -> Option<Vec<SampleValue>> {
        let mut all = Vec::with_capacity(terms.len());
        for term in terms {
            all.push(self.value(term, values, level + 1)?);
        }
        Some(all)
    }
}

fn binary(operator: Operator, left: SampleValue, right: SampleValue) -> Option<SampleValue> {
    use Operator::*;
    let order = match (&left, &right) {
        (Int(left), Int(right)) => left.partial_cmp(right),
        (Float(left), Float(right)) => left.partial_cmp(right),
        _ => None,
    };
    Some(match (operator, &left, &right) {
        (Equal, ..) => Bool(left == right),
        (NotEqual, ..) => Bool(left != right),
        (Less, ..) => Bool(order?.is_lt()),
        (LessOrEqual, ..) => Bool(order?.is_le()),
        (Greater, ..) => Bool(order?.is_gt()),
        (GreaterOrEqual, ..) => Bool(order?.is_ge()),
        (Add, Int(a), Int(b)) => Int(a.checked_add(*b)?),
        (Subtract, Int(a), Int(b)) => Int(a.checked_sub(*b)?),
        (Multiply, Int(a), Int(b)) => Int(a.checked_mul(*b)?),
        (Divide, Int(a), Int(b)) => Int(a.checked_div(*b)?),
        (Remainder, Int(a), Int(b)) => Int(a.checked_rem(*b)?),
        (Add, Float(a), Float(b)) => Float(a + b),
        (Subtract, Float(a), Float(b)) => Float(a - b),
        (Multiply, Float(a), Float(b)) => Float(a * b),
        (Divide, Float(a), Float(b)) => Float(a / b),
        _ => return None,
    })
}

/// Every builtin is named here, so that a new one cannot be left without a value.
fn apply(builtin: Builtin, arguments: &[SampleValue]) -> Option<SampleValue> {
    use Builtin::*;
    match builtin {
        Not | Negate | Abs | Min | Max | Ceil | Floor | IntToFloat | FloatToInt | ScalarToFloat | Plain
        | Defined | IsContiguous | RequiresGrad | IntToAcl | HasValue | Value | Length | Item | LastItem
        | Classify(_) | Upper | Lower => on_values(builtin, arguments),
        IntToDtype | ScalarType | IsIntegral | IsFloating | IsComplex | ElementSize | PromoteTypes
        | ResultType | ResultTypeOfList | DtypeToInt | AclOfCode | AclOfDtype | DtypeOfAcl => {
            on_dtypes(builtin, arguments)
        }
        Sizes | Size | Stride | Dim | Numel | Broadcast | Reduce | AllDims | Concat | SliceDims | DropDim
        | ReplaceDim | InsertDim | RepeatDim | DivideDim | Range | Product | Sum => {
            on_shapes(builtin, arguments)
        }
        // A sample has no machine, and nothing here models ATen.
        Ask(_) | CpuIntegers | Method(_) | Function(_) | Empty | Undefined => None,
    }
}

fn on_values(builtin: Builtin, arguments: &[SampleValue]) -> Option<SampleValue> {
    use Builtin::*;
    Some(match (builtin, arguments) {
        (Not, [Bool(flag)]) => Bool(!flag),
        (Negate, [Int(number)]) => Int(number.checked_neg()?),
        (Negate, [Float(number)]) => Float(-number),
        (Abs, [Int(number)]) => Int(number.checked_abs()?),
        (Abs, [Float(number)]) => Float(number.abs()),
        (Min, [Int(a), Int(b)]) => Int(*a.min(b)),
        (Min, [Float(a), Float(b)]) => Float(a.min(*b)),
        (Max, [Int(a), Int(b)]) => Int(*a.max(b)),
        (Max, [Float(a), Float(b)]) => Float(a.max(*b)),
        (Ceil, [Float(number)]) => Float(number.ceil()),
        (Floor, [Float(number)]) => Float(number.floor()),
        (Classify("isfinite"), [Float(number)]) => Bool(number.is_finite()),
        (Classify("isinf"), [Float(number)]) => Bool(number.is_infinite()),
        (Classify("isnan"), [Float(number)]) => Bool(number.is_nan()),
        (Upper, [Str(text)]) => Str(text.to_ascii_uppercase()),
        (Lower, [Str(text)]) => Str(text.to_ascii_lowercase()),
        (IntToFloat | ScalarToFloat, [Int(number)]) => Float(*number as f64),
        (ScalarToFloat, [Bool(flag)]) => Float(u8::from(*flag).into()),
        (FloatToInt, [Float(number)]) if number.is_finite() => Int(*number as i64),
        (HasValue | Defined, [optional]) => Bool(*optional != SampleValue::None),
        (Plain | IntToAcl | Value | ScalarToFloat, [same]) if *same != SampleValue::None => same.clone(),
        (RequiresGrad, [Tensor { placement, .. }]) => Bool(placement.requires_grad),
        (IsContiguous, _) => Bool(true),
        (Length, [List(items)]) => Int(items.len() as i64),
        (Item, [List(items), Int(index)]) => items.get(usize::try_from(*index).ok()?)?.clone(),
        (LastItem, [List(items)]) => items.last()?.clone(),
        _ => return None,
    })
}

fn on_dtypes(builtin: Builtin, arguments: &[SampleValue]) -> Option<SampleValue> {
    use Builtin::*;
    Some(match (builtin, arguments) {
        (ScalarType, [Tensor { dtype, .. }]) => Dtype(*dtype),
        (IntToDtype, [Int(code)]) => {
            Dtype(*super::Dtype::ALL.iter().find(|dtype| i64::from(dtype.code) == *code)?)
        }
        (DtypeToInt, [Dtype(dtype)]) => Int(dtype.code.into()),
        (AclOfCode, [Int(code @ AclDtype::CODE_OFFSET..)]) => Int(code - AclDtype::CODE_OFFSET),
        (AclOfCode, [Int(code)]) => acl_value(|dtype| i64::from(dtype.code) == *code)?,
        (AclOfDtype, [Dtype(given)]) => acl_value(|dtype| dtype == *given)?,
        (DtypeOfAcl, [Int(value)]) => Dtype(AclDtype::ALL.iter().find(|acl| acl.value == *value)?.storage()?),
        (IsFloating, [Dtype(dtype)]) => Bool(dtype.torch.contains("float")),
        (IsComplex, [Dtype(dtype)]) => Bool(dtype.torch.starts_with("complex")),
        (IsIntegral, [Dtype(dtype), Bool(with_bool)]) => Bool(
            dtype.torch.trim_start_matches('u').starts_with("int") || (*with_bool && dtype.torch == "bool"),
        ),
        (ElementSize, [Dtype(dtype)]) => Int(dtype.bytes.into()),
        (PromoteTypes, [Dtype(one), Dtype(other)]) => Dtype(promotion::promote(*one, *other)?),
        (ResultType, operands) => Dtype(promotion::result_type(operands)?),
        (ResultTypeOfList, [List(tensors)]) => Dtype(promotion::result_type(tensors)?),
        _ => return None,
    })
}

fn acl_value(is_it: impl Fn(super::Dtype) -> bool) -> Option<SampleValue> {
    AclDtype::ALL.iter().find(|acl| acl.dtype().is_some_and(&is_it)).map(|acl| Int(acl.value))
}

/// The sizes of a tensor, or the numbers of a list.
pub(crate) fn sizes(of: &SampleValue) -> Option<Vec<i64>> {
    match of {
        Tensor { shape, .. } => Some(shape.iter().map(|&size| size.into()).collect()),
        List(items) => {
            items.iter().map(|item| if let Int(size) = item { Some(*size) } else { None }).collect()
        }
        _ => None,
    }
}

fn on_shapes(builtin: Builtin, arguments: &[SampleValue]) -> Option<SampleValue> {
    use Builtin::*;
    let list = |sizes: Vec<i64>| Some(List(sizes.into_iter().map(Int).collect()));
    let place = |dim: i64, rank: usize| {
        usize::try_from(if dim < 0 { dim + rank as i64 } else { dim }).ok().filter(|&axis| axis < rank)
    };
    if let (RepeatDim, [Int(size), Int(count)]) = (builtin, arguments) {
        return list(vec![
            *size;
            usize::try_from(*count.max(&0)).ok().filter(|&count| count <= MOST_DIMENSIONS)?
        ]);
    }
    if let (Range, [Int(count)]) = (builtin, arguments) {
        return list((0..*count).take(MOST_ITEMS + 1).collect()).filter(|_| *count <= MOST_ITEMS as i64);
    }
    let (first, rest) = arguments.split_first()?;
    let mut shape = sizes(first)?;
    let rank = shape.len();
    match (builtin, rest) {
        (Sizes, []) => {}
        (Dim, []) => return Some(Int(rank as i64)),
        (Sum, []) => return shape.into_iter().try_fold(0, i64::checked_add).map(Int),
        (Numel | Product, []) => return shape.into_iter().try_fold(1, i64::checked_mul).map(Int),
        (Size, [Int(dim)]) => return Some(Int(shape[place(*dim, rank)?])),
        // A sample's tensors are contiguous, and torch strides over an empty dimension as over one item.
        (Stride, [Int(dim)]) => {
            let mut inner = shape[place(*dim, rank)? + 1..].iter().map(|size| *size.max(&1));
            return inner.try_fold(1, i64::checked_mul).map(Int);
        }
        (AllDims, []) => shape = (0..rank as i64).collect(),
        (DropDim, [Int(dim)]) => _ = shape.remove(place(*dim, rank)?),
        (ReplaceDim, [Int(dim), Int(size)]) => shape[place(*dim, rank)?] = *size,
        (DivideDim, [Int(dim), Int(divisor)]) => {
            let size = &mut shape[place(*dim, rank)?];
            *size = size.checked_div(*divisor).filter(|quotient| quotient * divisor == *size)?;
        }
        (InsertDim, [Int(dim), Int(size)]) => shape.insert(place(*dim, rank + 1)?, *size),
        (Concat, _) => shape.extend(rest.iter().map(sizes).collect::<Option<Vec<_>>>()?.concat()),
        (SliceDims, [Int(from), Int(to)]) => {
            let [from, to] = [*from, *to]
                .map(|end| if end < 0 { end + rank as i64 } else { end }.clamp(0, rank as i64) as usize);
            shape = shape[from..to.max(from)].to_vec();
        }
        (Broadcast, [other]) => {
            let mut other = sizes(other)?;
            for padded in [&mut shape, &mut other] {
                padded.splice(0..0, vec![1; rank.max(sizes(&rest[0])?.len()) - padded.len()]);
            }
            let wider = |(a, b): (i64, i64)| if a == 1 { Some(b) } else { (b == 1 || a == b).then_some(a) };
            shape = shape.into_iter().zip(other).map(wider).collect::<Option<_>>()?;
        }
        (Reduce, [dims, Bool(keeps)]) => {
            let dims: Vec<usize> =
                sizes(dims)?.into_iter().map(|dim| place(dim, rank.max(1))).collect::<Option<_>>()?;
            let size = |(axis, size): (usize, i64)| {
                if dims.is_empty() || dims.contains(&axis) { keeps.then_some(1) } else { Some(size) }
            };
            shape = shape.into_iter().enumerate().filter_map(size).collect();
        }
        _ => return None,
    }
    (shape.len() <= MOST_ITEMS.max(rank)).then(|| list(shape))?
}
