//! Prints a condition as C++ that leaves it undecided, with the functions of `truth.h`.

use opgen_model::shape::{Builtin, Operator, Term, TermKind, Ty};

use super::symbolic;
use super::term::{rule_arguments, rule_parameters};
use crate::condition::Condition;

/// Prints the condition as an `opgen::Truth`.
pub(crate) fn truth(condition: &Condition<'_>) -> String {
    match condition {
        Condition::Plain(_) => format!("opgen::Truth({})", convertible(condition)),
        Condition::Comparison(_, [left, _]) if !left.ty.is_shape() => {
            format!("opgen::Truth({})", convertible(condition))
        }
        _ => convertible(condition),
    }
}

/// Prints the `bool` that a check of the condition tests.
pub(crate) fn expected(condition: &Condition<'_>) -> String {
    match condition {
        Condition::Plain(term) if !matches!(term.kind, TermKind::Variable(_)) => symbolic(term),
        _ => format!("opgen::expect({})", convertible(condition)),
    }
}

/// Prints the condition as an `opgen::Truth`, a `c10::SymBool` or a `bool`.
fn convertible(condition: &Condition<'_>) -> String {
    let lazily = |function: &str, [first, second]: &[Condition<'_>; 2]| {
        format!("opgen::{function}({}, OPGEN_LAZILY({}))", convertible(first), convertible(second))
    };
    match condition {
        Condition::Plain(term) => symbolic(term),
        Condition::Comparison(operator, operands) => comparison(*operator, operands),
        Condition::Not(inner) => format!("!{}", truth(inner)),
        Condition::Both(parts) => lazily("both", parts),
        Condition::Either(parts) => lazily("either", parts),
        Condition::Call(rule, arguments, body) => {
            let arguments = rule_arguments(rule, arguments).join(", ");
            format!("opgen::Truth([]({}) {{ return {}; }}({arguments}))", rule_parameters(rule), truth(body))
        }
    }
}

fn comparison(operator: Operator, operands: &[Term; 2]) -> String {
    let [left, right] = operands.each_ref().map(symbolic);
    let left = match (&operands[0].ty, &operands[0].kind) {
        (_, TermKind::Apply(Builtin::Size | Builtin::Numel, _)) => left,
        (Ty::Int, _) => format!("c10::SymInt({left})"),
        (Ty::Float, _) => format!("c10::SymFloat({left})"),
        _ => {
            let not = if operator == Operator::NotEqual { "!" } else { "" };
            return format!("{not}opgen::same_sizes({left}, {right})");
        }
    };
    let method = match operator {
        Operator::Less => "lt",
        Operator::LessOrEqual => "le",
        Operator::Greater => "gt",
        Operator::GreaterOrEqual => "ge",
        Operator::NotEqual => "ne",
        _ => "eq",
    };
    format!("{left}.sym_{method}({right})")
}
