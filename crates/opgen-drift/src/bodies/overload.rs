//! Tells which of an op's overloads a C++ function is. Types are compared only by their families, since
//! each has several spellings, and torch's choice among them changes with the version.

use opgen_scan::cpp::Function;
use opgen_syntax::schema::{BaseType, Schema, Type};

use crate::condition::and;

/// The schema type that stands for a family. The rarer types make one family, `None`.
type Family = Option<BaseType>;

/// The words of C++ types, each with its family and whether it makes a list.
const WORDS: &[(&str, Family, bool)] = &[
    ("Tensor", Some(BaseType::Tensor), false),
    ("TensorList", Some(BaseType::Tensor), true),
    ("ITensorListRef", Some(BaseType::Tensor), true),
    ("Scalar", Some(BaseType::Scalar), false),
    ("int64_t", Some(BaseType::Int), false),
    ("SymInt", Some(BaseType::Int), false),
    ("IntArrayRef", Some(BaseType::Int), true),
    ("SymIntArrayRef", Some(BaseType::Int), true),
    ("OptionalIntArrayRef", Some(BaseType::Int), true),
    ("OptionalSymIntArrayRef", Some(BaseType::Int), true),
    ("double", Some(BaseType::Float), false),
    ("bool", Some(BaseType::Bool), false),
    ("string_view", Some(BaseType::Str), false),
    ("Dimname", Some(BaseType::Dimname), false),
    ("DimnameList", Some(BaseType::Dimname), true),
    ("ScalarType", None, false),
    ("Layout", None, false),
    ("Device", None, false),
    ("MemoryFormat", None, false),
    ("Generator", None, false),
];

/// Returns `None` if a parameter has a type that is not known here, such as an alias.
pub(super) fn fits(function: &Function<'_>, schema: &Schema) -> Option<bool> {
    let parameters = &function.signature.parameters;
    let verdicts = parameters
        .iter()
        .zip(&schema.arguments)
        .map(|(parameter, argument)| Some(of_cpp(&parameter.declaration)? == of_schema(&argument.ty)));
    verdicts.fold(Some(parameters.len() == schema.arguments.len()), and)
}

/// The family, whether it is a list, and whether it is optional.
fn of_cpp(declaration: &str) -> Option<(Family, bool, bool)> {
    let words: Vec<&str> = declaration.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    let (index, &(word, family, is_list)) = words
        .iter()
        .enumerate()
        .find_map(|(index, word)| Some((index, WORDS.iter().find(|(known, ..)| known == word)?)))?;
    let list = words[..index]
        .iter()
        .position(|outer| matches!(*outer, "ArrayRef" | "OptionalArrayRef" | "List" | "array" | "vector"));
    let outermost = list.map_or(index, |list| list + 1);
    let is_optional = words[..outermost]
        .iter()
        .chain([&word])
        .any(|outer| outer.starts_with("optional") || outer.starts_with("Optional"));
    Some((family, is_list || list.is_some(), is_optional))
}

fn of_schema(ty: &Type) -> (Family, bool, bool) {
    let base = if ty.base() == BaseType::SymInt { BaseType::Int } else { ty.base() };
    let family = Some(base).filter(|&base| WORDS.iter().any(|&(_, family, _)| family == Some(base)));
    (family, ty.required().element().is_some(), ty.is_optional())
}
