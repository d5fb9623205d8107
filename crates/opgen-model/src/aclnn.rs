//! The kinds of value that cross into an aclnn kernel.

use opgen_syntax::schema::{BaseType, Type};

/// A kernel's arguments go to the function that has this after the kernel's name.
pub const PLANNER: &str = "GetWorkspaceSize";
/// That function has two more parameters, which the launch supplies: the workspace's size and the executor.
pub const ADDED: usize = 2;

/// CANN's repositories keep drafts under `experimental/`, which count only if there is no other declaration.
pub fn is_draft(header: &str) -> bool {
    header.split(['/', '\\']).any(|folder| folder == "experimental")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Tensor,
    Tensors,
    Scalar,
    Scalars,
    /// It holds the number of bits, if that is known.
    Integer(Option<u8>),
    Integers,
    Bool,
    Bools,
    Float,
    Double,
    Floats,
    Dtype,
    Text,
}

/// Each kind, the words by which a header names it, and the words for a message.
const KINDS: [(Kind, &str, &str); 17] = [
    (Kind::Tensor, "aclTensor", "a tensor"),
    (Kind::Tensors, "aclTensorList", "a list of tensors"),
    (Kind::Scalar, "aclScalar", "a `Scalar`"),
    (Kind::Scalars, "aclScalarList", "a list of scalars"),
    (Kind::Integer(None), "", "an integer"),
    (Kind::Integer(Some(8)), "int8_t uint8_t", "an integer of 8 bits"),
    (Kind::Integer(Some(16)), "short int16_t uint16_t", "an integer of 16 bits"),
    (Kind::Integer(Some(32)), "int int32_t uint32_t", "an integer of 32 bits"),
    (Kind::INT64, "long size_t int64_t uint64_t", "an integer of 64 bits"),
    (Kind::Integers, "aclIntArray", "a list of integers"),
    (Kind::Bool, "bool", "a `bool`"),
    (Kind::Bools, "aclBoolArray", "a list of booleans"),
    (Kind::Float, "float", "a `float`"),
    (Kind::Double, "double", "a `double`"),
    (Kind::Floats, "aclFloatArray", "a list of floats"),
    (Kind::Dtype, "aclDataType", "a dtype"),
    (Kind::Text, "char", "a string"),
];

impl Kind {
    pub const INT64: Self = Self::Integer(Some(64));

    /// Reads a C declaration or a C++ type. Returns `None` for the likes of `void*`, which may be given anything.
    pub fn of_parameter(declaration: &str) -> Option<Self> {
        let mut words = declaration.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (kind, ..) = words.find_map(|word| {
            KINDS.iter().find(|(_, names, _)| names.split_whitespace().any(|name| name == word))
        })?;
        let is_value =
            matches!(kind, Self::Integer(_) | Self::Bool | Self::Float | Self::Double | Self::Dtype);
        (is_value != declaration.contains(['*', '['])).then_some(*kind)
    }

    /// Gives the kind of an op's argument, as an adapter passes it on.
    pub fn of_schema(ty: &Type) -> Option<Self> {
        Some(match (ty.base(), ty.required().element().is_some()) {
            (BaseType::Tensor, false) => Self::Tensor,
            (BaseType::Tensor, true) => Self::Tensors,
            (BaseType::Scalar, false) => Self::Scalar,
            (BaseType::Scalar, true) => Self::Scalars,
            (BaseType::Int | BaseType::SymInt, true) => Self::Integers,
            (BaseType::Bool, true) => Self::Bools,
            (BaseType::Float, true) => Self::Floats,
            (BaseType::Str, false) => Self::Text,
            (BaseType::Int | BaseType::SymInt, false) => Self::INT64,
            (BaseType::Bool, false) => Self::Bool,
            (BaseType::Float, false) => Self::Double,
            (BaseType::ScalarType, false) => Self::Dtype,
            _ => return None,
        })
    }

    /// Many kernels declare a dtype as an integer.
    pub fn serves_as(self, taken: Self) -> bool {
        self == taken || matches!((self, taken), (Self::Dtype | Self::Integer(None), Self::Integer(_)))
    }

    /// Returns the type to cast to, if a cast is enough to pass this as `taken`.
    pub fn cast_to(self, taken: Self) -> Option<&'static str> {
        let is_number = matches!(self, Self::Integer(_) | Self::Bool | Self::Float | Self::Double);
        match taken {
            Self::Float => Some("float"),
            Self::Double => Some("double"),
            Self::Integer(Some(8)) => Some("int8_t"),
            Self::Integer(Some(16)) => Some("int16_t"),
            Self::Integer(Some(32)) => Some("int32_t"),
            Self::Integer(_) => Some("int64_t"),
            Self::Bool => Some("bool"),
            _ => None,
        }
        .filter(|_| is_number)
    }

    pub fn differs_only_in_width(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::Integer(_), Self::Integer(_)) | (Self::Float | Self::Double, Self::Float | Self::Double)
        )
    }

    pub fn describe(self) -> &'static str {
        KINDS.iter().find(|(kind, ..)| *kind == self).map_or("", |(.., words)| words)
    }
}
