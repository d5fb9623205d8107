//! Conversions: those that C++ makes by itself, casts, and the constructors of lists.

use opgen_syntax::expr::{Expr, ExprKind};

use super::lower::{Lowered, Lowering, list_of};
use super::namespaces::{is_of_torch, unqualified};
use super::{Builtin, Form, Operator, Term, TermKind, Ty, Width};

impl Lowering<'_> {
    /// Makes the conversions that C++ makes by itself, except the one that loses a fraction.
    pub fn convert(&self, term: Term, to: &Ty, syntax: &Expr) -> Lowered {
        let term = term.unscoped();
        Ok(match (&term.ty, to) {
            (Ty::Dtype, Ty::Dtype) if term.form == Form::TypeMeta => {
                term.in_form(Form::Usual).compiling_if(false)
            }
            (from, to) if from == to => term,
            (Ty::AclDtype, Ty::Int | Ty::Float | Ty::Bool | Ty::Scalar) => {
                let number = Term { width: Width::Int32, ..Term::apply(Builtin::Plain, [term], Ty::Int) };
                self.convert(number, to, syntax)?
            }
            (Ty::Bool, Ty::Int) => {
                Term { width: Width::Int32, ..Term::choose(term, Term::int(1), Term::int(0)) }
            }
            (Ty::Bool | Ty::Int, Ty::Float) => {
                let int = self.signed(self.convert(term, &Ty::Int, syntax)?, syntax)?;
                match int.kind {
                    TermKind::Int(value) => {
                        Term::new(TermKind::Float(value as f64), Ty::Float).compiling_if(int.compiles)
                    }
                    _ => Term::apply(Builtin::IntToFloat, [int], Ty::Float),
                }
            }
            (Ty::Int | Ty::Float, Ty::Bool) => {
                let zero = self.convert(Term::int(0), &term.ty, syntax)?;
                Term::test(Operator::NotEqual, term, zero)
            }
            (Ty::Bool | Ty::Int | Ty::Float, Ty::Scalar) => self.concrete(term, syntax)?,
            (from, Ty::Optional(inner)) if from == &**inner => term,
            (found, _) => {
                let mismatch = self.mismatch(syntax, found, &format!("`{to}`"));
                let written = self.written(syntax);
                let help = match (found, to) {
                    (Ty::Int, Ty::List(_)) => format!("a list of one is written `'{{{written}}}'`"),
                    (Ty::Tensor, Ty::List(_)) => format!("write `{written}.sizes()`"),
                    (Ty::Tensor, Ty::Dtype) => format!("write `{written}.scalar_type()`"),
                    (Ty::Float, Ty::Int) => format!("write `static_cast<int64_t>({written})`"),
                    (Ty::Int, Ty::Dtype) => format!("write `c10_npu::GetATenDType({written})`"),
                    (Ty::Int, Ty::AclDtype) => format!("write `c10_npu::GetAclDataType({written})`"),
                    (Ty::AclDtype, Ty::Dtype) => {
                        format!("write `npu_preparation::convert_to_scalar_type({written})`")
                    }
                    (Ty::Dtype, Ty::AclDtype) => {
                        format!("write `npu_preparation::convert_to_acl_data_type({written})`")
                    }
                    _ => return Err(mismatch.into()),
                };
                return Err(mismatch.help(help).into());
            }
        })
    }

    /// Converts a term that is used as a condition. Only here does an optional stand for whether it has a value.
    pub fn truth(&self, term: Term, syntax: &Expr) -> Lowered {
        match term.ty {
            Ty::Optional(_) => Ok(Term::apply(Builtin::HasValue, [term], Ty::Bool)),
            _ => self.convert(term, &Ty::Bool, syntax),
        }
    }

    pub fn condition(&self, syntax: &Expr) -> Lowered {
        self.truth(self.lower(syntax)?, syntax)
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
        self.cast_term(ty, self.lower(operand)?, operand, syntax)
    }

    fn cast_term(&self, ty: &str, term: Term, operand: &Expr, syntax: &Expr) -> Lowered {
        let (to, width) = cast_target(ty)
            .ok_or_else(|| self.outside(syntax, "casts to a type that opgen does not compute with"))?;
        let term = if term.is_scoped() { term.in_form(Form::Usual) } else { term };
        let term = match (&term.ty, &to) {
            (Ty::Float, Ty::Int) => Term::apply(Builtin::FloatToInt, [term], Ty::Int),
            (Ty::Int, Ty::Dtype) => {
                Term::apply(Builtin::IntToDtype, [self.concrete(term, operand)?], Ty::Dtype)
            }
            (Ty::Int, Ty::AclDtype) => {
                Term::apply(Builtin::IntToAcl, [self.concrete(term, operand)?], to.clone())
            }
            (Ty::Dtype, Ty::Int) => {
                let dtype = self.convert(term, &Ty::Dtype, operand)?;
                Term::apply(Builtin::DtypeToInt, [dtype], Ty::Int).counting()
            }
            // C++ allows these, though the two number their dtypes differently.
            (Ty::Dtype, Ty::AclDtype) | (Ty::AclDtype, Ty::Dtype) => return Err(self.unsupported(syntax)),
            (_, Ty::Bool) => self.truth(term, operand)?,
            _ => self.convert(term, &to, operand)?,
        };
        Ok(Term { width, ..term }.compiling_if(to != Ty::Dtype || is_of_torch(ty)))
    }

    /// Lowers `Type{...}` or `Type(...)`.
    pub fn construct(&self, ty: &str, arguments: &[Expr], braced: bool, syntax: &Expr) -> Lowered {
        if let ([operand], Some((to, width))) = (arguments, cast_target(ty)) {
            let term = self.lower(operand)?;
            // Braces refuse a conversion that may lose something.
            let is_exact = match term.kind {
                TermKind::Int(0..=0xffff) => matches!(to, Ty::Int | Ty::Float),
                _ => {
                    term.ty == to
                        && !term.is_scoped()
                        && (term.width == width || (width == Width::Int64 && term.width != Width::Unsigned))
                }
            };
            return Ok(self.cast_term(ty, term, operand, syntax)?.compiling_if(!braced || is_exact));
        }
        let form = Form::of_list_type(unqualified(ty)).ok_or_else(|| self.unsupported(syntax))?;
        let list = match arguments {
            [only] if matches!(only.kind, ExprKind::Braces(None, _)) => {
                let is_ambiguous = matches!(&only.kind, ExprKind::Braces(_, items) if items.is_empty());
                self.typed(only, &Ty::shape())?.compiling_if(!is_ambiguous)
            }
            [only] => match self.lower(only)? {
                list if list.ty.is_shape() => {
                    let is_copied = form != Form::Vector || list.form == Form::Vector;
                    list.compiling_if(is_copied)
                }
                item if braced => list_of(vec![self.list_item(item, &Ty::Int, only)?], Ty::Int),
                _ => return Err(self.unsupported(syntax)),
            },
            _ if braced || arguments.is_empty() => self.list(arguments, &Ty::Int)?,
            _ => return Err(self.unsupported(syntax)),
        };
        Ok(list.in_form(form))
    }
}

/// A cast to `int` is assumed to keep the value, as its author assumed.
fn cast_target(ty: &str) -> Option<(Ty, Width)> {
    Some(match unqualified(ty) {
        "int64_t" | "long" => (Ty::Int, Width::Int64),
        "int" | "int32_t" => (Ty::Int, Width::Int32),
        "size_t" | "uint64_t" => (Ty::Int, Width::Unsigned),
        "double" => (Ty::Float, Width::Int64),
        "bool" => (Ty::Bool, Width::Int64),
        "ScalarType" => (Ty::Dtype, Width::Int64),
        "aclDataType" => (Ty::AclDtype, Width::Int64),
        _ => return None,
    })
}

/// Whether calling `name` makes a value of a type.
pub(super) fn is_type(name: &str) -> bool {
    cast_target(name).is_some() || Form::of_list_type(unqualified(name)).is_some()
}
