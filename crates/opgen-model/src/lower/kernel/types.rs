//! What kind of value a type of Ascend C takes, through its aliases and the kernel's template arguments.

use std::cell::Cell;
use std::collections::HashMap;

use itertools::Itertools;
use opgen_scan::kernel::{Declarations, Meaning, NamedType, Variable};
use opgen_syntax::expr::{self, Expr, ExprKind};
use opgen_syntax::{Span, Text, limits};

use crate::cann::op_def;
use crate::lower::sources::Unit;
use crate::shape::Dtype;
use crate::{NumberKind, NumberType};

/// A parameter, or a field of one.
pub(super) struct Parameter {
    pub name: String,
    pub span: Span,
    pub has_default: bool,
    pub takes: Takes,
}

pub(super) enum Takes {
    Pointer {
        pointee: String,
        dtype: Option<Dtype>,
        is_const: bool,
    },
    /// It holds the name of the enum, if it is one.
    Number(NumberType, Option<String>),
    Struct {
        ty: String,
        fields: Vec<Parameter>,
    },
    Array(Box<Takes>, u64),
    /// A type that opgen cannot make a value of.
    Other(String),
}

const fn integer(bits: u8, signed: bool) -> NumberKind {
    NumberKind::Integer { bits, signed }
}

/// Each type, its other spellings, and the dtype of a tensor of it. A pointer to `uint8_t` is
/// `GM_ADDR`, which takes any tensor.
const NUMBERS: [(&str, &[&str], NumberKind, &str); 13] = [
    ("bool", &[], NumberKind::Bool, "bool"),
    ("int8_t", &["signed char"], integer(8, true), "int8"),
    ("uint8_t", &["unsigned char"], integer(8, false), ""),
    ("int16_t", &["short", "short int"], integer(16, true), "int16"),
    ("uint16_t", &["unsigned short", "unsigned short int"], integer(16, false), ""),
    ("int32_t", &["int", "signed", "signed int"], integer(32, true), "int32"),
    ("uint32_t", &["unsigned", "unsigned int"], integer(32, false), ""),
    ("int64_t", &["long", "long int", "long long", "ptrdiff_t"], integer(64, true), "int64"),
    ("uint64_t", &["unsigned long", "unsigned long long", "size_t"], integer(64, false), ""),
    ("float", &[], NumberKind::Real, "float32"),
    ("double", &[], NumberKind::Real, "float64"),
    ("half", &[], NumberKind::ShortReal, "float16"),
    ("bfloat16_t", &[], NumberKind::ShortReal, "bfloat16"),
];

pub(super) struct Types<'a> {
    declarations: &'a Declarations,
    /// The kernel's template parameters, and their arguments.
    bound: HashMap<&'a str, &'a str>,
    /// How many names have been looked up. Nested structs could multiply them without end.
    lookups: Cell<usize>,
}

/// Where a name is written.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub namespace: &'a str,
    /// It counts the definitions that led here, so that a cycle ends.
    pub depth: usize,
}

/// The value of an array's length.
pub(crate) fn constant_in(unit: &Unit, text: &str) -> Option<u64> {
    Types::new(&unit.declarations, HashMap::new()).constant(text, 0)
}

impl<'a> Types<'a> {
    pub fn new(declarations: &'a Declarations, bound: HashMap<&'a str, &'a str>) -> Self {
        Self { declarations, bound, lookups: Cell::new(0) }
    }

    pub fn parameters(&self, variables: &[Variable], site: Site<'_>) -> Vec<Parameter> {
        let parameter = |(index, variable): (usize, &Variable)| Parameter {
            name: variable.name.clone().unwrap_or_else(|| format!("argument_{index}")),
            span: variable.span,
            has_default: variable.has_default,
            takes: variable.lengths.iter().rev().fold(self.takes(&variable.ty, site), |item, length| {
                match self.constant(length, 0) {
                    Some(length) => Takes::Array(Box::new(item), length),
                    None => Takes::Other(format!("{}[{length}]", variable.ty.join(" "))),
                }
            }),
        };
        variables.iter().enumerate().map(parameter).collect()
    }

    fn takes(&self, tokens: &[String], site: Site<'_>) -> Takes {
        let pointer = tokens.iter().position(|token| token == "*");
        let is_const = tokens[..pointer.unwrap_or(0)].iter().any(|token| token == "const");
        let is_noise = |token: &&str| {
            token.starts_with("__") || matches!(*token, "const" | "volatile" | "struct" | "enum" | "&")
        };
        let words = tokens.iter().map(String::as_str).filter(|token| !is_noise(token));
        let words: Vec<&str> = words.map(|word| self.bound.get(word).copied().unwrap_or(word)).collect();
        let spelt = |words: &[&str]| words.join(" ").replace(" ::", "::").replace(":: ", "::");
        match &words[..] {
            ["GM_ADDR"] => Takes::Pointer { pointee: "uint8_t".to_owned(), dtype: None, is_const },
            [pointee @ .., "*"] => {
                let pointee = spelt(pointee);
                let dtype = match self.named(&pointee, site) {
                    Takes::Number(ty, _) => {
                        NUMBERS.iter().find(|row| row.0 == ty.name).and_then(|row| Dtype::from_torch(row.3))
                    }
                    _ => None,
                };
                Takes::Pointer { pointee, dtype, is_const }
            }
            _ => self.named(&spelt(&words), site),
        }
    }

    pub fn named(&self, written: &str, site: Site<'_>) -> Takes {
        let short = written.rsplit("::").next().unwrap_or(written);
        if let Some(&(name, _, kind, _)) = NUMBERS.iter().find(|row| row.0 == short || row.1.contains(&short))
        {
            return Takes::Number(NumberType { name, kind }, None);
        }
        let other = || Takes::Other(written.to_owned());
        let Some(found) = self.look_up(written, short, site) else { return other() };
        let inside = Site { namespace: &found.namespace, depth: site.depth + 1 };
        match &found.meaning {
            Meaning::Alias(meant) => self.takes(meant, inside),
            Meaning::Enum(base) => {
                match if base.is_empty() { self.named("int", inside) } else { self.takes(base, inside) } {
                    Takes::Number(ty, _) => Takes::Number(ty, Some(found.path())),
                    _ => other(),
                }
            }
            Meaning::Struct { bases, fields } => {
                let mut all = Vec::new();
                for base in bases {
                    let Takes::Struct { fields, .. } = self.named(base, inside) else { return other() };
                    all.extend(fields);
                }
                all.extend(self.parameters(fields, inside));
                Takes::Struct { ty: found.path(), fields: all }
            }
        }
    }

    /// The innermost of the enclosing namespaces wins. Any other may have been opened by `using namespace`.
    fn look_up(&self, written: &str, short: &str, site: Site<'_>) -> Option<&'a NamedType> {
        self.spend(site.depth)?;
        let suffix = format!("::{}", written.trim_start_matches("::"));
        let around = format!("::{}::", site.namespace);
        let nearness = |ty: &'a NamedType| {
            let path = format!("::{}", ty.path());
            let outer = path.strip_suffix(&suffix)?;
            Some((ty, around.starts_with(&format!("{outer}::")).then_some(outer.len())))
        };
        let candidates = self.declarations.types.named(short).filter_map(nearness);
        candidates.min_by_key(|(_, nearness)| std::cmp::Reverse(*nearness)).map(|(ty, _)| ty)
    }

    fn spend(&self, depth: usize) -> Option<()> {
        self.lookups.update(|count| count + 1);
        (depth <= limits::TYPE_DEPTH && self.lookups.get() <= limits::ARGUMENTS).then_some(())
    }

    /// Evaluates an array's length, which may use constants and simple arithmetic.
    fn constant(&self, text: &str, depth: usize) -> Option<u64> {
        self.spend(depth)?;
        self.value(&expr::parse(&Text::standing_for(text, Span::default())).ok()?, depth)
    }

    fn value(&self, expression: &Expr, depth: usize) -> Option<u64> {
        match &expression.kind {
            ExprKind::Number(digits) => op_def::integer(digits)?.try_into().ok(),
            ExprKind::Name(path) => {
                let mut values = self.declarations.constants.named(path.rsplit("::").next()?);
                self.constant(values.all_equal_value().ok()?, depth + 1)
            }
            ExprKind::Cast(_, operand) => self.value(operand, depth),
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.value(left, depth)?, self.value(right, depth)?);
                match *operator {
                    "+" => left.checked_add(right),
                    "-" => left.checked_sub(right),
                    "*" => left.checked_mul(right),
                    "/" => left.checked_div(right),
                    "<<" => left.checked_shl(right.try_into().ok()?),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
