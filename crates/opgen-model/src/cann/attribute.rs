//! The types that an attribute can have, and the schema types that stand for them.

use opgen_syntax::schema::{BaseType, Type};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Text};

use super::{DataType, Support};
use crate::SampleValue;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttributeKind {
    /// Its name in a prototype.
    pub name: &'static str,
    pub base: BaseType,
    /// How many lists are around the base.
    pub depth: usize,
}

const fn kind(name: &'static str, base: BaseType, depth: usize) -> AttributeKind {
    AttributeKind { name, base, depth }
}

impl AttributeKind {
    pub const ALL: &[Self] = &[
        kind("int", BaseType::Int, 0),
        kind("float", BaseType::Float, 0),
        kind("bool", BaseType::Bool, 0),
        kind("string", BaseType::Str, 0),
        kind("type", BaseType::ScalarType, 0),
        kind("tensor", BaseType::Tensor, 0),
        kind("list_int", BaseType::Int, 1),
        kind("list_float", BaseType::Float, 1),
        kind("list_bool", BaseType::Bool, 1),
        kind("list_string", BaseType::Str, 1),
        kind("list_type", BaseType::ScalarType, 1),
        kind("list_tensor", BaseType::Tensor, 1),
        kind("list_list_int", BaseType::Int, 2),
    ];

    /// Returns `None` for an optional, since CANN cannot tell an absent attribute from its default.
    pub(crate) fn of(mut ty: &Type) -> Option<Self> {
        let mut depth = 0;
        while let Some(item) = ty.element() {
            (ty, depth) = (item, depth + 1);
        }
        let base = match ty {
            Type::Base(BaseType::SymInt) => BaseType::Int,
            Type::Base(BaseType::Scalar) if depth == 0 => BaseType::Float,
            Type::Base(base) => *base,
            _ => return None,
        };
        Self::ALL.iter().find(|kind| (kind.base, kind.depth) == (base, depth)).copied()
    }

    /// Gives the list that aclnn takes for a `ValueDepend` input of these dtypes. A list of integers becomes an int64
    /// tensor, and only a graph can pass the other widths.
    pub(crate) fn list_for(support: &Support, name: &Text) -> Result<Self, Diagnostic> {
        let types: Vec<&str> = support.distinct_types().iter().map(|ty| ty.ge).collect();
        let is_integer = |ge: &&str| {
            ge.trim_start_matches("DT_")
                .trim_start_matches('U')
                .strip_prefix("INT")
                .is_some_and(|bits| matches!(bits, "8" | "16" | "32" | "64"))
        };
        let base = match types[..] {
            ["DT_FLOAT"] => Some(BaseType::Float),
            ["DT_BOOL"] => Some(BaseType::Bool),
            _ => (types.contains(&"DT_INT64") && types.iter().all(is_integer)).then_some(BaseType::Int),
        };
        Self::ALL.iter().find(|kind| Some(kind.base) == base && kind.depth == 1).copied().ok_or_else(|| {
            let message = format!("aclnn takes `{name}` as a list, and has none for these dtypes");
            Diagnostic::new(Code::InvalidOperator, name.span(), message)
                .help("a `ValueDepend` input is only float32, only bool, or integers with int64 among them")
        })
    }

    pub fn schema_type(self) -> Type {
        (0..self.depth).fold(Type::Base(self.base), |item, _| Type::List(Box::new(item), None))
    }

    pub fn suits_aclnn(self) -> bool {
        matches!(
            (self.base, self.depth),
            (BaseType::Int | BaseType::Float | BaseType::Bool, 0 | 1) | (BaseType::Str, 0)
        )
    }

    /// Reads a default.
    pub fn value(self, node: &Node) -> Result<SampleValue, Diagnostic> {
        let text = node.as_text().map(|text| text.as_str());
        let value = match (self.base, node.as_list()) {
            (_, Some(items)) if self.depth > 0 => {
                let item = Self { depth: self.depth - 1, ..self };
                Some(SampleValue::List(
                    items.iter().map(|element| item.value(element)).collect::<Result<_, _>>()?,
                ))
            }
            _ if self.depth > 0 => None,
            (BaseType::Int, _) => text.and_then(|text| text.trim().parse().ok()).map(SampleValue::Int),
            (BaseType::Float, _) => (text.and_then(|text| text.trim().parse().ok()))
                .filter(|number: &f64| number.is_finite())
                .map(SampleValue::Float),
            (BaseType::Bool, _) => text.and_then(|text| match text.trim().to_lowercase().as_str() {
                "true" | "1" => Some(SampleValue::Bool(true)),
                "false" | "0" => Some(SampleValue::Bool(false)),
                _ => None,
            }),
            (BaseType::Str, _) => text.map(|text| SampleValue::Str(text.to_owned())),
            (BaseType::ScalarType, _) => text.and_then(|name| match name.parse::<u8>() {
                Ok(code) => Some(SampleValue::Int(code.into())),
                Err(_) => DataType::named(name).map(|_| SampleValue::Str(name.to_owned())),
            }),
            _ => None,
        };
        value.ok_or_else(|| {
            let message =
                format!("{} cannot be the default of a `{}`, or a part of it", node.describe(), self.name);
            Diagnostic::new(Code::InvalidDefault, node.span, message)
        })
    }
}
