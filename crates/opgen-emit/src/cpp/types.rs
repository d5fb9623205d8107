//! The one place where schema types and defaults become C++. The spellings are torchgen's, since
//! torch_npu's build declares the same functions from the same schemas.

use opgen_model::shape::Dtype;
use opgen_syntax::schema::{BaseType, Literal, Type};

use super::string;

/// The choices that a schema leaves open.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    pub symint: bool,
    pub const_mutable_tensors: bool,
    /// `Tensor[]` is an `ITensorListRef`, as in torch's structured kernels.
    pub list_refs: bool,
    /// opgen registers the function with the dispatcher, which takes only some list types.
    pub registered: bool,
    /// Written tensors are passed and returned by value, which the dispatcher handles wherever they stand.
    pub by_value: bool,
    /// A list of integers can be given as any kind of list, symbolic or not.
    pub any_sizes: bool,
}

impl Style {
    /// The one signature under which the dispatcher knows an extension's op.
    pub const DISPATCHER: Self = Self {
        symint: true,
        const_mutable_tensors: false,
        list_refs: false,
        registered: true,
        by_value: true,
        any_sizes: false,
    };
}

pub(super) fn parameter(ty: &Type, is_written: bool, style: Style) -> String {
    let is_int = |ty: &Type| matches!(ty, Type::Base(BaseType::Int | BaseType::SymInt));
    let is_symbolic = style.symint && ty.base() == BaseType::SymInt;
    let by_reference = |name: &str| {
        if is_written && style.by_value {
            name.to_owned()
        } else if is_written && !style.const_mutable_tensors {
            [name, "&"].concat()
        } else {
            ["const ", name, "&"].concat()
        }
    };
    match ty {
        _ if style.any_sizes && ty.required().element().is_some_and(is_int) => {
            "const opgen::Sizes&".to_owned()
        }
        Type::Base(BaseType::Tensor) => by_reference("at::Tensor"),
        Type::Base(BaseType::Scalar) => "const at::Scalar&".to_owned(),
        Type::Base(base) => value(*base, style.symint).to_owned(),
        Type::Optional(inner) => match &**inner {
            Type::Base(BaseType::Tensor) => by_reference("c10::optional<at::Tensor>"),
            Type::Base(BaseType::Scalar) => "const c10::optional<at::Scalar>&".to_owned(),
            Type::List(item, _) if is_int(item) => {
                if is_symbolic { "at::OptionalSymIntArrayRef" } else { "at::OptionalIntArrayRef" }.to_owned()
            }
            other => format!("c10::optional<{}>", without_reference(&parameter(other, false, style))),
        },
        Type::List(item, size) => match (&**item, size) {
            (item, _) if is_int(item) => {
                if is_symbolic { "c10::SymIntArrayRef" } else { "at::IntArrayRef" }.to_owned()
            }
            (Type::Base(BaseType::Bool), Some(size)) => format!("::std::array<bool, {size}>"),
            (Type::Base(BaseType::Tensor), _) => {
                if style.list_refs { "const at::ITensorListRef&" } else { "at::TensorList" }.to_owned()
            }
            (Type::Base(BaseType::Dimname), _) => "at::DimnameList".to_owned(),
            (Type::Optional(inner), _) if **inner == Type::TENSOR => {
                "const c10::List<c10::optional<at::Tensor>>&".to_owned()
            }
            (Type::Base(BaseType::Bool), None) => "const c10::List<bool>&".to_owned(),
            (Type::Base(BaseType::Str), _) if style.registered => {
                "const ::std::vector<::std::string>&".to_owned()
            }
            (Type::List(..), _) if style.registered => format!("const {}&", result(ty, false, style)),
            (other, _) => format!("at::ArrayRef<{}>", without_reference(&parameter(other, false, style))),
        },
    }
}

pub(super) fn result(ty: &Type, is_written: bool, style: Style) -> String {
    match ty {
        Type::Base(BaseType::Tensor) if is_written => parameter(ty, true, style),
        Type::Base(base) => value(*base, true).to_owned(),
        Type::Optional(inner) => format!("c10::optional<{}>", result(inner, false, style)),
        Type::List(item, _) => format!("::std::vector<{}>", result(item, false, style)),
    }
}

fn without_reference(ty: &str) -> &str {
    ty.trim_start_matches("const ").trim_end_matches('&')
}

fn value(base: BaseType, symint: bool) -> &'static str {
    match base {
        BaseType::SymInt if symint => "c10::SymInt",
        BaseType::SymBool if symint => "c10::SymBool",
        BaseType::Int | BaseType::SymInt => "int64_t",
        BaseType::Bool | BaseType::SymBool => "bool",
        BaseType::Float => "double",
        BaseType::Complex => "c10::complex<double>",
        BaseType::Str => "c10::string_view",
        BaseType::Tensor => "at::Tensor",
        BaseType::Scalar => "at::Scalar",
        BaseType::ScalarType => "at::ScalarType",
        BaseType::Layout => "at::Layout",
        BaseType::Device => "at::Device",
        BaseType::DeviceIndex => "at::DeviceIndex",
        BaseType::MemoryFormat => "at::MemoryFormat",
        BaseType::QScheme => "at::QScheme",
        BaseType::Storage => "at::Storage",
        BaseType::Stream => "at::Stream",
        BaseType::Generator => "at::Generator",
        BaseType::Dimname => "at::Dimname",
        BaseType::DimVector => "at::DimVector",
        BaseType::ConstQuantizerPtr => "at::ConstQuantizerPtr",
    }
}

pub(super) fn default(literal: &Literal, ty: &Type, style: Style) -> String {
    let base = ty.base();
    match literal {
        Literal::None if *ty.required() == Type::TENSOR => "{}".to_owned(),
        Literal::None => "c10::nullopt".to_owned(),
        Literal::Bool(value) => value.to_string(),
        Literal::Str { value, .. } if base == BaseType::Device => format!("at::Device({})", string(value)),
        Literal::Str { value, .. } => string(value),
        Literal::List(items) => {
            let item = ty.required().element().unwrap_or(ty);
            // The constructors of `c10::List` are explicit.
            let list = if *ty == Type::List(Box::new(Type::Base(BaseType::Bool)), None) {
                "c10::List<bool>"
            } else {
                ""
            };
            format!(
                "{list}{{{}}}",
                items.iter().map(|literal| default(literal, item, style)).collect::<Vec<_>>().join(", ")
            )
        }
        Literal::Number(written) | Literal::Constant(written) => {
            match (base, written.as_str(), Dtype::of_default(written)) {
                (BaseType::ScalarType, _, Some(dtype)) => format!("at::k{}", dtype.scalar_type),
                (_, "Mean", _) => "at::Reduction::Mean".to_owned(),
                (_, "contiguous_format", _) => "at::MemoryFormat::Contiguous".to_owned(),
                (_, "strided", _) => "at::kStrided".to_owned(),
                (BaseType::ScalarType | BaseType::Layout | BaseType::MemoryFormat, ..) => {
                    format!("static_cast<{}>({written})", value(base, false))
                }
                (BaseType::SymInt, ..)
                    if style.symint && ty.required().element().is_some() && !written.starts_with('-') =>
                {
                    format!("c10::SymInt({written})")
                }
                // If the number were written as an integer, C++ would wrap it or refuse to round it.
                (BaseType::Float, ..) if written.len() > 15 && !written.contains(['.', 'e', 'E']) => {
                    format!("{written}.0")
                }
                (_, "-9223372036854775808", _) => "INT64_MIN".to_owned(),
                _ => written.clone(),
            }
        }
    }
}
