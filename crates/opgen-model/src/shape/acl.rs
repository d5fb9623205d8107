//! CANN's dtypes and formats, the integer codes by which ops take them, and the functions between the two.
//! The tables of dtypes in `runtime/` are generated from this file, by `tests/runtime_tables.rs`.

use opgen_syntax::expr::Expr;
use opgen_syntax::{Code, has_same_digits, is_typo_of};

use super::lower::{Lowered, Lowering, Stop};
use super::{Builtin, Dtype, Form, Term, TermKind, Ty, Width};

/// A value of `aclDataType`.
#[derive(Clone, Copy, Debug)]
pub struct AclDtype {
    pub value: i64,
    /// It has no `ACL_`, as in `c10_npu::DType`.
    pub name: &'static str,
    /// The torch dtype that is the same, if a release of torch has one.
    pub torch: Option<&'static str>,
}

const fn acl(value: i64, name: &'static str, torch: &'static str) -> AclDtype {
    AclDtype { value, name, torch: if torch.is_empty() { None } else { Some(torch) } }
}

impl AclDtype {
    /// What is added to a value to tell it from a `ScalarType`'s.
    pub const CODE_OFFSET: i64 = 256;
    /// From this value on, the dtypes are floats of a byte or less. One that torch lacks is kept in `uint8`.
    const FIRST_NARROW_FLOAT: i64 = 34;

    pub const ALL: &[Self] = &[
        acl(0, "FLOAT", "float32"),
        acl(1, "FLOAT16", "float16"),
        acl(2, "INT8", "int8"),
        acl(3, "INT32", "int32"),
        acl(4, "UINT8", "uint8"),
        acl(6, "INT16", "int16"),
        acl(7, "UINT16", "uint16"),
        acl(8, "UINT32", "uint32"),
        acl(9, "INT64", "int64"),
        acl(10, "UINT64", "uint64"),
        acl(11, "DOUBLE", "float64"),
        acl(12, "BOOL", "bool"),
        acl(13, "STRING", ""),
        acl(16, "COMPLEX64", "complex64"),
        acl(17, "COMPLEX128", "complex128"),
        acl(27, "BF16", "bfloat16"),
        acl(29, "INT4", ""),
        acl(30, "UINT1", ""),
        acl(33, "COMPLEX32", "complex32"),
        acl(34, "HIFLOAT8", ""),
        acl(35, "FLOAT8_E5M2", "float8_e5m2"),
        acl(36, "FLOAT8_E4M3FN", "float8_e4m3fn"),
        acl(37, "FLOAT8_E8M0", "float8_e8m0fnu"),
        acl(38, "FLOAT6_E3M2", ""),
        acl(39, "FLOAT6_E2M3", ""),
        acl(40, "FLOAT4_E2M1", "float4_e2m1fn_x2"),
        acl(41, "FLOAT4_E1M2", ""),
    ];

    pub fn dtype(self) -> Option<Dtype> {
        Dtype::ALL.iter().chain(Dtype::NEWER).find(|dtype| Some(dtype.torch) == self.torch).copied()
    }

    pub fn is_narrow_float(self) -> bool {
        self.value >= Self::FIRST_NARROW_FLOAT
    }

    /// The size of one element, which is zero for a string.
    pub fn bits(self) -> u8 {
        match self.name {
            "UINT1" => 1,
            "INT4" | "FLOAT4_E2M1" | "FLOAT4_E1M2" => 4,
            "FLOAT6_E3M2" | "FLOAT6_E2M3" => 6,
            _ => self.storage().map_or(0, |dtype| dtype.bytes * 8),
        }
    }

    /// The dtype of a tensor that holds it.
    pub fn storage(self) -> Option<Dtype> {
        self.dtype().or(Dtype::from_torch("uint8").filter(|_| self.is_narrow_float()))
    }
}

#[rustfmt::skip]
const FORMATS: &[(&str, i64)] = &[
    ("UNDEFINED", -1), ("NCHW", 0), ("NHWC", 1), ("ND", 2), ("NC1HWC0", 3), ("FRACTAL_Z", 4), ("NC1HWC0_C04", 12),
    ("HWCN", 16), ("NDHWC", 27), ("FRACTAL_NZ", 29), ("NCDHW", 30), ("NDC1HWC0", 32), ("NC", 35), ("NCL", 47),
    ("FRACTAL_NZ_C0_16", 50), ("FRACTAL_NZ_C0_32", 51), ("FRACTAL_NZ_C0_2", 52), ("FRACTAL_NZ_C0_4", 53),
    ("FRACTAL_NZ_C0_8", 54),
];

/// Each function, and its parameter.
pub(super) const CONVERSIONS: &[(&str, &str)] = &[
    ("GetAclDataType", "code"),
    ("GetATenDType", "code"),
    ("convert_to_acl_data_type", "dtype"),
    ("convert_to_scalar_type", "acl_dtype"),
];

fn number(value: i64, cpp: String) -> Term {
    let constant = Term::new(TermKind::Constant(value, cpp), Ty::Int);
    Term { non_negative: value >= 0, width: Width::Int32, ..constant }
}

fn acl_constant(value: i64, name: &str) -> Term {
    Term::new(TermKind::Constant(value, format!("ACL_{name}")), Ty::AclDtype)
}

impl Lowering<'_> {
    /// Returns `None` if `written` is none of CANN's or torch_npu's constants.
    pub fn acl_name(&self, written: &str, syntax: &Expr) -> Option<Lowered> {
        if let Some(name) = written.trim_start_matches("aclFormat::").strip_prefix("ACL_FORMAT_") {
            let (_, value) = FORMATS.iter().find(|(known, _)| *known == name)?;
            return Some(Ok(number(*value, format!("ACL_FORMAT_{name}"))));
        }
        let bare = written.trim_start_matches("aclDataType::");
        let (name, is_code) = match bare {
            "FP4_IN_INT8" => return Some(Ok(Term::int(2))),
            "ACL_DT_UNDEFINED" => return Some(Ok(acl_constant(-1, "DT_UNDEFINED"))),
            _ => match bare.strip_prefix("ACL_") {
                Some(name) => (name, false),
                None => (written.trim_start_matches("c10_npu::").strip_prefix("DType::")?, true),
            },
        };
        Some(match AclDtype::ALL.iter().find(|known| known.name == name) {
            Some(known) if is_code => {
                let cpp = format!("static_cast<int64_t>(c10_npu::DType::{name})");
                let code = number(known.value + AclDtype::CODE_OFFSET, cpp).in_form(Form::Scoped);
                Ok(code.compiling_if(written.starts_with("c10_npu::")))
            }
            Some(known) => Ok(acl_constant(known.value, name)),
            None => {
                let meant = format!("{}{}", &written[..written.len() - name.len()], misspelt(name)?);
                let unknown = self.fault(Code::UnknownName, syntax, format!("`{written}` is not a dtype"));
                Err(unknown.did_you_mean(self.written(syntax), &meant).into())
            }
        })
    }

    /// Returns `None` if `written` is none of [`CONVERSIONS`].
    pub fn acl_function(&self, written: &str, arguments: &[Expr], syntax: &Expr) -> Option<Lowered> {
        let (namespace, name) = written.rsplit_once("::").unwrap_or(("", written));
        let (_, parameter) = CONVERSIONS.iter().find(|(known, _)| *known == name)?;
        let is_declared = match *parameter {
            "code" => namespace == "c10_npu",
            _ => matches!(namespace, "npu_preparation" | "at_npu::native::OpPreparation"),
        };
        if !is_declared && !matches!(namespace, "" | "OpPreparation") {
            return None;
        }
        Some(match arguments {
            [only] => self.conversion(name, only).map(|term| term.compiling_if(is_declared)),
            _ => Err(self.wrong_count(name, parameter, arguments, syntax)),
        })
    }

    fn conversion(&self, name: &str, operand: &Expr) -> Lowered {
        let stored_as = |acl| Term::apply(Builtin::DtypeOfAcl, [acl], Ty::Dtype);
        let of_code = |code| Term::apply(Builtin::AclOfCode, [code], Ty::AclDtype);
        Ok(match name {
            "GetAclDataType" => of_code(self.dtype_code(operand)?),
            "GetATenDType" => {
                let code = self.dtype_code(operand)?;
                let takes_it = code.form != Form::Scoped;
                stored_as(of_code(code)).compiling_if(takes_it)
            }
            "convert_to_scalar_type" => stored_as(self.typed(operand, &Ty::AclDtype)?),
            _ => Term::apply(Builtin::AclOfDtype, [self.typed(operand, &Ty::Dtype)?], Ty::AclDtype),
        })
    }

    /// C++ would take an `aclDataType` for a code too, and read it as another dtype.
    fn dtype_code(&self, syntax: &Expr) -> Result<Term, Stop> {
        match self.lower(syntax)? {
            code if code.ty == Ty::Int => self.concrete(code, syntax),
            other => Err(self.mismatch(syntax, &other.ty, "an integer dtype code").into()),
        }
    }
}

/// CANN keeps adding dtypes, so only a long name with the digits of a known one is taken for a slip.
fn misspelt(name: &str) -> Option<&'static str> {
    let is_near = |known: &&str| {
        known.len() >= 8
            && has_same_digits(known, name)
            && (is_typo_of(name, known) || known.starts_with(name) || name.starts_with(known))
    };
    AclDtype::ALL.iter().map(|known| known.name).find(is_near)
}
