//! Prints a condition as Python that leaves it undecided, which `and`, `or`, `not` and a list's `==` would not.

use opgen_model::shape::Operator;

use super::term::comparison;
use super::{expression, variable};
use crate::condition::Condition;
use crate::printing::joined;

pub(super) fn truth(condition: &Condition<'_>) -> String {
    let lazily = |function: &str, [first, second]: &[Condition<'_>; 2]| {
        format!("{function}({}, lambda: {})", truth(first), truth(second))
    };
    match condition {
        Condition::Plain(term) => expression(term),
        Condition::Comparison(operator, operands @ [left, right]) => {
            let same = || format!("_same_sizes({}, {})", expression(left), expression(right));
            match operator {
                _ if !left.ty.is_shape() => comparison(*operator, operands),
                Operator::NotEqual => format!("torch.sym_not({})", same()),
                _ => same(),
            }
        }
        Condition::Not(inner) => format!("torch.sym_not({})", truth(inner)),
        Condition::Both(parts) => lazily("_both", parts),
        Condition::Either(parts) => lazily("_either", parts),
        Condition::Call(rule, arguments, body) => {
            let parameters = joined(&rule.parameters, |parameter| variable(&parameter.name));
            format!("(lambda {parameters}: {})({})", truth(body), joined(*arguments, expression))
        }
    }
}
