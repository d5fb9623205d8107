//! The types that a schema can name.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Base(BaseType),
    Optional(Box<Type>),
    /// The size, as in `int[2]`, lets a caller pass one value for all.
    List(Box<Type>, Option<u32>),
}

impl Type {
    pub const TENSOR: Type = Type::Base(BaseType::Tensor);

    /// The type under every `?` and `[]`.
    pub fn base(&self) -> BaseType {
        match self {
            Self::Base(base) => *base,
            Self::Optional(inner) | Self::List(inner, _) => inner.base(),
        }
    }

    /// Whether it is a tensor, or an optional or a list of them.
    pub fn holds_tensors(&self) -> bool {
        self.base() == BaseType::Tensor
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Optional(_))
    }

    /// The type without an outer `?`.
    pub fn required(&self) -> &Type {
        match self {
            Self::Optional(inner) => inner,
            other => other,
        }
    }

    /// What a list holds.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element, _) => Some(element),
            _ => None,
        }
    }
}

macro_rules! base_types {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BaseType {
            $($variant,)*
        }

        impl BaseType {
            pub const ALL: &[BaseType] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

base_types! {
    Tensor = "Tensor",
    Int = "int",
    SymInt = "SymInt",
    Float = "float",
    Complex = "complex",
    Bool = "bool",
    SymBool = "SymBool",
    Str = "str",
    Scalar = "Scalar",
    ScalarType = "ScalarType",
    Layout = "Layout",
    Device = "Device",
    DeviceIndex = "DeviceIndex",
    MemoryFormat = "MemoryFormat",
    QScheme = "QScheme",
    Storage = "Storage",
    Stream = "Stream",
    Generator = "Generator",
    Dimname = "Dimname",
    DimVector = "DimVector",
    ConstQuantizerPtr = "ConstQuantizerPtr",
}
