//! The methods of tensors, lists, optionals and scalars.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Fix, Span, is_typo_of};

use super::lower::{Lowered, Lowering, Stop, sizes_of};
use super::{Builtin, Form, Operator, Outside, Term, TermKind, Ty, Width};

/// Each method, with the arguments that it takes.
type Methods = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const OF_TENSORS: Methods = &[
    ("size", "dim"), ("sym_size", "dim"), ("sizes", ""), ("sym_sizes", ""), ("stride", "dim"), ("dim", ""),
    ("ndimension", ""), ("numel", ""), ("sym_numel", ""), ("scalar_type", ""), ("dtype", ""), ("element_size", ""),
    ("is_floating_point", ""), ("is_complex", ""), ("is_contiguous", ""), ("defined", ""),
    ("requires_grad", ""),
];
const OF_LISTS: Methods = &[
    ("size", ""),
    ("empty", ""),
    ("front", ""),
    ("back", ""),
    ("at", "index"),
    ("vec", ""),
    ("equals", "other"),
];
const OF_OPTIONALS: Methods = &[("has_value", ""), ("value", ""), ("value_or", "fallback")];

/// These are real methods of a tensor, though they look like misspellings of those above.
const NOT_SLIPS: [&str; 3] = ["strides", "type", "requires_grad_"];

pub(super) fn of(ty: &Ty) -> Methods {
    match ty {
        Ty::Tensor => OF_TENSORS,
        Ty::List(_) => OF_LISTS,
        Ty::Optional(_) => OF_OPTIONALS,
        _ => &[],
    }
}

impl Lowering<'_> {
    /// `arguments` is `None` for a member that is not called.
    pub fn method(&self, member: &Expr, arguments: Option<&[Expr]>) -> Lowered {
        let ExprKind::Member { object: syntax, name, range, arrow } = &member.kind else {
            return Err(self.unsupported(member));
        };
        let object = self.lower(syntax)?;
        let object = if *arrow { self.value_of(object, syntax)? } else { object };
        let (ty, form) = (object.ty.clone(), object.form);
        let known = match arguments {
            None => Ok(None),
            Some(arguments) => match &ty {
                Ty::Tensor => self.of_tensor(object, name, arguments),
                Ty::List(_) => self.of_list(object, syntax, name, arguments),
                Ty::Optional(_) => self.of_optional(object, syntax, name, arguments),
                Ty::Scalar if name == "toDouble" => {
                    Ok(Some(Term::apply(Builtin::ScalarToFloat, [object], Ty::Float)))
                }
                Ty::Dtype if name == "toScalarType" && form == Form::TypeMeta => {
                    Ok(Some(object.in_form(Form::Usual)))
                }
                Ty::Str if name == "empty" => Ok(Some(Term::test(
                    Operator::Equal,
                    object,
                    Term::new(TermKind::Str(String::new()), Ty::Str),
                ))),
                _ => Ok(None),
            },
        };
        let compiles = match ty {
            // An adapter's sizes are `int64_t`, which these do not return.
            Ty::Tensor => !name.starts_with("sym_"),
            Ty::List(_) => form.has(name),
            _ => form != Form::Literal,
        };
        known?.map(|term| term.compiling_if(compiles)).ok_or_else(|| {
            self.unknown_method(&ty, syntax, name, self.text.span_of(range.clone()), arguments.is_some())
        })
    }

    fn of_tensor(&self, tensor: Term, name: &str, arguments: &[Expr]) -> Result<Option<Term>, Stop> {
        let dtype = |tensor| Term::apply(Builtin::ScalarType, [tensor], Ty::Dtype);
        Ok(Some(match (name, arguments) {
            ("size" | "sym_size", [dim]) => {
                Term::apply(Builtin::Size, [tensor, self.index(dim)?], Ty::Int).sized()
            }
            ("stride", [dim]) => Term::apply(Builtin::Stride, [tensor, self.index(dim)?], Ty::Int).sized(),
            ("sizes" | "sym_sizes", []) => sizes_of(tensor),
            ("dim" | "ndimension", []) => Term::apply(Builtin::Dim, [tensor], Ty::Int).counting(),
            ("numel" | "sym_numel", []) => Term::apply(Builtin::Numel, [tensor], Ty::Int).sized(),
            ("scalar_type", []) => dtype(tensor),
            ("dtype", []) => dtype(tensor).in_form(Form::TypeMeta),
            ("element_size", []) => Term::apply(Builtin::ElementSize, [dtype(tensor)], Ty::Int).counting(),
            ("is_floating_point", []) => Term::apply(Builtin::IsFloating, [dtype(tensor)], Ty::Bool),
            ("is_complex", []) => Term::apply(Builtin::IsComplex, [dtype(tensor)], Ty::Bool),
            ("is_contiguous", []) => Term::apply(Builtin::IsContiguous, [tensor], Ty::Bool),
            ("defined", []) => Term::apply(Builtin::Defined, [tensor], Ty::Bool),
            ("requires_grad", []) => Term::apply(Builtin::RequiresGrad, [tensor], Ty::Bool),
            _ => return self.aten_method(&tensor, name, arguments),
        }))
    }

    fn of_list(
        &self,
        list: Term,
        syntax: &Expr,
        name: &str,
        arguments: &[Expr],
    ) -> Result<Option<Term>, Stop> {
        let length = |list| Term::apply(Builtin::Length, [list], Ty::Int).counting();
        Ok(Some(match (name, arguments) {
            ("size", []) => Term { width: Width::Unsigned, ..length(list) },
            ("empty", []) => Term::test(Operator::Equal, length(list), Term::int(0)),
            ("vec", []) => list.in_form(Form::Vector),
            ("at", [index]) => self.item(list, syntax, self.index(index)?, name)?,
            ("front", []) => self.item(list, syntax, Term::int(0), name)?,
            ("back", []) => Term {
                kind: TermKind::Apply(Builtin::LastItem, vec![list.clone()]),
                ..self.item(list, syntax, Term::int(0), name)?
            },
            ("equals", [other]) if list.ty.is_shape() => {
                Term::test(Operator::Equal, list, self.typed(other, &Ty::shape())?)
            }
            ("slice", [from] | [from, _]) if list.ty.is_shape() => {
                let sum = |a, b| Term::new(TermKind::Binary(Operator::Add, Box::new([a, b])), Ty::Int);
                // Unlike `slice_dims`, it raises for a bound outside the list. So does this item of all the bounds.
                let bounds =
                    Term::apply(Builtin::Range, [sum(length(list.clone()), Term::int(1))], Ty::shape());
                let checked = |bound: Term| match bound.kind {
                    TermKind::Int(0) => bound,
                    _ => Term::apply(Builtin::Item, [bounds.clone(), bound], Ty::Int),
                };
                let from = self.index(from)?;
                let to = match arguments.get(1) {
                    Some(count) => checked(sum(from.clone(), self.index(count)?)),
                    None => length(list.clone()),
                };
                Term {
                    non_negative: list.non_negative,
                    ..Term::apply(Builtin::SliceDims, [list, checked(from), to], Ty::shape())
                }
            }
            _ => return Ok(None),
        }))
    }

    fn of_optional(
        &self,
        optional: Term,
        syntax: &Expr,
        name: &str,
        arguments: &[Expr],
    ) -> Result<Option<Term>, Stop> {
        let has_value = |optional| Term::apply(Builtin::HasValue, [optional], Ty::Bool);
        Ok(Some(match (name, arguments) {
            ("has_value", []) => has_value(optional),
            ("value", []) => self.value_of(optional, syntax)?,
            ("value_or", [fallback]) => {
                let value = self.value_of(optional.clone(), syntax)?;
                let is_deducible = !matches!(fallback.kind, ExprKind::Braces(None, _));
                let fallback = Term { width: value.width, ..self.typed(fallback, &value.ty)? }
                    .compiling_if(is_deducible);
                Term::choose(has_value(optional), value, fallback)
            }
            _ => return Ok(None),
        }))
    }

    /// What an optional holds.
    pub fn value_of(&self, optional: Term, syntax: &Expr) -> Lowered {
        match optional.ty.clone() {
            Ty::Optional(inner) => Ok(Term::apply(Builtin::Value, [optional], *inner)),
            other => Err(self.mismatch(syntax, &other, "an optional").into()),
        }
    }

    /// It is an error if the name can only be a mistake. Otherwise it is a part of torch that opgen does not model.
    fn unknown_method(&self, ty: &Ty, object: &Expr, name: &str, span: Span, is_called: bool) -> Stop {
        let methods = of(ty);
        let object = self.written(object);
        let fault =
            |code, message: String, help: String| Diagnostic::new(code, span, message).help(help).into();
        let call = |(name, parameters): &(&str, &str)| format!("`{object}.{name}({parameters})`");
        let absent = format!("`{object}` has the type `{ty}`, which has no `{name}`");
        let python_habit = match name {
            "shape" => "sizes",
            "ndim" => "dim",
            _ => "",
        };
        let slip = methods.iter().find(|(known, _)| {
            *known == python_habit || (is_typo_of(name, known) && !NOT_SLIPS.contains(&name))
        });
        if let Some(method) = methods.iter().find(|(known, _)| *known == name) {
            let all = if name == "size" && *ty == Ty::Tensor {
                format!(", or `{object}.sizes()` for all")
            } else {
                String::new()
            };
            fault(
                Code::TypeMismatch,
                format!("`{name}` is not called this way"),
                format!("write {}{all}", call(method)),
            )
        } else if let Some(method @ (meant, _)) = slip {
            let replacement = [*meant, if is_called { "" } else { "()" }].concat();
            Diagnostic::new(Code::UnknownName, span, absent)
                .help(format!("did you mean {}?", call(method)))
                .fix(Fix { span, replacement, is_certain: opgen_syntax::is_clear_slip(name, meant) })
                .into()
        } else if matches!(ty, Ty::Optional(_)) {
            fault(
                Code::TypeMismatch,
                absent,
                format!("test `{object}.has_value()`, and then use `{object}->{name}`"),
            )
        } else if matches!(ty, Ty::Int | Ty::Float | Ty::Bool | Ty::Dtype | Ty::AclDtype)
            && !name.ends_with("_int")
            && name != "toScalarType"
            || OF_OPTIONALS.iter().any(|(known, _)| *known == name)
            || matches!(ty, Ty::List(_)) && OF_TENSORS.iter().any(|(known, _)| *known == name)
        {
            Diagnostic::new(Code::TypeMismatch, span, absent).into()
        } else {
            Stop::Outside(Outside { span, reason: format!("`{name}` is not a method that opgen knows") })
        }
    }
}
