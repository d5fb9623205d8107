//! What takes the place of an adapter's loops: mapping over a list, multiplying or adding its items, changing the case
//! of a string's letters, and reading a tensor's integers.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::Type;
use opgen_syntax::{Code, Text};

use super::lower::{Lowered, Lowering, Stop};
use super::{Builtin, Form, Term, TermKind, Ty, Width};
use crate::names::duplicate;

const MAP: &str = "map_dims";

/// Each function and its parameters.
pub(super) const FUNCTIONS: &[(&str, &str)] = &[
    (MAP, "list, name, size"),
    ("divide_dim", "shape, dim, divisor"),
    ("irange", "count"),
    ("multiply_integers", "shape"),
    ("sum_integers", "shape"),
    ("toupper", "text"),
    ("tolower", "text"),
    ("ToIntArrayRef", "tensor"),
];

/// Whether it exists only once opgen has printed it.
pub(super) fn is_own(name: &str) -> bool {
    matches!(name, MAP | "divide_dim" | "toupper" | "tolower" | "ToIntArrayRef")
}

/// The name that a call of `map_dims` gives to each item.
pub(super) fn bound_name(syntax: &Expr) -> Option<&str> {
    match &syntax.kind {
        ExprKind::Call(callee, arguments) if callee.as_name() == Some(MAP) => arguments.get(1)?.as_name(),
        _ => None,
    }
}

impl Lowering<'_> {
    /// Returns `None` if `written` is none of [`FUNCTIONS`].
    pub fn list_function(&self, written: &str, arguments: &[Expr], syntax: &Expr) -> Option<Lowered> {
        let short = written.strip_prefix("c10::").unwrap_or(written);
        let (name, parameters) = FUNCTIONS.iter().find(|(known, _)| *known == short)?;
        match self.of_lists(name, arguments, short != written).transpose() {
            // c10 has overloads that take other arguments.
            None if short != written => None,
            None => Some(Err(self.wrong_count(name, parameters, arguments, syntax))),
            lowered => lowered,
        }
    }

    fn of_lists(&self, name: &str, arguments: &[Expr], is_qualified: bool) -> Result<Option<Term>, Stop> {
        Ok(Some(match (name, arguments) {
            (MAP, [list, item, body]) => self.map(list, item, body)?,
            ("divide_dim", [shape, dim, divisor]) => {
                let arguments = [self.shape(shape)?.0, self.index(dim)?, self.index(divisor)?];
                Term::apply(Builtin::DivideDim, arguments, Ty::shape()).compiling_if(false)
            }
            ("irange", [count]) => {
                Term::apply(Builtin::Range, [self.index(count)?], Ty::shape()).counting().compiling_if(false)
            }
            ("multiply_integers" | "sum_integers", [shape]) => {
                let (shape, is_tensor) = self.shape(shape)?;
                let compiles = is_qualified && !is_tensor && shape.form != Form::Bare;
                let builtin = if name == "sum_integers" { Builtin::Sum } else { Builtin::Product };
                Term { non_negative: shape.non_negative, ..Term::apply(builtin, [shape], Ty::Int) }
                    .compiling_if(compiles)
            }
            ("toupper" | "tolower", [text]) => {
                let builtin = if name == "toupper" { Builtin::Upper } else { Builtin::Lower };
                Term::apply(builtin, [self.typed(text, &Ty::Str)?], Ty::Str).compiling_if(false)
            }
            ("ToIntArrayRef", [tensor]) => self.cpu_integers(tensor)?,
            _ => return Ok(None),
        }))
    }

    /// It takes only an argument, since the op has to let that one stay on the CPU.
    fn cpu_integers(&self, tensor: &Expr) -> Lowered {
        let argument = tensor.as_name().and_then(|name| self.scope.schema.argument(name));
        let Some(argument) = argument.filter(|argument| *argument.ty.required() == Type::TENSOR) else {
            let message = "expected the name of a `Tensor` or `Tensor?` argument";
            return Err(self.fault(Code::TypeMismatch, tensor, message).into());
        };
        let name = Term::new(TermKind::Str(argument.name.clone()), Ty::Str);
        let list = Term::apply(Builtin::CpuIntegers, [name, self.lower(tensor)?], Ty::shape());
        Ok(Term { question: Some(self.span(tensor)), ..list }.compiling_if(false))
    }

    fn map(&self, list: &Expr, item: &Expr, body: &Expr) -> Lowered {
        let Some(name) = item.as_name().filter(|name| opgen_syntax::is_identifier(name)) else {
            let unnamed = self.fault(Code::InvalidName, item, "expected a name for each item");
            return Err(unnamed.help("write it as in `map_dims(x, d, d * 2)`").into());
        };
        if let Some(first) = self.scope.place_of(name) {
            return Err(duplicate(name, self.span(item), first).into());
        }
        let list = match self.lower(list)? {
            tensors if tensors.ty == Ty::tensors() => tensors,
            _ => self.shape(list)?.0,
        };
        let mut scope = self.scope.clone();
        scope.define_item(&Text::standing_for(name, self.span(item)), &list);
        let body = Lowering { scope: &scope, text: self.text }.typed(body, &Ty::Int)?;
        Ok(Term::map(name, list, Term { width: Width::Int64, ..body }))
    }
}
