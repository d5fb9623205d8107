//! From syntax to the typed tree: the walk itself, literals, names and lists.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Span, Text, closest};

use super::namespaces::unqualified;
use super::{Builtin, Dtype, Form, Outside, Place, Scope, Term, TermKind, Ty, Width};

/// Why an expression has no term.
pub(super) enum Stop {
    Outside(Outside),
    Invalid(Box<Diagnostic>),
    /// It reads a name whose definition had an error.
    AlreadyReported,
}

pub(super) type Lowered = Result<Term, Stop>;

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(Box::new(diagnostic))
    }
}

pub(super) struct Lowering<'a> {
    pub scope: &'a Scope<'a>,
    pub text: &'a Text,
}

impl Lowering<'_> {
    /// The term for a whole expression, and the method that it implied on a bare tensor.
    pub fn in_place(&self, syntax: &Expr, place: &Place) -> Result<(Term, Option<&'static str>), Stop> {
        // A list of floats that read a size is outside the subset, and would pass as text that cannot compile.
        if let (Place::Size, ExprKind::Braces(None, items)) = (place, &syntax.kind) {
            let float = |item| Some((self.lower(item).ok().filter(|term| term.ty == Ty::Float)?, item));
            items
                .iter()
                .find_map(float)
                .map(|(term, item)| self.convert(term, &Ty::Int, item))
                .transpose()?;
        }
        let term = self.lower(syntax)?;
        Ok(match (place, &term.ty) {
            (Place::Any, _) => (term, None),
            (Place::Size, Ty::Tensor) => (sizes_of(term), Some("sizes")),
            (Place::Dtype, Ty::Tensor) => {
                (Term::apply(Builtin::ScalarType, [term], Ty::Dtype), Some("scalar_type"))
            }
            (Place::Format, Ty::Tensor) => (self.format_of(term, syntax), None),
            (Place::Format, _) => (self.convert(term, &Ty::Int, syntax)?, None),
            (Place::Dtype, Ty::Dtype) => (term, None),
            (Place::Typed(Ty::Bool), _) => (self.truth(term, syntax)?, None),
            (Place::Size, _) => (self.convert(term, &Ty::shape(), syntax)?, None),
            (Place::Dtype, _) => (self.convert(term, &Ty::Dtype, syntax)?, None),
            (Place::Typed(ty), _) => (self.convert(term, ty, syntax)?, None),
        })
    }

    pub fn lower(&self, syntax: &Expr) -> Lowered {
        self.meaning(syntax).map(|term| term.placed(self.span(syntax)))
    }

    fn meaning(&self, syntax: &Expr) -> Lowered {
        match &syntax.kind {
            ExprKind::Number(written) => number(written)
                .ok_or_else(|| self.outside(syntax, "is a kind of number that opgen does not compute with")),
            ExprKind::Str(Some(value)) => {
                Ok(Term::new(TermKind::Str(value.clone()), Ty::Str).in_form(Form::Literal))
            }
            ExprKind::Name(name) => self.name(name, syntax),
            ExprKind::Braces(None, items) => self.deduced_list(items),
            ExprKind::Braces(Some(ty), items) => self.construct(ty, items, true, syntax),
            ExprKind::Call(callee, arguments) => match &callee.kind {
                ExprKind::Name(name) => self.function(name, callee, arguments, syntax),
                ExprKind::Member { .. } => self.method(callee, Some(arguments)),
                _ => Err(self.outside(callee, "is not a function that opgen knows")),
            },
            ExprKind::Member { .. } => self.method(syntax, None),
            ExprKind::Index(list, index) => self.item(self.lower(list)?, list, self.index(index)?, "[]"),
            ExprKind::Cast(ty, operand) => self.cast(ty, operand, syntax),
            ExprKind::Unary(operator, operand) => self.unary(operator, operand, syntax),
            ExprKind::Binary(operator, left, right) => self.binary(operator, [left, right], syntax),
            ExprKind::Ternary(condition, then, otherwise) => self.ternary(condition, [then, otherwise]),
            ExprKind::Str(None) | ExprKind::Opaque => Err(self.unsupported(syntax)),
        }
    }

    /// Lowers an operand that has to have the type `ty`, as a function's argument does.
    pub fn typed(&self, syntax: &Expr, ty: &Ty) -> Lowered {
        match (&syntax.kind, ty) {
            (ExprKind::Braces(None, items), Ty::List(item)) => {
                Ok(self.list(items, item)?.placed(self.span(syntax)))
            }
            _ => self.convert(self.lower(syntax)?, ty, syntax),
        }
    }

    /// Lowers an integer that picks a dimension or an item, and so cannot be symbolic.
    pub fn index(&self, syntax: &Expr) -> Lowered {
        self.concrete(self.typed(syntax, &Ty::Int)?, syntax)
    }

    pub fn concrete(&self, term: Term, syntax: &Expr) -> Lowered {
        if term.symbolic {
            Err(self.outside(syntax, "may be a symbolic size, and would have to become a number here"))
        } else {
            Ok(term)
        }
    }

    /// `method` is how the text asks for the item, such as `[]` or `at`.
    pub fn item(&self, list: Term, syntax: &Expr, index: Term, method: &str) -> Lowered {
        let item = match &list.ty {
            Ty::List(item) => (**item).clone(),
            Ty::Tensor | Ty::Str => return Err(self.outside(syntax, "is indexed, and is not a list")),
            _ => return Err(self.mismatch(syntax, &list.ty, "a list").into()),
        };
        if matches!(index.kind, TermKind::Int(..0)) {
            let negative = self.fault(Code::TypeMismatch, syntax, "C++ lists have no negative indices");
            return Err(negative.help("write `.back()`, or `.size(-1)` on the tensor").into());
        }
        let (non_negative, has_method) = (list.non_negative, list.form.has(method));
        let form = if list.form == Form::Unknown && item.is_shape() { Form::Unknown } else { Form::Usual };
        Ok(Term { non_negative, form, ..Term::apply(Builtin::Item, [list, index], item) }
            .compiling_if(has_method))
    }

    pub fn list(&self, items: &[Expr], item: &Ty) -> Lowered {
        let items = items.iter().map(|syntax| self.list_item(self.typed(syntax, item)?, item, syntax));
        Ok(list_of(items.collect::<Result<_, _>>()?, item.clone()))
    }

    /// Only lists of integers can hold symbolic sizes, and braces take no unsigned number for one.
    pub fn list_item(&self, term: Term, item: &Ty, syntax: &Expr) -> Lowered {
        let is_narrowed = term.width == Width::Unsigned;
        let term = self.convert(term, item, syntax)?.compiling_if(!is_narrowed);
        if *item == Ty::Float { self.concrete(term, syntax) } else { Ok(term) }
    }

    /// Lowers braces that have nothing around them to give their type. `auto` can deduce one only from items that are
    /// all alike, so opgen has to print any other list itself.
    fn deduced_list(&self, syntax: &[Expr]) -> Lowered {
        let items: Vec<Term> = syntax.iter().map(|item| self.lower(item)).collect::<Result<_, _>>()?;
        let item = items.first().map_or(Ty::Int, |first| first.ty.clone());
        let is_among = |ty: &Ty| items.iter().any(|item| item.ty == *ty);
        let item = if item == Ty::Bool && is_among(&Ty::Int) { Ty::Int } else { item };
        let alike =
            |term: &Term| term.ty == item && term.width == Width::Int64 && !matches!(term.ty, Ty::List(_));
        let deducible =
            !items.is_empty() && items.iter().all(|term| alike(term) && term.form == items[0].form);
        let items = items.into_iter().zip(syntax).map(|(term, syntax)| self.list_item(term, &item, syntax));
        Ok(list_of(items.collect::<Result<_, _>>()?, item.clone()).compiling_if(deducible))
    }

    fn name(&self, name: &str, syntax: &Expr) -> Lowered {
        if let Some(binding) = self.scope.binding(name) {
            return binding.value.clone().ok_or(Stop::AlreadyReported)?.map_err(Stop::Outside);
        }
        if let Some(constant) = self.acl_name(name, syntax).or_else(|| self.chip(name, syntax)) {
            return constant;
        }
        let short = unqualified(name);
        let constant = |value| Ok(Term { width: Width::Int32, ..Term::int(value) });
        match short {
            "true" | "false" => Ok(Term::new(TermKind::Bool(short == "true"), Ty::Bool)),
            "Reduction::None" => constant(0),
            "Reduction::Mean" => constant(1),
            "Reduction::Sum" => constant(2),
            "INT32_MAX" | "INT_MAX" => constant(i32::MAX.into()),
            "INT64_MAX" => Ok(Term::int(i64::MAX)),
            _ => match (Dtype::from_cpp(short), misspelt_dtype(name)) {
                (Some(dtype), _) => {
                    Ok(Term::new(TermKind::Dtype(dtype), Ty::Dtype).compiling_if(dtype.is_declared_as(name)))
                }
                (None, Some(meant)) => Err(self
                    .fault(Code::UnknownName, syntax, format!("`{name}` is not a dtype"))
                    .did_you_mean(self.written(syntax), &format!("at::k{meant}"))
                    .certain_if(opgen_syntax::is_clear_slip(short.trim_start_matches('k'), meant))
                    .into()),
                (None, None) => Err(self.outside(syntax, "is not a constant that opgen knows")),
            },
        }
    }

    pub fn span(&self, syntax: &Expr) -> Span {
        self.text.span_of(syntax.range.clone())
    }

    pub fn written(&self, syntax: &Expr) -> &str {
        &self.text[syntax.range.clone()]
    }

    pub fn fault(&self, code: Code, syntax: &Expr, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, self.span(syntax), message)
    }

    pub fn outside(&self, syntax: &Expr, why: &str) -> Stop {
        Stop::Outside(Outside {
            span: self.span(syntax),
            reason: format!("`{}` {why}", self.written(syntax)),
        })
    }

    pub fn unsupported(&self, syntax: &Expr) -> Stop {
        self.outside(syntax, "is outside the C++ that opgen understands")
    }

    pub fn mismatch(&self, syntax: &Expr, found: &Ty, expected: &str) -> Diagnostic {
        let written = self.written(syntax);
        let message = format!("expected {expected}, but `{written}` has the type `{found}`");
        let mismatch = self.fault(Code::TypeMismatch, syntax, message);
        match found {
            Ty::Optional(_) => mismatch.help(format!(
                "it may be absent; test `{written}.has_value()`, and then use `{written}.value()`"
            )),
            _ => mismatch,
        }
    }
}

pub(super) fn sizes_of(tensor: Term) -> Term {
    Term::apply(Builtin::Sizes, [tensor], Ty::shape()).sized()
}

pub(super) fn list_of(items: Vec<Term>, item: Ty) -> Term {
    let non_negative = items.iter().all(|item| item.non_negative);
    Term { non_negative, form: Form::Bare, ..Term::new(TermKind::List(items), Ty::List(Box::new(item))) }
}

/// The dtype meant by a name such as `at::kFlaot`. Names with digits or capitals throughout are
/// left alone, since torch keeps adding such dtypes.
pub(super) fn misspelt_dtype(name: &str) -> Option<&'static str> {
    let short = Dtype::without_prefix(unqualified(name)).filter(|_| name.contains("::"))?;
    let could_be_real = short.starts_with("UInt")
        || short.starts_with("Bits")
        || short.contains('_')
        || short.starts_with("QU");
    let could_be_real = could_be_real || short.strip_prefix("Int").is_some_and(|bits| bits.len() == 1);
    let by_python_name = Dtype::from_torch(&short.to_lowercase()).map(|dtype| dtype.scalar_type);
    let near =
        || closest(short, Dtype::ALL.iter().map(|dtype| dtype.scalar_type)).filter(|_| short.len() > 3);
    by_python_name.or_else(near).filter(|_| !could_be_real)
}

/// Returns `None` for a `float` or an unsigned literal, whose arithmetic differs from Python's.
fn number(written: &str) -> Option<Term> {
    let lowered = written.to_ascii_lowercase();
    let digits = lowered.trim_end_matches('l');
    let is_long = digits.len() < lowered.len();
    let integer = match digits.strip_prefix("0x") {
        // A hexadecimal literal that fills 32 bits is unsigned.
        Some(hexadecimal) => {
            i64::from_str_radix(hexadecimal, 16).ok().filter(|&value| is_long || value >> 31 != 1)
        }
        None if digits.contains(['.', 'e']) => {
            let value = digits.parse().ok().filter(|value: &f64| value.is_finite() && !is_long)?;
            return Some(Term { non_negative: true, ..Term::new(TermKind::Float(value), Ty::Float) });
        }
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }?;
    let width = match lowered.len() - digits.len() {
        0 if i32::try_from(integer).is_ok() => Width::Int32,
        0 | 1 => Width::Int64,
        _ => Width::LongLong,
    };
    Some(Term { width, ..Term::int(integer) })
}
