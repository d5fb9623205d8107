//! The values of C++ literals. Each function gives `None` for one that only a compiler can work out.

use opgen_scan::kernel::Argument;
use opgen_syntax::schema::BaseType;

use crate::SampleValue;
use crate::cann::Support;
use crate::shape::AclDtype;

const NAMED: [(&str, i64); 6] = [
    ("false", 0),
    ("true", 1),
    ("INT32_MIN", i32::MIN as i64),
    ("INT32_MAX", i32::MAX as i64),
    ("INT64_MIN", i64::MIN),
    ("INT64_MAX", i64::MAX),
];

/// Reads an integer in any base, with its sign.
pub(crate) fn integer(word: &str) -> Option<i64> {
    if let Some((_, number)) = NAMED.iter().find(|(name, _)| *name == word) {
        return Some(*number);
    }
    let spelt = word.trim_start_matches(['-', '+']).replace('\'', "").to_lowercase();
    let digits = spelt.trim_end_matches(['u', 'l']);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let number = i64::from_str_radix(digits, radix).ok()?;
    // Minus wraps around on an unsigned type, which a literal in another base has if it just fills 32 bits.
    let may_be_unsigned = spelt.contains('u') || (radix != 10 && number >> 31 == 1);
    if word.starts_with('-') { (!may_be_unsigned).then_some(-number) } else { Some(number) }
}

pub(crate) fn real(word: &str) -> Option<f64> {
    let fraction = || word.replace('\'', "").trim_end_matches(['f', 'F', 'l', 'L']).parse().ok();
    let number = integer(word).map(|whole| whole as f64);
    number
        .or_else(|| fraction().filter(|_| word.contains(['.', 'e', 'E'])))
        .filter(|number| number.is_finite())
}

/// Reads a constant such as `ge::DT_INT8`. GE and ACL number the dtypes that both have alike.
fn dtype_number(word: &str) -> Option<i64> {
    let name = word.trim_start_matches("ge::").strip_prefix("DT_")?;
    AclDtype::ALL.iter().find(|dtype| dtype.name == name).map(|dtype| dtype.value)
}

/// Reads an attribute's default, which is inside `depth` lists.
pub(super) fn value(given: &Argument, base: BaseType, depth: usize) -> Option<SampleValue> {
    match (given, base, depth) {
        (Argument::List(items), _, 1..) => items
            .iter()
            .map(|item| value(item, base, depth - 1))
            .collect::<Option<_>>()
            .map(SampleValue::List),
        (Argument::Quoted(text), BaseType::Str, 0) => Some(SampleValue::Str(text.to_string())),
        (Argument::Word(word), BaseType::Bool, 0) => {
            integer(word).map(|number| SampleValue::Bool(number != 0))
        }
        (Argument::Word(word), BaseType::Int, 0) => {
            integer(word).or_else(|| dtype_number(word)).map(SampleValue::Int)
        }
        (Argument::Word(word), BaseType::Float, 0) => real(word).map(SampleValue::Float),
        _ => None,
    }
}

/// The number that `InitValue` puts in an output: a bare zero, a type with a number, or a list of those.
pub(super) fn fill(arguments: &[Argument], support: &Support) -> Option<String> {
    let typed = |pair: &[Argument]| {
        let [Argument::Word(ty), Argument::Word(word)] = pair else { return None };
        let ty = format!("DT_{}", ty.replace("FLOAT32", "FLOAT"));
        let number =
            integer(word).map(|whole| whole.to_string()).or_else(|| Some(real(word)?.to_string()))?;
        (ty.contains("FLOAT") || !number.contains('.')).then_some((ty, number))
    };
    let pairs: Vec<(String, String)> = match arguments {
        [Argument::Word(word)] => return integer(word).map(|number| number.to_string()),
        [Argument::List(items)] if matches!(items[..], [Argument::Word(_), ..]) => vec![typed(items)?],
        [Argument::List(items)] => {
            let pair = |item: &Argument| if let Argument::List(pair) = item { typed(pair) } else { None };
            items.iter().map(pair).collect::<Option<_>>()?
        }
        _ => return None,
    };
    let (_, number) = pairs.first()?;
    // Memory is set in the given type, so in another dtype only a zero reads as the same number.
    let dtypes = support.distinct_types();
    let is_in_each_dtype = dtypes.iter().all(|dtype| pairs.iter().any(|(ty, _)| ty == dtype.ge));
    let is_one_number = pairs.iter().all(|(_, other)| other == number);
    (is_one_number && (is_in_each_dtype || number == "0")).then(|| number.clone())
}
