//! A condition in a Meta function, taken apart as far as it compares sizes. Those may come from data, and then no
//! comparison can be decided while tracing: it has to stay a symbolic truth, for a check to assert at run time.

use opgen_model::shape::{Builtin, Operator, Term, TermKind, Ty};

pub(crate) enum Condition<'t> {
    /// It compares no sizes itself.
    Plain(&'t Term),
    /// Of numbers, or of lists of sizes.
    Comparison(Operator, &'t [Term; 2]),
    Not(Box<Self>),
    Both(Box<[Self; 2]>),
    Either(Box<[Self; 2]>),
}

impl<'t> Condition<'t> {
    /// `is_truth` tells the locals that hold a symbolic truth.
    pub fn of(term: &'t Term, is_truth: &impl Fn(&str) -> bool) -> Self {
        let pair =
            |operands: &'t [Term; 2]| Box::new(operands.each_ref().map(|part| Self::of(part, is_truth)));
        match &term.kind {
            _ if !is_symbolic(term, is_truth) => Self::Plain(term),
            TermKind::Binary(Operator::And, operands) => Self::Both(pair(operands)),
            TermKind::Binary(Operator::Or, operands) => Self::Either(pair(operands)),
            TermKind::Binary(operator, operands) => Self::Comparison(*operator, operands),
            TermKind::Apply(Builtin::Not, operand) => Self::Not(Box::new(Self::of(&operand[0], is_truth))),
            _ => Self::Plain(term),
        }
    }

    /// The parts that all have to hold, in order. torch learns more from each on its own than from their `&&`.
    pub fn parts(self) -> Vec<Self> {
        match self {
            Self::Both(parts) => parts.into_iter().flat_map(Self::parts).collect(),
            single => vec![single],
        }
    }

    /// What has to be computed for it.
    pub fn operands(&self) -> Vec<&'t Term> {
        match self {
            Self::Plain(term) => vec![term],
            Self::Comparison(_, operands) => operands.iter().collect(),
            Self::Not(inner) => inner.operands(),
            Self::Both(parts) | Self::Either(parts) => parts.iter().flat_map(Self::operands).collect(),
        }
    }
}

/// Whether a term may give a symbolic truth.
pub(crate) fn is_symbolic(term: &Term, is_truth: &impl Fn(&str) -> bool) -> bool {
    term.ty == Ty::Bool
        && match &term.kind {
            TermKind::Binary(Operator::And | Operator::Or, parts) => {
                parts.iter().any(|part| is_symbolic(part, is_truth))
            }
            TermKind::Binary(_, operands) => {
                let is_of_sizes = |ty: &Ty| matches!(ty, Ty::Int | Ty::Float) || ty.is_shape();
                is_of_sizes(&operands[0].ty) && operands.iter().any(|operand| operand.symbolic)
            }
            TermKind::Apply(Builtin::Not, operand) => is_symbolic(&operand[0], is_truth),
            TermKind::Variable(name) => is_truth(name),
            _ => false,
        }
}
