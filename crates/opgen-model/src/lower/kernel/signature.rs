//! The kernel that a `launch` names, and what kind of value each of its parameters takes.

use std::cell::Cell;
use std::collections::HashMap;

use opgen_scan::kernel::{Kernel, Variable};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, limits, listed, plural};

use super::sources::Scanned;
use crate::shape::Dtype;
use crate::{KERNELS, NumberKind, NumberType};

pub(super) struct Signature {
    pub namespace: String,
    /// With its template arguments.
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Parameter>,
}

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
    Number(NumberType),
    Struct {
        ty: String,
        fields: Vec<Parameter>,
    },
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

/// `written` is a name, perhaps with namespaces and template arguments.
pub(super) fn find(written: &Text, files: &[&Scanned], report: &mut Diagnostics) -> Option<Signature> {
    let (path, arguments) = match written.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
        Some((path, arguments)) => (path.trim(), arguments.split(',').map(str::trim).collect()),
        None => (written.as_str(), Vec::new()),
    };
    let all =
        || files.iter().flat_map(|file| file.declarations.kernels.iter().map(move |kernel| (*file, kernel)));
    let is_named =
        |kernel: &Kernel| kernel.name == path || format!("{}::{}", kernel.namespace, kernel.name) == path;
    let place = |file: &Scanned, kernel: &Kernel| Span::new(file.id, kernel.range.clone());
    let name = path.rsplit("::").next().unwrap_or(path);
    let mut named = files
        .iter()
        .flat_map(|file| file.declarations.kernels.named(name).map(move |kernel| (*file, kernel)));
    let Some((file, kernel)) = named.find(|(_, kernel)| is_named(kernel)) else {
        let message = format!("`{KERNELS}/{}` has no `__global__` function `{path}`", files[0].file.path);
        let help = match all().next() {
            Some(_) => format!(
                "`launch` starts with one of its kernels: {}",
                listed(all().map(|(_, kernel)| &kernel.name))
            ),
            None => {
                "opgen reads a kernel's definition as it is written, and does not expand macros".to_owned()
            }
        };
        let declared = all().map(|(file, kernel)| (kernel.name.as_str(), place(file, kernel)));
        let absent = Diagnostic::new(Code::KernelSource, written.span(), message).help(help);
        // The edit leaves the template arguments as they are.
        let suggested = || {
            absent.suggest_declared(path, declared.clone()).suggest_at(
                written.span_of(0..path.len()),
                path,
                declared.map(|(name, _)| name),
            )
        };
        return report.fail(opgen_syntax::lookalike(written).unwrap_or_else(suggested));
    };
    let formals = &kernel.template_parameters;
    let required = formals.iter().filter(|formal| !formal.has_default).count();
    let is_plain = |argument: &&str| {
        !argument.is_empty() && argument.chars().all(|c| c.is_ascii_alphanumeric() || "_:- ".contains(c))
    };
    if !(required..=formals.len()).contains(&arguments.len()) || !arguments.iter().all(is_plain) {
        let message = format!("`{path}` takes {}", plural(formals.len(), "template argument"));
        let wrong = Diagnostic::new(Code::LaunchMismatch, written.span(), message)
            .label(place(file, kernel), "declared here");
        return report.fail(if formals.is_empty() {
            wrong
        } else {
            wrong.help(format!("write types or numbers, as in `{path}<half>`"))
        });
    }
    let bound = formals
        .iter()
        .zip(&arguments)
        .filter_map(|(formal, argument)| Some((formal.name.as_deref()?, *argument)));
    let types = Types { files, bound: bound.collect(), lookups: Cell::new(0) };
    Some(Signature {
        namespace: kernel.namespace.clone(),
        name: if formals.is_empty() {
            kernel.name.clone()
        } else {
            format!("{}<{}>", kernel.name, arguments.join(", "))
        },
        span: place(file, kernel),
        parameters: types.parameters(file, &kernel.parameters, &[]),
    })
}

struct Types<'a> {
    files: &'a [&'a Scanned],
    /// The kernel's template parameters, and their arguments.
    bound: HashMap<&'a str, &'a str>,
    /// How many names have been looked up. Nested structs could multiply them without end.
    lookups: Cell<usize>,
}

impl Types<'_> {
    /// `within` are the aliases and structs that are being resolved, so that a cycle ends.
    fn parameters(&self, file: &Scanned, variables: &[Variable], within: &[&str]) -> Vec<Parameter> {
        let parameter = |(index, variable): (usize, &Variable)| Parameter {
            name: variable.name.clone().unwrap_or_else(|| format!("argument_{index}")),
            span: Span::new(file.id, variable.range.clone()),
            has_default: variable.has_default,
            takes: self.takes(&variable.ty, within),
        };
        variables.iter().enumerate().map(parameter).collect()
    }

    fn takes(&self, tokens: &[String], within: &[&str]) -> Takes {
        let pointer = tokens.iter().position(|token| token == "*");
        let is_const = tokens[..pointer.unwrap_or(0)].iter().any(|token| token == "const");
        let is_noise =
            |token: &&str| token.starts_with("__") || matches!(*token, "const" | "volatile" | "struct" | "&");
        let words = tokens.iter().map(String::as_str).filter(|token| !is_noise(token));
        let words: Vec<&str> = words.map(|word| self.bound.get(word).copied().unwrap_or(word)).collect();
        let spelt = |words: &[&str]| words.join(" ").replace(" :: ", "::");
        match &words[..] {
            ["GM_ADDR"] => Takes::Pointer { pointee: "uint8_t".to_owned(), dtype: None, is_const },
            [pointee @ .., "*"] => {
                let pointee = spelt(pointee);
                let dtype = match self.named(&pointee, within) {
                    Takes::Number(ty) => {
                        NUMBERS.iter().find(|row| row.0 == ty.name).and_then(|row| Dtype::from_torch(row.3))
                    }
                    _ => None,
                };
                Takes::Pointer { pointee, dtype, is_const }
            }
            [item @ .., "["] => Takes::Other(format!("{}[]", spelt(item))),
            _ => self.named(&spelt(&words), within),
        }
    }

    fn named(&self, ty: &str, within: &[&str]) -> Takes {
        let short = ty.rsplit("::").next().unwrap_or(ty);
        if let Some(&(name, _, kind, _)) = NUMBERS.iter().find(|row| row.0 == short || row.1.contains(&short))
        {
            return Takes::Number(NumberType { name, kind });
        }
        self.lookups.update(|count| count + 1);
        let is_endless = within.contains(&short)
            || within.len() > limits::TYPE_DEPTH
            || self.lookups.get() > limits::ARGUMENTS;
        let within = [within, &[short]].concat();
        for file in self.files.iter().filter(|_| !is_endless) {
            if let Some(record) = file.declarations.structs.named(short).next() {
                return Takes::Struct {
                    ty: ty.to_owned(),
                    fields: self.parameters(file, &record.fields, &within),
                };
            }
            if let Some(meant) = file.declarations.aliases.named(short).next() {
                return self.takes(meant, &within);
            }
        }
        Takes::Other(ty.to_owned())
    }
}
