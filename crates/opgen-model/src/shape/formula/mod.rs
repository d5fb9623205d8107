//! The types in a derivative's formula. A formula is never translated, so it needs no term, but it can call all
//! of ATen. This finds what would not compile, and where the text needs an [`Adjustment`] to mean what it says.
//! What opgen cannot see has an unknown type, which suits any place.

mod adjustment;
mod calls;
mod members;
mod operators;
mod signatures;
mod types;

use std::ops::Range;

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::{Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::lower::misspelt_dtype;
use super::namespaces::unqualified;
use super::{Cpp, Dtype};
pub use adjustment::{Adjustment, TypedFormula};
use types::CppType::{self, *};

/// What a name in a formula stands for.
pub(crate) enum Meaning<'a> {
    /// An argument or a result, as backward finds it.
    Saved(&'a Type),
    /// An argument as the op was given it.
    Given(&'a Type),
    Gradient,
    Gradients,
    /// `grad_input_mask`, with an item for each of this many arguments.
    Mask(usize),
    Flag,
}

/// An overload of one of the spec's own ops.
pub(crate) struct Callee<'a> {
    pub schema: &'a Schema,
    /// The arguments in which an optional tensor has to be absent, and not merely undefined.
    pub strict: Vec<&'a str>,
}

/// What a formula can see.
pub(crate) trait FormulaScope {
    fn meaning(&self, name: &str) -> Option<Meaning<'_>>;
    /// Returns `None` for an op that has an error of its own.
    fn callees(&self, name: &str) -> Option<Vec<Callee<'_>>>;
    /// A fork's formulas are compiled by torch_npu's build, beside helpers that opgen cannot see.
    fn is_in_fork(&self) -> bool;
}

/// What an expression has to give.
pub(crate) enum Wanted<'a> {
    /// The gradient of an argument of each of these types.
    Gradients(&'a [&'a Type]),
    Condition,
    /// A forward-mode formula, whose result is not judged.
    Tangent,
}

/// Reports what is ill typed.
pub(crate) fn type_formula(
    cpp: Cpp,
    wanted: &Wanted<'_>,
    scope: &dyn FormulaScope,
    report: &mut Diagnostics,
) -> TypedFormula {
    let mut typing = Typing { text: &cpp.text, scope, report, adjustments: Vec::new() };
    match wanted {
        Wanted::Gradients(arguments) => typing.gradients(&cpp.syntax, arguments),
        Wanted::Condition => match typing.operand(&cpp.syntax) {
            found if found == Unknown || found.is_arithmetic() => {}
            found => _ = typing.mismatch(&cpp.syntax, &found, "a `bool`"),
        },
        Wanted::Tangent => _ = typing.of(&cpp.syntax),
    }
    TypedFormula { adjustments: typing.adjustments, cpp }
}

struct Typing<'a> {
    text: &'a Text,
    scope: &'a dyn FormulaScope,
    report: &'a mut Diagnostics,
    adjustments: Vec<(Range<usize>, Adjustment)>,
}

impl Typing<'_> {
    fn gradients(&mut self, syntax: &Expr, arguments: &[&Type]) {
        let found = self.operand(syntax);
        let raises =
            matches!(&syntax.kind, ExprKind::Call(callee, _) if callee.as_name() == Some("not_implemented"));
        let gradient =
            |ty: &Type| if ty.required().element().is_some() && !raises { Tensor.list() } else { Tensor };
        let wanted: Vec<CppType> = arguments.iter().map(|ty| gradient(ty)).collect();
        let is = |found: &CppType, wanted: &CppType| *found == Unknown || found.plain() == wanted;
        // A package takes an optional in a tuple for what it holds.
        let is_item = |(found, wanted): (&CppType, &CppType)| {
            is(found, wanted) || (!self.scope.is_in_fork() && *found == wanted.clone().optional())
        };
        let (code, expected, help) = match (&found, &wanted[..]) {
            (Unknown, _) => return,
            (List(_), [only]) if is(&found, only) && !self.scope.is_in_fork() && may_be_view(syntax) => {
                return self.adjust(syntax, Adjustment::Copied);
            }
            (_, [only]) if is(&found, only) => return,
            (Tuple(items), [_, _, ..])
                if items.len() >= wanted.len() && items.iter().zip(&wanted).all(is_item) =>
            {
                return;
            }
            (Tuple(_), [only]) => (Code::GradientCount, only.clone(), "pick one with `std::get<0>(...)`"),
            (_, [only]) => {
                self.mismatch(syntax, &found, &format!("a gradient of the type `{only}`"));
                return;
            }
            (Tuple(items), _) if items.len() >= wanted.len() => {
                (Code::TypeMismatch, Tuple(wanted), "for no gradient, give `at::Tensor()`")
            }
            _ => (
                Code::GradientCount,
                Tuple(wanted),
                "give each argument a formula of its own, or call `std::make_tuple`",
            ),
        };
        let message = format!("the key calls for `{expected}`, but this has the type `{found}`");
        self.report.push(self.fault(code, syntax, message).help(help));
    }

    fn of(&mut self, syntax: &Expr) -> CppType {
        match &syntax.kind {
            ExprKind::Number(written) => number(written),
            ExprKind::Str(Some(_)) => Str,
            ExprKind::Str(None) | ExprKind::Opaque => Unknown,
            ExprKind::Name(name) => self.name(name, syntax),
            ExprKind::Braces(None, items) => Braces(items.iter().map(|item| self.of(item)).collect()),
            ExprKind::Braces(Some(ty), items) => self.construct(ty, items, true, syntax),
            ExprKind::Cast(ty, operand) => self.construct(ty, std::slice::from_ref(operand), false, syntax),
            ExprKind::Call(callee, arguments) => match &callee.kind {
                ExprKind::Name(name) => self.function(name, callee, arguments, syntax),
                ExprKind::Member { .. } => self.member(callee, Some(arguments)),
                _ => {
                    self.all(arguments);
                    match self.of(callee) {
                        Unknown => Unknown,
                        found => self.mismatch(callee, &found, "a function"),
                    }
                }
            },
            ExprKind::Member { .. } => self.member(syntax, None),
            ExprKind::Index(list, index) => self.index(list, index, syntax),
            ExprKind::Unary(operator, operand) => self.unary(operator, operand, syntax),
            ExprKind::Binary(operator, left, right) => self.binary(operator, [left, right], syntax),
            ExprKind::Ternary(condition, then, otherwise) => self.ternary(condition, [then, otherwise]),
        }
    }

    fn all(&mut self, items: &[Expr]) -> Vec<CppType> {
        items.iter().map(|item| self.of(item)).collect()
    }

    /// Types an expression in a place where braces cannot stand.
    fn operand(&mut self, syntax: &Expr) -> CppType {
        match self.of(syntax) {
            Braces(_) => {
                let braces = self.fault(Code::TypeMismatch, syntax, "braces have no type here");
                self.fail(braces.help("name one, as in `at::IntArrayRef{1, 2}` or `at::Tensor()`"))
            }
            found => found,
        }
    }

    fn name(&mut self, name: &str, syntax: &Expr) -> CppType {
        match self.scope.meaning(name) {
            Some(Meaning::Saved(ty)) => CppType::saved(ty),
            Some(Meaning::Given(ty)) => CppType::of(ty),
            Some(Meaning::Gradient) => Tensor,
            Some(Meaning::Gradients) => Tensor.list(),
            Some(Meaning::Mask(size)) => Mask(size),
            Some(Meaning::Flag) => Bool,
            None => self.constant(name, syntax),
        }
    }

    fn constant(&mut self, name: &str, syntax: &Expr) -> CppType {
        let short = unqualified(name);
        if !self.is_visible(name, syntax) {
            return Unknown;
        }
        match short {
            "true" | "false" => Bool,
            "nullopt" => Nullopt,
            "M_PI" | "M_E" | "M_SQRT2" | "M_SQRT1_2" | "M_2_SQRTPI" | "M_LN2" | "M_LN10" => Float,
            "kStrided" => Layout,
            _ if short.starts_with("MemoryFormat::") => MemoryFormat,
            _ => match (Dtype::from_cpp(short), misspelt_dtype(name)) {
                (Some(dtype), _) if !name.contains("::") || name == short || dtype.is_declared_as(name) => {
                    CppType::Dtype
                }
                (Some(Dtype { scalar_type: meant, .. }), _) | (None, Some(meant)) => {
                    let unknown = self.fault(Code::UnknownName, syntax, format!("`{name}` is not a dtype"));
                    self.fail(unknown.did_you_mean(name, &format!("at::k{meant}")))
                }
                (None, None) => Unknown,
            },
        }
    }

    /// A package's formulas are compiled with ATen's headers and no others.
    fn is_visible(&mut self, name: &str, syntax: &Expr) -> bool {
        const SEEN: [&str; 10] =
            ["", "at", "c10", "caffe2", "std", "opgen", "dispatch", "indexing", "native", "symint"];
        let Some((namespace, rest)) = types::template(name).0.split_once("::") else { return true };
        let is_type = namespace.starts_with(|c: char| c.is_ascii_uppercase());
        if self.scope.is_in_fork() || is_type || SEEN.contains(&namespace) {
            return true;
        }
        let message = format!("a package's formulas cannot see `{namespace}::`");
        let unseen = self.fault(Code::UnknownName, syntax, message);
        self.report.push(match namespace {
            "torch" => unseen.did_you_mean(name, &format!("at::{rest}")),
            _ => unseen.help("they can call ATen, and the package's own ops by their bare names"),
        });
        false
    }

    /// Adjusts a value that is used as an optional, and returns the type that it holds.
    fn held(&mut self, syntax: &Expr, found: &CppType) -> Option<CppType> {
        let (Saved(inner) | Optional(inner)) = found else { return None };
        match (found, &**inner) {
            (Saved(_), Tensor) => self.adjust(syntax, Adjustment::IfDefined),
            (Saved(_), _) => self.adjust(syntax, Adjustment::IfGiven),
            // An item of a `c10::List` may be a proxy.
            (_, Tensor) if matches!(syntax.kind, ExprKind::Index(..)) => {
                self.adjust(syntax, Adjustment::IfDefined)
            }
            (_, List(item)) if syntax.as_name().is_some() => {
                if let Some(item) = item_in_cpp(item) {
                    self.adjust(syntax, Adjustment::OptionalView(item));
                }
            }
            _ => {}
        }
        Some((**inner).clone())
    }

    fn adjust(&mut self, syntax: &Expr, adjustment: Adjustment) {
        self.adjustments.push((syntax.range.clone(), adjustment));
    }

    fn span(&self, syntax: &Expr) -> Span {
        self.text.span_of(syntax.range.clone())
    }

    fn written(&self, syntax: &Expr) -> &str {
        &self.text[syntax.range.clone()]
    }

    fn fault(&self, code: Code, syntax: &Expr, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, self.span(syntax), message)
    }

    fn fail(&mut self, fault: Diagnostic) -> CppType {
        self.report.push(fault);
        Unknown
    }

    fn mismatch(&mut self, syntax: &Expr, found: &CppType, expected: &str) -> CppType {
        let fault = self.mismatch_of(syntax, found, expected);
        self.fail(fault)
    }

    fn mismatch_of(&self, syntax: &Expr, found: &CppType, expected: &str) -> Diagnostic {
        let written = self.written(syntax);
        let message = format!("expected {expected}, but `{written}` has the type `{found}`");
        let mismatch = self.fault(Code::TypeMismatch, syntax, message);
        match found {
            Optional(_) => mismatch.help(format!(
                "it may be absent; test `{written}.has_value()`, and then use `{written}.value()`"
            )),
            Scalar => mismatch.help("a scalar becomes a number with `.toDouble()` or `.toLong()`"),
            SymInt => mismatch.help("a symbolic size becomes a number with `.guard_int(__FILE__, __LINE__)`"),
            TypeMeta => mismatch.help("a tensor's `ScalarType` is its `.scalar_type()`"),
            _ => mismatch,
        }
    }
}

/// Whether a list may be a view. Names, ops and ATen's functions give vectors.
fn may_be_view(list: &Expr) -> bool {
    match &list.kind {
        ExprKind::Name(_) => false,
        ExprKind::Call(callee, _) => match &callee.kind {
            ExprKind::Member { name, .. } => ["slice", "value", "value_or"].contains(&name.as_str()),
            _ => callee.as_name().is_some_and(|name| CppType::from_cpp(name) != Unknown),
        },
        _ => true,
    }
}

/// The items of the lists that backward may keep in another container than the op got.
fn item_in_cpp(item: &CppType) -> Option<&'static str> {
    match item {
        Int => Some("int64_t"),
        SymInt => Some("c10::SymInt"),
        Float => Some("double"),
        Tensor => Some("at::Tensor"),
        _ => None,
    }
}

fn number(written: &str) -> CppType {
    let written = written.to_ascii_lowercase();
    let is_floating = !written.starts_with("0x") && written.contains(['.', 'e']);
    match written.trim_start_matches(|c: char| c.is_ascii_digit() || ".e+-".contains(c)) {
        "" if is_floating => Float,
        "f" if is_floating => Float32,
        "" if written.parse::<i32>().is_ok() => Int32,
        "" | "l" if !is_floating => Int,
        _ => Unknown,
    }
}
