//! The C++ types of a formula's values, and the conversions that C++ makes between them unasked.

use std::fmt;

use itertools::Itertools;
use opgen_syntax::schema::{BaseType, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum CppType {
    /// It comes from code that opgen cannot see, or from a fault that was reported. It suits any place.
    Unknown,
    Void,
    Tensor,
    /// The parameter `at::Tensor&`, to which only a variable that is not constant binds.
    WrittenTensor,
    Bool,
    Int32,
    Int,
    Unsigned,
    Float32,
    Float,
    SymInt,
    SymFloat,
    Scalar,
    Str,
    Dtype,
    TypeMeta,
    Options,
    Device,
    Layout,
    MemoryFormat,
    Generator,
    Dimname,
    Nullopt,
    Optional(Box<CppType>),
    /// A `Tensor?` or `Tensor[]?` that was saved. It is a plain value, undefined or empty if absent, as in
    /// PyTorch's formulas, and opgen makes an optional of it where one is needed.
    Saved(Box<CppType>),
    List(Box<CppType>),
    /// `std::array<bool, N>`.
    Mask(usize),
    Tuple(Vec<CppType>),
    /// Braces have no type until they are passed.
    Braces(Vec<CppType>),
}

/// How well an argument suits a parameter, best first, as C++ ranks it in choosing an overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    Arithmetic,
    Constructed,
}

use CppType::*;

/// The types that have a name of one word, in messages and in the tables of signatures. The numbers are in the
/// order in which arithmetic widens them.
#[rustfmt::skip]
const NAMES: [(&str, CppType); 22] = [
    ("bool", Bool), ("int32", Int32), ("int", Int), ("size_t", Unsigned), ("float32", Float32), ("float", Float),
    ("any", Unknown), ("void", Void), ("Tensor", Tensor), ("Tensor!", WrittenTensor), ("SymInt", SymInt),
    ("SymFloat", SymFloat), ("Scalar", Scalar), ("str", Str), ("ScalarType", Dtype), ("TypeMeta", TypeMeta),
    ("TensorOptions", Options), ("Device", Device), ("Layout", Layout), ("MemoryFormat", MemoryFormat),
    ("Generator", Generator), ("Dimname", Dimname),
];

impl CppType {
    pub fn optional(self) -> Self {
        Optional(Box::new(self))
    }

    pub fn list(self) -> Self {
        List(Box::new(self))
    }

    /// Gives the type in which an op takes an argument.
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Base(base) => Self::from_word(base.name()),
            Type::Optional(inner) => Self::of(inner).optional(),
            Type::List(item, size) => match (&**item, size) {
                (Type::Base(BaseType::Bool), Some(size)) => Mask(*size as usize),
                (Type::Base(BaseType::Bool), None) => Unknown,
                _ => Self::of(item).list(),
            },
        }
    }

    /// Gives the type that a saved argument or result has in a formula.
    pub fn saved(ty: &Type) -> Self {
        match Self::of(ty) {
            Optional(inner) if *inner == Tensor || *inner == Tensor.list() => Saved(inner),
            other => other,
        }
    }

    /// Reads what `Display` writes.
    pub fn from_word(word: &str) -> Self {
        if let Some(inner) = word.strip_suffix('?') {
            Self::from_word(inner).optional()
        } else if let Some((item, size)) = word.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
            size.parse().map_or_else(|_| Self::from_word(item).list(), Mask)
        } else {
            NAMES.into_iter().find(|(name, _)| *name == word).map_or(Unknown, |(_, ty)| ty)
        }
    }

    /// The type that a cast, a constructor or a template argument names.
    pub fn from_cpp(name: &str) -> Self {
        let (path, argument) = template(name);
        let inner = || argument.map_or(Unknown, Self::from_cpp);
        match path.rsplit("::").next().unwrap_or(path) {
            "int" | "int32_t" => Int32,
            "int64_t" | "long" => Int,
            "uint64_t" => Unsigned,
            "float" => Float32,
            "double" => Float,
            "IntArrayRef" => Int.list(),
            "SymIntArrayRef" => SymInt.list(),
            "TensorList" => Tensor.list(),
            "OptionalIntArrayRef" => Int.list().optional(),
            "OptionalSymIntArrayRef" => SymInt.list().optional(),
            "optional" => inner().optional(),
            "vector" | "ArrayRef" => inner().list(),
            "str" | "any" => Unknown,
            word => Self::from_word(word),
        }
    }

    /// Gives its type in C++, where a `Saved` value is a plain one.
    pub fn plain(&self) -> &Self {
        if let Saved(inner) = self { inner } else { self }
    }

    pub fn has_saved(&self) -> bool {
        matches!(self, Saved(_)) || matches!(self, Braces(items) if items.iter().any(Self::has_saved))
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Bool | Int32 | Int | Unsigned)
    }

    pub fn is_arithmetic(&self) -> bool {
        self.is_integer() || matches!(self, Float32 | Float)
    }

    pub fn is_number(&self) -> bool {
        self.is_arithmetic() || matches!(self, SymInt | SymFloat)
    }

    /// The type of a sum of two arithmetic values.
    pub fn widest(&self, other: &Self) -> Self {
        let is_either = |ty: &CppType| ty == self || ty == other;
        NAMES.into_iter().map(|(_, ty)| ty).skip(1).rfind(is_either).unwrap_or(Int32)
    }

    pub fn fit(&self, wanted: &Self) -> Option<Fit> {
        let constructed = |can: bool| can.then_some(Fit::Constructed);
        match (self.plain(), wanted.plain()) {
            (given, wanted) if given == wanted => Some(Fit::Exact),
            (Unknown, _) | (_, Unknown) => Some(Fit::Constructed),
            (given, wanted) if given.is_arithmetic() && wanted.is_arithmetic() => Some(Fit::Arithmetic),
            (given, Scalar) if given.is_number() => Some(Fit::Constructed),
            (given, SymInt | SymFloat) if given.is_arithmetic() => Some(Fit::Constructed),
            (Dtype | TypeMeta | Device | Layout | MemoryFormat, Options) | (Nullopt, Optional(_)) => {
                Some(Fit::Constructed)
            }
            (Braces(items), List(item)) => constructed(items.iter().all(|one| one.is_braced_as(item))),
            (Braces(items), Mask(size)) => {
                constructed(items.len() <= *size && items.iter().all(|one| one.is_braced_as(&Bool)))
            }
            (Braces(items), wanted) => match (&items[..], wanted) {
                ([], Dtype | Layout | MemoryFormat) => Some(Fit::Exact),
                ([], number) if number.is_arithmetic() => Some(Fit::Exact),
                ([], _) => constructed(!matches!(wanted, Device | Dimname | WrittenTensor)),
                (_, Optional(inner)) if matches!(**inner, List(_)) => self.fit(inner),
                ([only], _) => only.fit(wanted).filter(|_| only.is_braced_as(wanted)),
                _ => None,
            },
            (Optional(given), Optional(wanted)) => constructed(
                given.fit(wanted).is_some() && matches!(**given, List(_)) == matches!(**wanted, List(_)),
            ),
            (given, Optional(wanted)) => constructed(given.fit(wanted).is_some()),
            (List(given), List(wanted)) => constructed(**given == Unknown || **wanted == Unknown),
            // One value stands for a list of one.
            (given, List(item)) => constructed(
                !matches!(**item, Optional(_)) && given.fit(item).is_some_and(|fit| fit < Fit::Constructed),
            ),
            _ => None,
        }
    }

    /// Braces allow no conversion that loses a fraction.
    fn is_braced_as(&self, wanted: &Self) -> bool {
        self.fit(wanted).is_some() && !(matches!(self, Float32 | Float) && wanted.is_integer())
    }
}

/// Splits a name from its template arguments.
pub(super) fn template(name: &str) -> (&str, Option<&str>) {
    let parts = name.strip_suffix('>').and_then(|rest| rest.split_once('<'));
    parts.map_or((name, None), |(path, arguments)| (path, Some(arguments)))
}

impl fmt::Display for CppType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Nullopt => out.write_str("nullopt"),
            Optional(inner) | Saved(inner) => write!(out, "{inner}?"),
            List(item) => write!(out, "{item}[]"),
            Mask(size) => write!(out, "bool[{size}]"),
            Tuple(items) => write!(out, "({})", items.iter().format(", ")),
            Braces(items) => write!(out, "{{{}}}", items.iter().format(", ")),
            _ => out.write_str(NAMES.iter().find(|(_, ty)| ty == self).map_or("", |(name, _)| name)),
        }
    }
}
