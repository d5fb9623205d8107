//! Tells which of an op's overloads a C++ function is. Types are compared only by their families, since
//! each has several spellings, and torch's choice among them changes with the version.

use opgen_scan::cpp::Function;
use opgen_syntax::schema::{BaseType, Schema, Type};

use crate::condition::and;

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Tensor,
    Scalar,
    Integer,
    Float,
    Bool,
    Text,
    Name,
    Other,
}

/// The words of C++ types, each with its family and whether it makes a list.
const WORDS: &[(&str, Family, bool)] = &[
    ("Tensor", Family::Tensor, false),
    ("TensorList", Family::Tensor, true),
    ("ITensorListRef", Family::Tensor, true),
    ("Scalar", Family::Scalar, false),
    ("int64_t", Family::Integer, false),
    ("SymInt", Family::Integer, false),
    ("IntArrayRef", Family::Integer, true),
    ("SymIntArrayRef", Family::Integer, true),
    ("OptionalIntArrayRef", Family::Integer, true),
    ("OptionalSymIntArrayRef", Family::Integer, true),
    ("double", Family::Float, false),
    ("bool", Family::Bool, false),
    ("string_view", Family::Text, false),
    ("Dimname", Family::Name, false),
    ("DimnameList", Family::Name, true),
    ("ScalarType", Family::Other, false),
    ("Layout", Family::Other, false),
    ("Device", Family::Other, false),
    ("MemoryFormat", Family::Other, false),
    ("Generator", Family::Other, false),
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
    let family = match ty.base() {
        BaseType::Tensor => Family::Tensor,
        BaseType::Scalar => Family::Scalar,
        BaseType::Int | BaseType::SymInt => Family::Integer,
        BaseType::Float => Family::Float,
        BaseType::Bool => Family::Bool,
        BaseType::Str => Family::Text,
        BaseType::Dimname => Family::Name,
        _ => Family::Other,
    };
    (family, ty.required().element().is_some(), ty.is_optional())
}
