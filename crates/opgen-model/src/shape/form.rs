//! Which C++ type a list, a string, a dtype or a code has as written. It changes no value. It only decides
//! whether the author's text compiles, or has to be printed from the tree.

use opgen_syntax::schema::{BaseType, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// What an argument of this type is: an `ArrayRef`, a `string_view` or a `ScalarType`.
    Usual,
    Vector,
    /// A `SmallVector` of this capacity.
    Small(u32),
    /// A `std::array`.
    Array,
    /// A list with next to no methods: braces, or a `c10::List`.
    Bare,
    /// A `const char*`.
    Literal,
    /// What `Tensor::dtype()` returns.
    TypeMeta,
    /// An `enum class`, which is a number only to a cast.
    Scoped,
    /// The result of a fork's helper, which its callers are trusted to know.
    Unknown,
}

impl Form {
    /// What op-plugin's size helpers return.
    pub const SIZES: Self = Self::Small(8);
    pub const DIMS: Self = Self::Small(32);

    pub fn of_argument(ty: &Type) -> Self {
        match ty {
            Type::List(item, Some(_)) if **item == Type::Base(BaseType::Bool) => Self::Array,
            Type::List(item, _) if item.is_optional() => Self::Bare,
            _ => Self::Usual,
        }
    }

    /// Returns `None` if `name`, which has no namespace, is not a list of `int64_t`.
    pub fn of_list_type(name: &str) -> Option<Self> {
        Some(match name {
            "IntArrayRef" | "ArrayRef<int64_t>" => Self::Usual,
            "vector<int64_t>" => Self::Vector,
            "DimVector" => Self::Small(5),
            _ => {
                match name.strip_prefix("SmallVector<int64_t")?.trim_matches([',', '>']).rsplit(':').next()? {
                    "SIZE" => Self::SIZES,
                    "N" => Self::DIMS,
                    capacity => capacity.parse().map_or(Self::Unknown, Self::Small),
                }
            }
        })
    }

    /// Whether a list has this method, `[]` or `std::get`.
    pub fn has(self, method: &str) -> bool {
        match (self, method) {
            (Self::Unknown, _) => true,
            (Self::Bare, _) => false,
            (_, "get") => self == Self::Array,
            (_, "vec" | "equals" | "slice") => self == Self::Usual,
            _ => true,
        }
    }

    /// The type of a ternary with these branches, if C++ finds one.
    pub fn common(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Bare, _) | (_, Self::Bare) => None,
            _ if self == other => Some(self),
            (Self::TypeMeta | Self::Scoped, _) | (_, Self::TypeMeta | Self::Scoped) => None,
            (Self::Unknown, _) | (_, Self::Unknown) => Some(Self::Unknown),
            (Self::Usual, _) | (_, Self::Usual) => Some(Self::Usual),
            _ => None,
        }
    }

    /// Whether `==` compiles and compares the contents. On two literals it would compare addresses.
    pub fn compares_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Bare, _) | (_, Self::Bare) | (Self::Literal, Self::Literal) => false,
            (Self::Unknown, _) | (_, Self::Unknown) | (Self::Small(_), Self::Small(_)) => true,
            (Self::Small(_), _) | (_, Self::Small(_)) => false,
            _ => true,
        }
    }
}
