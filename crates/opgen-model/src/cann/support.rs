//! The dtypes and formats of an operand. Position `i` of every operand is one supported combination.

use itertools::Itertools;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, plural};

use crate::shape::{AclDtype, Dtype};

#[derive(Clone, Copy, Debug)]
pub struct DataType {
    /// Its name in prototypes and op-info files.
    pub name: &'static str,
    /// Its name in `ge::DataType`, such as `DT_FLOAT16`.
    pub ge: &'static str,
}

#[derive(Clone, Debug)]
pub struct Support {
    /// Each dtype or group of them as it was spelt, with its format.
    pub written: Vec<(String, &'static str)>,
    pub combinations: Vec<(DataType, &'static str)>,
}

#[rustfmt::skip]
const TYPES: &[(&str, &str)] = &[
    ("float", "DT_FLOAT"), ("float32", "DT_FLOAT"), ("float16", "DT_FLOAT16"), ("bfloat16", "DT_BF16"),
    ("double", "DT_DOUBLE"), ("bool", "DT_BOOL"), ("int2", "DT_INT2"), ("int4", "DT_INT4"), ("int8", "DT_INT8"),
    ("int16", "DT_INT16"), ("int32", "DT_INT32"), ("int64", "DT_INT64"), ("uint1", "DT_UINT1"),
    ("uint8", "DT_UINT8"), ("uint16", "DT_UINT16"), ("uint32", "DT_UINT32"), ("uint64", "DT_UINT64"),
    ("qint8", "DT_QINT8"), ("qint16", "DT_QINT16"), ("qint32", "DT_QINT32"), ("quint8", "DT_QUINT8"),
    ("quint16", "DT_QUINT16"), ("complex32", "DT_COMPLEX32"), ("complex64", "DT_COMPLEX64"),
    ("complex128", "DT_COMPLEX128"), ("string", "DT_STRING"), ("resource", "DT_RESOURCE"),
    ("variant", "DT_VARIANT"), ("hifloat8", "DT_HIFLOAT8"), ("float8_e5m2", "DT_FLOAT8_E5M2"),
    ("float8_e4m3fn", "DT_FLOAT8_E4M3FN"), ("float8_e8m0", "DT_FLOAT8_E8M0"),
    ("float4_e2m1", "DT_FLOAT4_E2M1"), ("float4_e1m2", "DT_FLOAT4_E1M2"),
];

/// msopgen's short names, and its groups in its order.
#[rustfmt::skip]
const OTHER_NAMES: &[(&str, &str)] = &[
    ("half", "float16"), ("fp16", "float16"), ("fp32", "float32"), ("bf16", "bfloat16"),
    ("IndexNumberType", "int32 int64"),
    ("quantizedtype", "qint8 quint8 qint16 quint16 qint32"),
    ("realnumbertype", "float16 float double int8 int16 int32 int64 uint8 uint16 uint32 uint64"),
    ("numbertype", "float16 float double int8 int16 int32 int64 uint8 uint16 uint32 uint64 qint8 quint8 \
                    complex32 complex64 complex128 qint32 int2"),
    ("BasicType", "float double int32 uint8 int16 int8 complex32 complex64 int64 qint8 quint8 qint32 qint16 \
                   quint16 uint16 complex128 float16 uint32 uint64 int2"),
    ("all", "float double int32 uint8 int16 int8 string complex32 complex64 int64 bool qint8 quint8 qint32 \
             bfloat16 qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64 int2"),
];

/// The values of `ge::Format`, without `FORMAT_`.
const FORMATS: &str = "ND NCHW NHWC NCL NC CN MD CHWN HWCN NCDHW NDHWC DHWCN DHWNC NC1HWC0 NC1HWC0_C04 NHWC1C0 \
    NDC1HWC0 NC1C0HWPAD NC1KHKWHWC0 C1HWNC0 C1HWNCoC0 C1HWC0 FSR_NCHW FRACTAL_NZ FRACTAL_NZ_C0_16 \
    FRACTAL_NZ_C0_32 FRACTAL_Z FRACTAL_ZZ FRACTAL_Z_C04 FRACTAL_Z_G FRACTAL_Z_3D FRACTAL_Z_3D_TRANSPOSE \
    FRACTAL_Z_WINO FRACTAL_ZN_LSTM FRACTAL_ZN_RNN ND_RNN_BIAS FRACTAL_DECONV FRACTAL_DECONV_TRANSPOSE \
    FRACTAL_DECONV_SP_STRIDE_TRANS FRACTAL_DECONV_SP_STRIDE8_TRANS BN_WEIGHT FILTER_HWCK \
    HASHTABLE_LOOKUP_LOOKUPS HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE HASHTABLE_LOOKUP_OUTPUT \
    HASHTABLE_LOOKUP_HITS NULL";

/// Real operators have up to a few hundred.
pub(super) const MOST_COMBINATIONS: usize = 4096;

impl PartialEq for DataType {
    fn eq(&self, other: &Self) -> bool {
        self.ge == other.ge
    }
}

impl DataType {
    /// Takes a prototype's name, torch's or C++'s.
    pub fn named(name: &str) -> Option<Self> {
        let name = match OTHER_NAMES.iter().find(|(other, _)| *other == name) {
            Some((_, meant)) => meant,
            None => name.trim_start_matches("ge::"),
        };
        let of_torch = || {
            let acl = AclDtype::ALL.iter().find(|acl| acl.torch == Some(name))?;
            TYPES.iter().find(|(_, ge)| ge.strip_prefix("DT_") == Some(acl.name))
        };
        let found = TYPES.iter().find(|(own, ge)| [own, ge].contains(&&name)).or_else(of_torch);
        found.map(|&(name, ge)| Self { name, ge })
    }

    pub fn of(dtype: Dtype) -> Option<Self> {
        Self::named(dtype.torch)
    }

    pub fn torch(self) -> Option<Dtype> {
        Dtype::from_torch(self.name)
    }
}

impl Support {
    /// A single dtype or format stands for as many as the other list has. With no format, that is `ND`.
    pub fn read(dtypes: &[Text], formats: &[Text], span: Span, report: &mut Diagnostics) -> Option<Self> {
        let members = every(dtypes.iter().map(|name| report.take(members(name))));
        let mut formats = every(formats.iter().map(|name| report.take(format(name))))?;
        formats.extend(formats.is_empty().then_some("ND"));
        let is_known_to_msopgen = |name: &str| OTHER_NAMES.iter().any(|(other, _)| *other == name);
        let mut columns: Vec<(String, Vec<DataType>)> = (dtypes.iter().zip(members?))
            .map(|(name, types)| {
                (if is_known_to_msopgen(name) { name } else { types[0].name }.to_owned(), types)
            })
            .collect();
        let count: usize = columns.iter().map(|(_, types)| types.len()).sum();
        if formats.len() == count && columns.len() < count {
            let types = columns.into_iter().flat_map(|(_, types)| types);
            columns = types.map(|dtype| (dtype.name.to_owned(), vec![dtype])).collect();
        }
        let invalid = |message| Diagnostic::new(Code::InvalidOperator, span, message);
        let length = columns.len().max(formats.len());
        if columns.is_empty() {
            return report.fail(invalid("this operand has no dtype".to_owned()));
        } else if [columns.len(), formats.len()].iter().any(|&own| own != 1 && own != length) {
            let counts = [plural(columns.len(), "dtype"), plural(formats.len(), "format")].join(" and ");
            let help = "give as many of each, or one of either";
            return report.fail(invalid(format!("this operand has {counts}")).help(help));
        }
        let pairs = columns.iter().cycle().zip(formats.iter().cycle()).take(length);
        let combinations =
            pairs.clone().flat_map(|((_, types), format)| types.iter().map(|dtype| (*dtype, *format)));
        let combinations: Vec<_> = combinations.take(MOST_COMBINATIONS + 1).collect();
        if combinations.len() > MOST_COMBINATIONS {
            let message = format!("this operand has more than the limit of {MOST_COMBINATIONS} dtypes");
            return report.fail(Diagnostic::new(Code::LimitExceeded, span, message));
        }
        Some(Self {
            written: pairs.map(|((name, _), format)| (name.clone(), *format)).collect(),
            combinations,
        })
    }

    /// Makes the operands' lists equally long, by repeating those that have a single combination.
    pub fn align(operands: &mut [(&Text, &mut Self)], report: &mut Diagnostics) -> Option<()> {
        let lengths = operands.iter().map(|(name, support)| (*name, support.combinations.len()));
        let Some((first, length)) = lengths.into_iter().find(|(_, length)| *length > 1) else {
            return Some(());
        };
        for (name, support) in operands {
            match support.combinations.len() {
                1 => {
                    support.written = vec![support.written[0].clone(); length];
                    support.combinations = vec![support.combinations[0]; length];
                }
                own if own == length => {}
                own => {
                    let message = format!("`{name}` has {own} dtypes, and `{first}` has {length}");
                    return report.fail(
                        Diagnostic::new(Code::InvalidOperator, name.span(), message)
                            .label(first.span(), format!("{length} here"))
                            .help("the lists are columns: the same position in each is one supported combination"),
                    );
                }
            }
        }
        Some(())
    }

    /// Lists its dtypes in order, without repeats.
    pub fn distinct_types(&self) -> Vec<DataType> {
        self.combinations.iter().map(|(dtype, _)| *dtype).unique_by(|dtype| dtype.ge).collect()
    }
}

fn members(name: &Text) -> Result<Vec<DataType>, Diagnostic> {
    let group = OTHER_NAMES.iter().find(|(group, _)| *group == name.as_str());
    let names = group.map_or(vec![name.as_str()], |(_, members)| members.split_whitespace().collect());
    names.into_iter().map(DataType::named).collect::<Option<_>>().ok_or_else(|| {
        Diagnostic::new(Code::InvalidValue, name.span(), format!("`{name}` is not one of CANN's dtypes"))
            .help("they are written as in `float16`, `bfloat16` and `int32`")
            .suggest(name, TYPES.iter().chain(OTHER_NAMES).map(|(known, _)| *known))
    })
}

fn format(name: &Text) -> Result<&'static str, Diagnostic> {
    FORMATS.split_whitespace().find(|known| *known == name.as_str()).ok_or_else(|| {
        Diagnostic::new(Code::InvalidValue, name.span(), format!("`{name}` is not one of CANN's formats"))
            .help("they are written as in `ND`, `NCHW` and `FRACTAL_NZ`")
            .suggest(name, FORMATS.split_whitespace())
    })
}
