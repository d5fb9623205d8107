//! The dtypes that an expression can name.

use super::namespaces::{is_of_torch, unqualified};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    /// Its name in `at::ScalarType`.
    pub scalar_type: &'static str,
    /// Its name in Python's `torch`.
    pub torch: &'static str,
    /// Its value in `at::ScalarType`, by which some ops take a dtype as an `int`.
    pub code: u8,
    /// The size of one element.
    pub bytes: u8,
}

const fn dtype(code: u8, scalar_type: &'static str, torch: &'static str, bytes: u8) -> Dtype {
    Dtype { scalar_type, torch, code, bytes }
}

impl Dtype {
    /// The dtypes that every supported torch has.
    pub const ALL: &[Dtype] = &[
        dtype(0, "Byte", "uint8", 1),
        dtype(1, "Char", "int8", 1),
        dtype(2, "Short", "int16", 2),
        dtype(3, "Int", "int32", 4),
        dtype(4, "Long", "int64", 8),
        dtype(5, "Half", "float16", 2),
        dtype(6, "Float", "float32", 4),
        dtype(7, "Double", "float64", 8),
        dtype(8, "ComplexHalf", "complex32", 4),
        dtype(9, "ComplexFloat", "complex64", 8),
        dtype(10, "ComplexDouble", "complex128", 16),
        dtype(11, "Bool", "bool", 1),
        dtype(12, "QInt8", "qint8", 1),
        dtype(13, "QUInt8", "quint8", 1),
        dtype(14, "QInt32", "qint32", 4),
        dtype(15, "BFloat16", "bfloat16", 2),
        dtype(16, "QUInt4x2", "quint4x2", 1),
        dtype(23, "Float8_e5m2", "float8_e5m2", 1),
        dtype(24, "Float8_e4m3fn", "float8_e4m3fn", 1),
    ];

    /// The dtypes that only later releases of torch have.
    pub const NEWER: &[Dtype] = &[
        dtype(21, "Bits8", "bits8", 1),
        dtype(25, "Float8_e5m2fnuz", "float8_e5m2fnuz", 1),
        dtype(26, "Float8_e4m3fnuz", "float8_e4m3fnuz", 1),
        dtype(27, "UInt16", "uint16", 2),
        dtype(28, "UInt32", "uint32", 4),
        dtype(29, "UInt64", "uint64", 8),
        dtype(33, "UInt4", "uint4", 1),
        dtype(40, "Int4", "int4", 1),
        dtype(44, "Float8_e8m0fnu", "float8_e8m0fnu", 1),
        dtype(45, "Float4_e2m1fn_x2", "float4_e2m1fn_x2", 1),
    ];

    /// Reads `kFloat`, `ScalarType::Float` or `kFloat32`, given without its namespace.
    pub(super) fn from_cpp(name: &str) -> Option<Self> {
        let short = Self::without_prefix(name)?;
        let is_named = |dtype: &&Dtype| {
            dtype.scalar_type == short
                || (name.starts_with('k')
                    && short.ends_with(|c: char| c.is_ascii_digit())
                    && dtype.torch == short.to_lowercase())
        };
        Self::ALL.iter().chain(Self::NEWER).find(is_named).copied()
    }

    /// Whether `name`, which stands for this dtype, exists in C++. Only `torch::` has `kFloat32`.
    pub(super) fn is_declared_as(self, name: &str) -> bool {
        name.starts_with("torch::k")
            || (is_of_torch(name) && Self::without_prefix(unqualified(name)) == Some(self.scalar_type))
    }

    pub(super) fn without_prefix(name: &str) -> Option<&str> {
        name.strip_prefix("ScalarType::").or_else(|| name.strip_prefix('k'))
    }

    /// Reads a schema's default: a code, or one of the few names that torch's parser knows.
    pub fn of_default(written: &str) -> Option<Self> {
        match written {
            "float" | "long" => Self::from_torch(written),
            "complex" => Self::from_torch("complex64"),
            _ => Self::ALL.iter().find(|dtype| written.parse() == Ok(dtype.code)).copied(),
        }
    }

    /// Reads a name as Python spells it, after `torch.`.
    pub fn from_torch(name: &str) -> Option<Self> {
        let name = match name {
            "half" => "float16",
            "float" => "float32",
            "double" => "float64",
            "short" => "int16",
            "int" => "int32",
            "long" => "int64",
            other => other,
        };
        Self::ALL.iter().find(|dtype| dtype.torch == name).copied()
    }
}
