//! The types of operators in a formula.

use opgen_syntax::Code;
use opgen_syntax::expr::{Expr, ExprKind};

use super::types::CppType::{self, *};
use super::{Adjustment, Typing};

impl Typing<'_> {
    pub fn condition(&mut self, syntax: &Expr) {
        let found = self.operand(syntax);
        if !(found == Unknown || found.is_arithmetic() || self.held(syntax, &found).is_some()) {
            self.mismatch(syntax, &found, "a condition");
        }
    }

    pub fn unary(&mut self, operator: &str, operand: &Expr, syntax: &Expr) -> CppType {
        if operator == "!" {
            self.condition(operand);
            return Bool;
        }
        let found = self.operand(operand);
        if operator == "-" && may_be_integer(&found) {
            self.adjust(syntax, Adjustment::Arithmetic);
        }
        match (operator, found.plain()) {
            ("&", _) | (_, Unknown) => Unknown,
            ("*", _) => self.dereference(operand, &found),
            ("-" | "~", Tensor) | ("-", Scalar | SymInt) => found.plain().clone(),
            (_, number) if number.is_integer() || (number.is_arithmetic() && operator != "~") => {
                number.widest(&Int32)
            }
            _ => self.mismatch(operand, &found, &format!("an operand for `{operator}`")),
        }
    }

    pub fn dereference(&mut self, syntax: &Expr, found: &CppType) -> CppType {
        let Some(held) = self.held(syntax, found) else { return self.mismatch(syntax, found, "an optional") };
        self.adjust(syntax, Adjustment::Present);
        held
    }

    pub fn binary(&mut self, operator: &str, operands: [&Expr; 2], syntax: &Expr) -> CppType {
        if matches!(operator, "&&" | "||") {
            operands.into_iter().for_each(|operand| self.condition(operand));
            return Bool;
        }
        let mut found = operands.map(|operand| self.operand(operand));
        if operator == "," {
            return found[1].clone();
        }
        self.beside_nullopt(operands, &mut found);
        let [left, right] = found.each_ref().map(CppType::plain);
        let Some(result) = result_of(operator, left, right) else {
            // The left operand is blamed if the operator never takes its type, and otherwise the right one.
            let side = usize::from(matches!(left, Tensor | Unknown) || left.is_number());
            let expected = format!("an operand for `{operator}` with `{}`", found[1 - side]);
            return self.mismatch(operands[side], &found[side], &expected);
        };
        match operator {
            _ if !may_be_integer(left) || !may_be_integer(right) => {}
            "/" | "%" => self.guard_division([left, right], operands[1], syntax),
            "+" | "-" | "*" => self.adjust(syntax, Adjustment::Arithmetic),
            _ => {}
        }
        result
    }

    /// What is compared with `nullopt`, or chosen in its place, has to be an optional to C++ as well.
    fn beside_nullopt(&mut self, pair: [&Expr; 2], found: &mut [CppType; 2]) {
        if let Some(side) = (0..2).find(|&side| found[1 - side] == Nullopt)
            && let Some(held) = self.held(pair[side], &found[side])
        {
            found[side] = held.optional();
        }
    }

    fn guard_division(&mut self, types: [&CppType; 2], divisor: &Expr, syntax: &Expr) {
        match &divisor.kind {
            _ if types.contains(&&Unknown) && !divisor.is_nonzero_number() => {
                self.adjust(syntax, Adjustment::UnknownDivision);
            }
            ExprKind::Number(written) if written == "0" => {
                self.report.push(self.fault(Code::InvalidValue, divisor, "this divides by zero"));
            }
            _ if divisor.is_nonzero_number() => {}
            _ => self.adjust(divisor, Adjustment::Divisor),
        }
    }

    pub fn ternary(&mut self, condition: &Expr, branches: [&Expr; 2]) -> CppType {
        self.condition(condition);
        let mut found = branches.map(|branch| self.operand(branch));
        self.beside_nullopt(branches, &mut found);
        let [then, otherwise] = found.each_ref();
        // A list or an optional that views a number would outlive it.
        let becomes =
            |one: &CppType, other: &CppType| one.fit(other).is_some() && !matches!(other.plain(), List(_));
        match (then.plain(), otherwise.plain()) {
            (Unknown, _) | (_, Unknown) => Unknown,
            (one, other) if one == other => {
                for (branch, ty) in
                    branches.into_iter().zip(&found).filter(|(_, ty)| matches!(ty, Optional(_)))
                {
                    self.held(branch, ty);
                }
                match (then == otherwise, one) {
                    (false, Tensor) => Saved(Box::new(Tensor)),
                    (false, _) => one.clone(),
                    (true, _) => then.clone(),
                }
            }
            (one, other) if one.is_arithmetic() && other.is_arithmetic() => one.widest(other),
            (one, other) if becomes(one, other) != becomes(other, one) => {
                let side = usize::from(becomes(one, other));
                if matches!(found[side], Optional(_)) && !found.contains(&Nullopt) {
                    branches.into_iter().zip(&found).for_each(|(branch, ty)| _ = self.held(branch, ty));
                }
                found[side].plain().clone()
            }
            _ => {
                let differs = self.mismatch_of(branches[1], otherwise, &format!("`{then}`"));
                self.fail(differs.label(self.span(branches[0]), format!("this has the type `{then}`")))
            }
        }
    }

    pub fn index(&mut self, list: &Expr, index: &Expr, syntax: &Expr) -> CppType {
        let (found, place) = (self.operand(list), self.of(index));
        let item = match found.plain() {
            Unknown | Str => return Unknown,
            Tensor if matches!(place.plain(), Tensor | Scalar | SymInt) => return Tensor,
            Tensor => Tensor,
            List(item) => (**item).clone(),
            Mask(_) => Bool,
            Tuple(_) => {
                let tuple = self.mismatch_of(list, &found, "a list");
                return self.fail(tuple.help("an item of a tuple is `std::get<0>(...)`"));
            }
            _ => return self.mismatch(list, &found, "a list"),
        };
        if !(place.is_integer() || place == Unknown) {
            return self.mismatch(index, &place, "an integer");
        }
        if *found.plain() != Tensor
            && matches!(index.kind, ExprKind::Unary("-", _))
            && index.is_nonzero_number()
        {
            let negative = self.fault(Code::TypeMismatch, syntax, "C++ lists have no negative indices");
            return self.fail(negative.help("write `.back()`, or `.size(-1)` on the tensor"));
        }
        // PyTorch's generator looks for `grads[0]` in the text, and such a number has been checked. So is any
        // index of a `Tensor?[]`, by `c10::List`.
        let is_gradient = list.as_name() == Some("grads") && matches!(index.kind, ExprKind::Number(_));
        let is_checked = matches!(item, Optional(_)) || is_gradient;
        if matches!(found.plain(), List(_)) && !is_checked {
            self.adjust(syntax, Adjustment::Item);
        }
        item
    }
}

fn may_be_integer(ty: &CppType) -> bool {
    ty.is_integer() || matches!(ty, SymInt | Unknown)
}

fn result_of(operator: &str, left: &CppType, right: &CppType) -> Option<CppType> {
    let compares = matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=");
    let is_basic = matches!(operator, "+" | "-" | "*" | "/");
    let either = |ty: CppType| *left == ty || *right == ty;
    let both = |is: fn(&CppType) -> bool| is(left) && is(right);
    match (left, right) {
        (Unknown, _) | (_, Unknown) => Some(Unknown),
        (Tensor, other) | (other, Tensor) => {
            let is_operand = matches!(other, Tensor | Scalar) || other.is_number();
            (is_operand && !matches!(operator, "<<" | ">>")).then_some(Tensor)
        }
        _ if compares => are_comparable(left, right, matches!(operator, "==" | "!=")).then_some(Bool),
        _ if both(CppType::is_integer) || (is_basic && both(CppType::is_arithmetic)) => {
            Some(left.widest(right))
        }
        _ if !both(CppType::is_number) => None,
        _ if both(|ty| ty.is_integer() || *ty == SymInt) => (is_basic || operator == "%").then_some(SymInt),
        _ if either(SymFloat) => (is_basic && *left == SymFloat).then_some(SymFloat),
        _ => is_basic.then_some(SymFloat),
    }
}

fn are_comparable(left: &CppType, right: &CppType, for_equality: bool) -> bool {
    match (left, right) {
        (Optional(_), Nullopt) | (Nullopt, Optional(_)) => true,
        (Optional(left), Optional(right)) => are_comparable(left, right, for_equality),
        (Optional(held), other) => are_comparable(held, other, for_equality),
        (other, Optional(held)) => are_comparable(other, held, for_equality),
        (Unknown, _) | (_, Unknown) => true,
        (Dtype | TypeMeta, Dtype | TypeMeta) => for_equality || (*left == Dtype && *right == Dtype),
        (Str | Layout | MemoryFormat | Mask(_), _) => left == right,
        (Device, Device) => for_equality,
        (List(left), List(right)) => for_equality && left == right && left.is_number(),
        (_, SymFloat) => *left == SymFloat,
        _ => left.is_number() && right.is_number(),
    }
}
