//! The types of C++'s operators.

use opgen_syntax::Code;
use opgen_syntax::expr::Expr;

use super::lower::{Lowered, Lowering, Stop};
use super::{Builtin, Form, Operator, Term, TermKind, Ty, Width};

impl Lowering<'_> {
    pub fn unary(&self, operator: &str, operand: &Expr, syntax: &Expr) -> Lowered {
        match operator {
            "!" => Ok(Term::apply(Builtin::Not, [self.condition(operand)?], Ty::Bool)),
            "+" => self.number(self.lower(operand)?, operand),
            "-" => {
                let term = self.number(self.lower(operand)?, operand)?;
                let (ty, width) = (term.ty.clone(), term.width);
                let negated = match term.kind {
                    TermKind::Int(value) => Term::int(-value).compiling_if(term.compiles),
                    _ => Term::apply(Builtin::Negate, [term], ty),
                };
                Ok(Term { width, ..negated })
            }
            "*" => self.value_of(self.lower(operand)?, operand),
            _ => Err(self.unsupported(syntax)),
        }
    }

    pub fn binary(&self, symbol: &str, operands: [&Expr; 2], syntax: &Expr) -> Lowered {
        use Operator::*;
        let [left, right] = operands;
        let operator = match symbol {
            "+" => Add,
            "-" => Subtract,
            "*" => Multiply,
            "/" => Divide,
            "%" => Remainder,
            "<" => Less,
            "<=" => LessOrEqual,
            ">" => Greater,
            ">=" => GreaterOrEqual,
            "==" => Equal,
            "!=" => NotEqual,
            "&&" => And,
            "||" => Or,
            _ => return Err(self.unsupported(syntax)),
        };
        if matches!(operator, And | Or) {
            return Ok(Term::test(operator, self.condition(left)?, self.condition(right)?));
        }
        let mut terms = [self.lower(left)?, self.lower(right)?];
        // Two values of an `enum class` can be compared, and that is all.
        let compares = !matches!(operator, Add | Subtract | Multiply | Divide | Remainder);
        if compares && terms.iter().all(Term::is_scoped) {
            terms = terms.map(|term| term.in_form(Form::Usual));
        }
        let terms = terms.map(Term::unscoped);
        match operator {
            Equal | NotEqual => self.equality(operator, terms, operands, syntax),
            Less | LessOrEqual | Greater | GreaterOrEqual => {
                let [left, right] = self.ordered(self.numbers(terms, operands)?, syntax)?;
                Ok(Term::test(operator, left, right))
            }
            _ => self.arithmetic(operator, self.numbers(terms, operands)?, operands, syntax),
        }
    }

    fn arithmetic(
        &self,
        operator: Operator,
        mut terms: [Term; 2],
        operands: [&Expr; 2],
        syntax: &Expr,
    ) -> Lowered {
        if matches!(operator, Operator::Divide | Operator::Remainder) {
            if matches!(terms[1].kind, TermKind::Int(0)) {
                return Err(self.fault(Code::InvalidValue, operands[1], "this divides by zero").into());
            }
            terms = self.ordered(terms, syntax)?;
        }
        let [left, right] = &terms;
        if operator == Operator::Remainder && left.ty == Ty::Float {
            return Err(self.fault(Code::TypeMismatch, syntax, "`%` needs integers on both sides").into());
        }
        let non_negative = operator != Operator::Subtract && left.non_negative && right.non_negative;
        let (ty, width) = (left.ty.clone(), left.width.max(right.width));
        Ok(Term { non_negative, width, ..Term::new(TermKind::Binary(operator, Box::new(terms)), ty) })
    }

    fn equality(
        &self,
        operator: Operator,
        mut terms: [Term; 2],
        operands: [&Expr; 2],
        syntax: &Expr,
    ) -> Lowered {
        let holds = |optional: &Term, other: &Term| matches!(&optional.ty, Ty::Optional(held) if **held == other.ty && !held.is_shape());
        // An absent optional equals no value.
        if let Some(side) = (0..2).find(|&side| holds(&terms[side], &terms[1 - side])) {
            let is_present = Term::apply(Builtin::HasValue, [terms[side].clone()], Ty::Bool);
            terms[side] = self.value_of(terms[side].clone(), operands[side])?;
            let absent = Term::new(TermKind::Bool(operator == Operator::NotEqual), Ty::Bool);
            return Ok(Term::choose(is_present, self.equality(operator, terms, operands, syntax)?, absent));
        }
        let is_opaque = |term: &Term| {
            matches!(term.ty, Ty::Tensor | Ty::Scalar | Ty::Optional(_))
                || matches!(&term.ty, Ty::List(item) if **item != Ty::Int)
        };
        if terms.iter().any(is_opaque) {
            return Err(self.unsupported(syntax));
        }
        let [left, right] = self.alike(terms, operands)?;
        let is_comparable = left.form.compares_with(right.form);
        Ok(Term::test(operator, left, right).compiling_if(is_comparable))
    }

    pub fn ternary(&self, condition: &Expr, branches: [&Expr; 2]) -> Lowered {
        let condition = self.condition(condition)?;
        let terms = [self.lower(branches[0])?, self.lower(branches[1])?];
        if terms[0].ty != terms[1].ty
            && terms.iter().any(|term| matches!(term.ty, Ty::Optional(_) | Ty::Scalar))
        {
            return Err(self.unsupported(branches[0]));
        }
        let [then, otherwise] = self.alike(terms, branches)?;
        let form = then.form.common(otherwise.form);
        Ok(Term::choose(condition, then, otherwise)
            .in_form(form.unwrap_or(Form::Usual))
            .compiling_if(form.is_some()))
    }

    /// Brings two operands to one type.
    fn alike(&self, terms: [Term; 2], operands: [&Expr; 2]) -> Result<[Term; 2], Stop> {
        let [left, right] = &terms;
        if left.ty == right.ty {
            Ok(terms)
        } else if terms.iter().all(|term| matches!(term.ty, Ty::Bool | Ty::Int | Ty::Float | Ty::AclDtype)) {
            self.numbers(terms, operands)
        } else {
            let mismatch = self.mismatch(operands[1], &right.ty, &format!("`{}`", left.ty));
            Err(mismatch.label(self.span(operands[0]), format!("this has the type `{}`", left.ty)).into())
        }
    }

    /// C++'s usual arithmetic conversions.
    pub fn numbers(&self, [left, right]: [Term; 2], operands: [&Expr; 2]) -> Result<[Term; 2], Stop> {
        let (left, right) = (self.number(left, operands[0])?, self.number(right, operands[1])?);
        let ty = if left.ty == right.ty { left.ty.clone() } else { Ty::Float };
        Ok([self.convert(left, &ty, operands[0])?, self.convert(right, &ty, operands[1])?])
    }

    pub fn number(&self, term: Term, syntax: &Expr) -> Lowered {
        match term.ty {
            Ty::Int | Ty::Float => Ok(term.unscoped()),
            Ty::Bool | Ty::AclDtype => self.convert(term, &Ty::Int, syntax),
            // These have operators of their own in C++, which compute no shape.
            Ty::Tensor | Ty::Scalar | Ty::Str => {
                Err(self.outside(syntax, "is computed with, and is not a plain number"))
            }
            _ => Err(self.mismatch(syntax, &term.ty, "a number").into()),
        }
    }

    /// Checks operands that are compared or divided. Beside an unsigned number, C++ makes a negative one huge.
    pub fn ordered(&self, terms: [Term; 2], syntax: &Expr) -> Result<[Term; 2], Stop> {
        let is_unsigned = terms.iter().any(|term| term.width == Width::Unsigned);
        match is_unsigned && !terms.iter().all(|term| term.non_negative) {
            true => Err(self.outside(
                syntax,
                "mixes an unsigned size with a number that may be negative; cast the size to `int64_t`",
            )),
            false => Ok(terms),
        }
    }
}
