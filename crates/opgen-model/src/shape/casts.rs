//! Conversions: those that C++ makes by itself, casts, and the constructors of lists.

use opgen_syntax::expr::{Expr, ExprKind};

use super::lower::{Lowered, Lowering, unqualified};
use super::{Builtin, Operator, Term, TermKind, Ty, Width};

impl Lowering<'_> {
    /// The conversions that C++ makes without being asked, less the one that loses a fraction.
    pub fn convert(&self, term: Term, to: &Ty, syntax: &Expr) -> Lowered {
        Ok(match (&term.ty, to) {
            (from, to) if from == to => term,
            (Ty::Bool, Ty::Int) => {
                Term { width: Width::Int32, ..Term::choose(term, Term::int(1), Term::int(0)) }
            }
            (Ty::Bool | Ty::Int, Ty::Float) => {
                let int = self.signed(self.convert(term, &Ty::Int, syntax)?, syntax)?;
                match int.kind {
                    TermKind::Int(value) => Term::new(TermKind::Float(value as f64), Ty::Float),
                    _ => Term::apply(Builtin::IntToFloat, [int], Ty::Float),
                }
            }
            (Ty::Int | Ty::Float, Ty::Bool) => {
                let zero = self.convert(Term::int(0), &term.ty, syntax)?;
                Term::test(Operator::NotEqual, term, zero)
            }
            (Ty::Optional(_), Ty::Bool) => Term::apply(Builtin::HasValue, [term], Ty::Bool),
            (Ty::Bool | Ty::Int | Ty::Float, Ty::Scalar) => self.concrete(term, syntax)?,
            (from, Ty::Optional(inner)) if from == &**inner => term,
            (found, _) => {
                let mismatch = self.mismatch(syntax, found, &format!("`{to}`"));
                let written = self.written(syntax);
                return Err(match (found, to) {
                    (Ty::Int, Ty::List(_)) => {
                        mismatch.help(format!("a list of one is written `'{{{written}}}'`"))
                    }
                    (Ty::Tensor, Ty::List(_)) => mismatch.help(format!("write `{written}.sizes()`")),
                    (Ty::Tensor, Ty::Dtype) => mismatch.help(format!("write `{written}.scalar_type()`")),
                    (Ty::Float, Ty::Int) => mismatch.help(format!("write `static_cast<int64_t>({written})`")),
                    (Ty::Int, Ty::Dtype) => {
                        mismatch.help(format!("write `static_cast<at::ScalarType>({written})`"))
                    }
                    _ => mismatch,
                }
                .into());
            }
        })
    }

    /// Refuses an unsigned number that may have wrapped around, as `dims.size() - 1` may.
    pub fn signed(&self, term: Term, syntax: &Expr) -> Lowered {
        match term.width == Width::Unsigned && !term.non_negative {
            true => {
                Err(self.outside(syntax, "is unsigned and may wrap around; cast the size to `int64_t` first"))
            }
            false => Ok(term),
        }
    }

    pub fn cast(&self, ty: &str, operand: &Expr, syntax: &Expr) -> Lowered {
        let (to, width) = cast_target(ty)
            .ok_or_else(|| self.outside(syntax, "casts to a type that opgen does not compute with"))?;
        let term = self.lower(operand)?;
        let term = match (&term.ty, &to) {
            (Ty::Float, Ty::Int) => Term::apply(Builtin::FloatToInt, [term], Ty::Int),
            (Ty::Int, Ty::Dtype) => {
                Term::apply(Builtin::IntToDtype, [self.concrete(term, operand)?], Ty::Dtype)
            }
            (Ty::Dtype, Ty::Int) => return Err(self.unsupported(syntax)),
            _ => self.convert(term, &to, operand)?,
        };
        Ok(Term { width, ..term })
    }

    /// `Type{...}` or `Type(...)`.
    pub fn construct(&self, ty: &str, arguments: &[Expr], braced: bool, syntax: &Expr) -> Lowered {
        match arguments {
            [operand] if cast_target(ty).is_some() => self.cast(ty, operand, syntax),
            _ if !is_list_type(ty) => Err(self.unsupported(syntax)),
            [] => self.list(&[], &Ty::Int),
            [only] if matches!(only.kind, ExprKind::Braces(..)) => self.typed(only, &Ty::shape()),
            _ if braced => self.list(arguments, &Ty::Int),
            [only] => self
                .lower(only)
                .and_then(|term| if term.ty.is_shape() { Ok(term) } else { Err(self.unsupported(syntax)) }),
            _ => Err(self.unsupported(syntax)),
        }
    }
}

/// A cast to `int` is taken to keep the value, as the cast's author took it to.
fn cast_target(ty: &str) -> Option<(Ty, Width)> {
    Some(match unqualified(ty) {
        "int64_t" | "long" => (Ty::Int, Width::Int64),
        "int" | "int32_t" => (Ty::Int, Width::Int32),
        "size_t" | "uint64_t" => (Ty::Int, Width::Unsigned),
        "double" => (Ty::Float, Width::Int64),
        "bool" => (Ty::Bool, Width::Int64),
        "ScalarType" => (Ty::Dtype, Width::Int64),
        _ => return None,
    })
}

fn is_list_type(ty: &str) -> bool {
    let ty = unqualified(ty);
    matches!(ty, "IntArrayRef" | "DimVector" | "ArrayRef<int64_t>" | "vector<int64_t>")
        || ty.starts_with("SmallVector<int64_t")
}

/// Whether calling `name` makes a value of a type.
pub(super) fn is_type(name: &str) -> bool {
    cast_target(name).is_some() || is_list_type(name)
}
