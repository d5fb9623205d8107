//! Prints a condition as Python that leaves it undecided, which `and`, `or`, `not` and a list's `==` would not.

use opgen_model::shape::Operator;

use super::{Printer, variable};
use crate::condition::Condition;
use crate::printing::joined;

impl Printer {
    pub(super) fn truth(&self, condition: &Condition<'_>) -> String {
        let lazily = |function: &str, [first, second]: &[Condition<'_>; 2]| {
            format!("{}({}, lambda: {})", self.helper(function), self.truth(first), self.truth(second))
        };
        match condition {
            Condition::Plain(term) => self.expression(term),
            Condition::Comparison(operator, operands @ [left, right]) => {
                let same = || {
                    format!(
                        "{}({}, {})",
                        self.helper("_same_sizes"),
                        self.expression(left),
                        self.expression(right)
                    )
                };
                match operator {
                    _ if !left.ty.is_shape() => self.comparison(*operator, operands),
                    Operator::NotEqual => format!("torch.sym_not({})", same()),
                    _ => same(),
                }
            }
            Condition::Not(inner) => format!("torch.sym_not({})", self.truth(inner)),
            Condition::Both(parts) => lazily("_both", parts),
            Condition::Either(parts) => lazily("_either", parts),
            Condition::Call(rule, arguments, body) => {
                let parameters = joined(&rule.parameters, |parameter| variable(&parameter.name));
                format!(
                    "(lambda {parameters}: {})({})",
                    self.truth(body),
                    joined(*arguments, |term| self.expression(term))
                )
            }
        }
    }
}
