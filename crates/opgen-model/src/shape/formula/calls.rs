//! The types of calls in a formula: of the spec's ops, of ATen, of constructors and of C++'s own library.

use itertools::Itertools;
use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::{Argument, BaseType, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Span, plural};

use super::signatures::{self, Signature};
use super::types::CppType::{self, *};
use super::types::{Fit, template};
use super::{Adjustment, Callee, Meaning, Typing};
use crate::reserved;
use crate::shape::{Rules, functions};

/// The arguments of a call, and their types.
type Arguments<'a> = (&'a [Expr], &'a [CppType]);

#[rustfmt::skip]
const MATH: [&str; 21] = [
    "sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "tanh", "erf",
    "floor", "ceil", "round", "trunc", "fabs", "abs", "pow",
];

/// The helpers of PyTorch's formulas that both targets have.
const HELPERS: [&str; 2] = ["maybe_multiply", "not_implemented"];

/// The other bare names that a package's formula can call.
#[rustfmt::skip]
const UNTYPED: [&str; 12] = [
    "get", "make_tuple", "Half", "BFloat16", "SymBool", "DimVector", "SymDimVector", "SmallVector", "ArrayRef", "List",
    "OptionalArrayRef", "DeviceIndex",
];

/// Private functions change with each release of torch, and a formula has no use for an out form.
pub(super) fn is_unjudged(name: &str) -> bool {
    name.starts_with('_') || name.ends_with("_out") || name.ends_with("_outf")
}

impl Typing<'_> {
    pub fn function(&mut self, name: &str, callee: &Expr, arguments: &[Expr], syntax: &Expr) -> CppType {
        let (scope, span) = (self.scope, self.span(callee));
        let Some(ops) = scope.callees(name) else { return Unknown };
        if ops.is_empty() && CppType::from_cpp(name) != Unknown {
            return self.construct(name, arguments, false, syntax);
        }
        let given = self.all(arguments);
        let call = (arguments, &given[..]);
        if !ops.is_empty() {
            return self.op(name, span, &ops, call);
        }
        if scope.meaning(name).is_some() {
            let hidden = self.fault(
                Code::TypeMismatch,
                callee,
                format!("`{name}` is a value here, and not a function"),
            );
            return self.fail(hidden.help(format!("for ATen's function, write `at::{name}`")));
        }
        if !self.is_visible(name, callee) {
            return Unknown;
        }
        let (path, template) = template(name);
        let refusal = match path.trim_start_matches("::").trim_start_matches("std::") {
            "div" | "ldiv" | "lldiv" if given.iter().all(CppType::is_number) => {
                Some("crashes on a zero; write `/` and `%`, which raise")
            }
            out if out.starts_with("at::") && (out.ends_with("_out") || out.ends_with("_outf")) => {
                Some("writes a tensor, which a formula cannot; call the form that returns one")
            }
            _ => None,
        };
        if let Some(why) = refusal {
            return self.fail(Diagnostic::new(Code::TypeMismatch, span, format!("`{name}` {why}")));
        }
        let is_math = MATH.contains(&path) && !given.iter().any(|ty| matches!(ty.plain(), Tensor | Unknown));
        match path.trim_start_matches("::").split_once("::") {
            Some(("std", short)) => self.standard(short, template, span, call),
            None if is_math => self.standard(path, template, span, call),
            Some(("at", short)) if !short.contains("::") => self.aten(short, true, callee, call),
            None => self.aten(path, false, callee, call),
            Some(_) => Unknown,
        }
    }

    fn aten(&mut self, name: &str, is_qualified: bool, callee: &Expr, arguments: Arguments<'_>) -> CppType {
        let (overloads, span) = (signatures::overloads("", name), self.span(callee));
        if !is_qualified && overloads.is_empty() && functions::is_own(name, &Rules::new(&[].into(), false)) {
            let absent = Diagnostic::new(Code::UnknownName, span, format!("a formula cannot call `{name}`"));
            return self.fail(absent.help("call it in the entry of an op that the formula calls"));
        }
        let is_reserved = || reserved::GLOBALS.has(name) || reserved::FUNCTION_MACROS.has(name);
        let may_be_helper =
            !is_qualified && !HELPERS.contains(&name) && (self.scope.is_in_fork() || is_reserved());
        if may_be_helper && overloads.is_empty() {
            return Unknown;
        }
        if may_be_helper && self.scope.is_in_fork() {
            return result_of(&best(&overloads, arguments.1));
        }
        if !overloads.is_empty() {
            return self.resolve(name, span, &overloads, arguments, Some(""));
        }
        // It may be a type, or a function of `std` that argument-dependent lookup finds.
        let is_capital = !name.starts_with(|c: char| c.is_ascii_lowercase());
        if is_unjudged(name) || (is_capital && is_qualified) || UNTYPED.contains(&name) {
            return Unknown;
        }
        let message = match is_qualified {
            true => format!("ATen has no function `{name}`"),
            false => format!("`{name}` is neither an op of this package nor a function of ATen"),
        };
        let unknown = Diagnostic::new(Code::UnknownName, span, message);
        let short = self.text.span_of(callee.range.end.saturating_sub(name.len())..callee.range.end);
        self.fail(match signatures::overloads(".", name).is_empty() {
            true if is_capital => unknown.help(format!("if it is a type of ATen's, write `at::{name}`")),
            true => unknown.suggest_at(short, name, signatures::names("")),
            false => unknown.help(format!("it is a method of a tensor, as in `grad.{name}(...)`")),
        })
    }

    fn op(&mut self, name: &str, span: Span, ops: &[Callee<'_>], call: Arguments<'_>) -> CppType {
        let (arguments, given) = call;
        let signatures: Vec<Signature> = ops.iter().map(|op| self.signature(op.schema, call)).collect();
        // The number of arguments has been checked, and a helper of a fork may take another.
        if !signatures.iter().any(|signature| signature.takes(given.len())) {
            return Unknown;
        }
        let suited = ops.iter().zip(&signatures).filter(|(_, signature)| signature.suits(given));
        for (place, (syntax, ty)) in arguments.iter().zip(given).enumerate() {
            let strict = |(op, _): (&Callee<'_>, _)| {
                let argument = &op.schema.arguments[place];
                op.strict.contains(&argument.name.as_str()).then(|| CppType::of(&argument.ty))
            };
            self.keep_absent(syntax, ty, suited.clone().map(strict));
        }
        self.resolve(name, span, &signatures, call, None)
    }

    /// Makes an argument absent if it is undefined, where each overload that may be called takes an optional.
    fn keep_absent(
        &mut self,
        syntax: &Expr,
        given: &CppType,
        mut wanted: impl Iterator<Item = Option<CppType>>,
    ) {
        let Ok(Some(wanted)) = wanted.all_equal_value() else { return };
        match (given, &wanted, &syntax.kind) {
            (Saved(_), Optional(_), _) => _ = self.held(syntax, given),
            (Braces(types), List(item), ExprKind::Braces(_, items)) => {
                for (syntax, ty) in items.iter().zip(types) {
                    self.keep_absent(syntax, ty, std::iter::once(Some((**item).clone())));
                }
            }
            (Tensor | Unknown | Optional(_), ..) if wanted == Tensor.optional() => {
                self.adjust(syntax, Adjustment::IfDefined)
            }
            _ => {}
        }
    }

    /// The function through which a formula calls the op.
    fn signature(&self, schema: &Schema, (arguments, given): Arguments<'_>) -> Signature {
        let in_fork = self.scope.is_in_fork();
        let parameter = |(place, argument): (usize, &Argument)| {
            let is_saved = |syntax: &Expr| {
                matches!(syntax.as_name().and_then(|name| self.scope.meaning(name)), Some(Meaning::Saved(_)))
            };
            let is_sizes = matches!(
                argument.ty.required().element(),
                Some(Type::Base(BaseType::Int | BaseType::SymInt))
            );
            // A package's ops take any list of integers, symbolic or not.
            let as_any_sizes = |ty: &CppType| {
                let lists = [Int.list(), SymInt.list(), Int.list().optional(), SymInt.list().optional()];
                lists.into_iter().find(|list| ty.fit(list).is_some())
            };
            let is_written = in_fork && argument.is_written() && argument.ty == Type::TENSOR;
            match given.get(place).filter(|_| is_sizes && !in_fork).and_then(as_any_sizes) {
                Some(list) => list,
                None if is_written && arguments.get(place).is_some_and(|it| !is_saved(it)) => WrittenTensor,
                None => CppType::of(&argument.ty),
            }
        };
        let mut results: Vec<CppType> = schema.returns.iter().map(|result| CppType::of(&result.ty)).collect();
        Signature {
            parameters: schema.arguments.iter().enumerate().map(parameter).collect(),
            required: schema.required_count(),
            is_variadic: false,
            result: match results.len() {
                0 => Void,
                1 => results.remove(0),
                _ => Tuple(results),
            },
        }
    }

    /// `owner` is the prefix of the overloads in the tables of signatures, if they come from there.
    pub fn resolve(
        &mut self,
        name: &str,
        span: Span,
        overloads: &[Signature],
        (arguments, given): Arguments<'_>,
        owner: Option<&str>,
    ) -> CppType {
        let suited = best(overloads, given);
        let is_ambiguous = |place: &usize| {
            let differ = !suited.iter().map(|signature| signature.parameters.get(*place)).all_equal();
            given[*place] == Braces(Vec::new()) && differ && owner.is_some() && !given.contains(&Unknown)
        };
        if let Some(place) = (0..given.len()).find(is_ambiguous) {
            return self.operand(&arguments[place]);
        }
        // These differ only in parameters that the call leaves out, so C++ cannot choose.
        if let [one, other] = suited[..]
            && owner.is_some()
            && !given.contains(&Unknown)
            && one.parameters != other.parameters
            && one.parameters.iter().take(given.len()).eq(other.parameters.iter().take(given.len()))
        {
            let message = format!("this call of `{name}` could mean `{one}` or `{other}`");
            return self
                .fail(Diagnostic::new(Code::TypeMismatch, span, message).help("pass the next argument too"));
        }
        if !suited.is_empty() {
            let saved = arguments
                .iter()
                .zip(given)
                .enumerate()
                .filter(|(_, (_, ty))| owner.is_some() && ty.has_saved());
            for (place, (syntax, ty)) in saved {
                self.keep_absent(
                    syntax,
                    ty,
                    suited.iter().map(|signature| signature.parameters.get(place).cloned()),
                );
            }
            return result_of(&suited);
        }
        let counted = overloads.iter().filter(|signature| signature.takes(given.len()));
        let nearest = counted.map(|signature| (signature.fits(given).len(), signature));
        let mut fault = match nearest.max_by_key(|(place, _)| *place) {
            Some((place, signature)) => {
                let wanted = match &signature.parameters[place] {
                    WrittenTensor => format!("a variable for `{name}` to write"),
                    ty => format!("`{ty}` for `{name}`"),
                };
                self.mismatch_of(&arguments[place], &given[place], &wanted)
            }
            None => {
                let message = format!("`{name}` does not take {}", plural(given.len(), "argument"));
                let forms = overloads.iter().map(|signature| format!("`{signature}`")).join(" or ");
                Diagnostic::new(Code::TypeMismatch, span, message).help(format!("it takes {forms}"))
            }
        };
        let symbolic = format!("{name}_symint");
        if owner.is_some_and(|owner| !best(&signatures::overloads(owner, &symbolic), given).is_empty()) {
            fault = fault.help(format!("for symbolic sizes, call `{symbolic}`"));
        }
        self.fail(fault)
    }

    /// Types a call of a function of `std`.
    fn standard(&mut self, name: &str, template: Option<&str>, span: Span, call: Arguments<'_>) -> CppType {
        let (arguments, given) = call;
        let is_deduced =
            template.is_none() && (MATH.contains(&name) || ["make_tuple", "tuple"].contains(&name));
        if let Some(place) = given.iter().position(|ty| is_deduced && matches!(ty, Braces(_))) {
            return self.operand(&arguments[place]);
        }
        match (name, template, given) {
            ("make_tuple" | "tuple", None, _) => Tuple(given.to_vec()),
            ("get", Some(place), [found]) => match (found, place.parse::<usize>()) {
                (Unknown, _) | (Tuple(_), Err(_)) => Unknown,
                (Tuple(items), Ok(place)) if place < items.len() => items[place].clone(),
                (Mask(size), Ok(place)) if place < *size => Bool,
                _ => self.mismatch(&arguments[0], found, &format!("a tuple with an item {place}")),
            },
            ("min" | "max" | "clamp", _, [first, _, ..]) => {
                let count = if name == "clamp" { 3 } else { 2 };
                let ty = template.map_or_else(|| first.clone(), CppType::from_cpp);
                let differs = |other: &&CppType| **other != ty && **other != Unknown;
                match given.iter().find(differs) {
                    _ if ty == Unknown || given.len() != count => Unknown,
                    _ if !ty.is_number() => self.mismatch(&arguments[0], first, "a number"),
                    Some(other) if template.is_none() && other.is_number() => {
                        let message =
                            format!("`std::{name}` takes numbers of one type, and not `{ty}` with `{other}`");
                        let mixed = Diagnostic::new(Code::TypeMismatch, span, message);
                        self.fail(mixed.help(format!(
                            "name the type, as in `std::{name}<int64_t>` or `std::{name}<double>`"
                        )))
                    }
                    _ => self.resolve(name, span, &[Signature::new(vec![ty.clone(); count], ty)], call, None),
                }
            }
            ("abs", _, [number]) if number.is_arithmetic() && *number != Unsigned => number.widest(&Int32),
            _ if MATH.contains(&name) => {
                let result = match given {
                    _ if given.contains(&Unknown) => Unknown,
                    [Float32] | [Float32, Float32] => Float32,
                    _ => Float,
                };
                let count = if name == "pow" { 2 } else { 1 };
                self.resolve(name, span, &[Signature::new(vec![Float; count], result)], call, None)
            }
            _ => Unknown,
        }
    }

    /// Types a cast, or a call of a constructor.
    pub fn construct(&mut self, name: &str, arguments: &[Expr], is_braced: bool, syntax: &Expr) -> CppType {
        let (ty, given) = (CppType::from_cpp(name), self.all(arguments));
        if !self.is_visible(name, syntax) {
            return Unknown;
        }
        let is_enumeration = |ty: &CppType| matches!(ty, Dtype | Layout | MemoryFormat);
        let braces = Braces(given.clone());
        match (&ty, &given[..]) {
            (Unknown, _) if template(name).0 == "std::tuple" && !given.is_empty() => {
                Tuple(vec![Unknown; given.len()])
            }
            (List(_), [_, ..]) if is_braced && braces.fit(&ty).is_none() && given != [ty.clone()] => {
                self.mismatch(syntax, &braces, &format!("`{ty}`"))
            }
            (Optional(_) | Bool, [found @ (Saved(_) | Optional(_))])
                if ty == Bool || found.fit(&ty).is_some() =>
            {
                self.held(&arguments[0], found);
                ty
            }
            (List(_) | Device | Generator | Dimname, _) | (SymFloat, [SymInt]) => ty,
            (_, [found])
                if is_enumeration(found) && ty.is_arithmetic()
                    || found.is_integer() && is_enumeration(&ty) =>
            {
                ty
            }
            (_, [found]) if found.fit(&ty).is_none() => {
                self.mismatch(&arguments[0], found, &format!("what can become `{ty}`"))
            }
            _ => ty,
        }
    }
}

/// Selects the overloads that suit the arguments, except those that another suits better.
fn best<'s>(overloads: &'s [Signature], given: &[CppType]) -> Vec<&'s Signature> {
    let suiting = overloads.iter().filter(|signature| signature.suits(given));
    let suited: Vec<_> = suiting.map(|signature| (signature, signature.fits(given))).collect();
    let is_beaten = |fits: &Vec<Fit>| {
        suited
            .iter()
            .any(|(_, other)| other != fits && other.iter().zip(fits).all(|(other, own)| other <= own))
    };
    suited.iter().filter(|(_, fits)| !is_beaten(fits)).map(|(signature, _)| *signature).collect()
}

fn result_of(overloads: &[&Signature]) -> CppType {
    overloads.iter().map(|signature| &signature.result).all_equal_value().map_or(Unknown, Clone::clone)
}
