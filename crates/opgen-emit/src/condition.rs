//! A condition in a Meta function, taken apart as far as it compares sizes. Those may come from data, and then no
//! comparison can be decided while tracing: it has to stay a symbolic truth, for a check to assert at run time.

use opgen_model::shape::{Builtin, Operator, Rule, Term, TermKind, Ty};

pub(crate) enum Condition<'t> {
    /// A condition that compares no sizes itself.
    Plain(&'t Term),
    /// A comparison of numbers, or of lists of sizes.
    Comparison(Operator, &'t [Term; 2]),
    Not(Box<Self>),
    Both(Box<[Self; 2]>),
    Either(Box<[Self; 2]>),
    /// A call of a rule, with its arguments and its body. The body is printed in place, because the rule's own function
    /// would decide the result.
    Call(&'t Rule, &'t [Term], Box<Self>),
}

#[derive(Clone, Copy)]
struct Scope<'s> {
    is_truth: &'s dyn Fn(&str) -> bool,
    /// Whether calls of rules are expanded. Within a rule they are not, since the text could double with each level of
    /// calls.
    opens_rules: bool,
}

const IN_RULE: Scope<'_> = Scope { is_truth: &|_| false, opens_rules: false };

impl<'t> Condition<'t> {
    /// `is_truth` tells which locals hold a symbolic truth.
    pub fn of(term: &'t Term, is_truth: &impl Fn(&str) -> bool) -> Self {
        Scope { is_truth, opens_rules: true }.condition(term)
    }

    /// The parts that all have to hold, in order. torch learns more from each on its own than from their `&&`.
    pub fn parts(self) -> Vec<Self> {
        match self {
            Self::Both(parts) => parts.into_iter().flat_map(Self::parts).collect(),
            single => vec![single],
        }
    }

    /// The terms that have to be computed to test the condition.
    pub fn operands(&self) -> Vec<&'t Term> {
        match self {
            Self::Plain(term) => vec![term],
            Self::Comparison(_, operands) => operands.iter().collect(),
            Self::Not(inner) => inner.operands(),
            Self::Call(_, arguments, body) => arguments.iter().chain(body.operands()).collect(),
            Self::Both(parts) | Self::Either(parts) => parts.iter().flat_map(Self::operands).collect(),
        }
    }
}

/// Whether a term may give a symbolic truth.
pub(crate) fn is_symbolic(term: &Term, is_truth: &impl Fn(&str) -> bool) -> bool {
    Scope { is_truth, opens_rules: true }.is_symbolic(term)
}

impl Scope<'_> {
    fn condition(self, term: &Term) -> Condition<'_> {
        let of = |part| self.condition(part);
        match &term.kind {
            _ if !self.is_symbolic(term) => Condition::Plain(term),
            TermKind::Binary(Operator::And, parts) => Condition::Both(Box::new(parts.each_ref().map(of))),
            TermKind::Binary(Operator::Or, parts) => Condition::Either(Box::new(parts.each_ref().map(of))),
            TermKind::Binary(operator, operands) => Condition::Comparison(*operator, operands),
            TermKind::If(parts) => {
                let [choice, then, otherwise] = &**parts;
                let unless = |excuse, part| Condition::Either(Box::new([excuse, of(part)]));
                let not_chosen = Condition::Not(Box::new(of(choice)));
                Condition::Both(Box::new([unless(not_chosen, then), unless(of(choice), otherwise)]))
            }
            TermKind::Apply(Builtin::Not, operand) => Condition::Not(Box::new(of(&operand[0]))),
            TermKind::Rule(rule, arguments) => {
                Condition::Call(rule, arguments, Box::new(IN_RULE.condition(&rule.body)))
            }
            _ => Condition::Plain(term),
        }
    }

    fn is_symbolic(self, term: &Term) -> bool {
        let any = |parts: &[Term]| parts.iter().any(|part| self.is_symbolic(part));
        term.ty == Ty::Bool
            && match &term.kind {
                TermKind::Binary(Operator::And | Operator::Or, parts) => any(&parts[..]),
                TermKind::Binary(_, operands) => {
                    let is_of_sizes = |ty: &Ty| matches!(ty, Ty::Int | Ty::Float) || ty.is_shape();
                    is_of_sizes(&operands[0].ty) && operands.iter().any(|operand| operand.symbolic)
                }
                // The condition of an `if` is printed twice, so it may hold no `if` of its own.
                TermKind::If(parts) => !has_choice(&parts[0]) && any(&parts[..]),
                TermKind::Apply(Builtin::Not, operand) => any(operand),
                TermKind::Rule(rule, arguments) => {
                    self.opens_rules && !any(arguments) && IN_RULE.is_symbolic(&rule.body)
                }
                TermKind::Variable(name) => (self.is_truth)(name),
                _ => false,
            }
    }
}

fn has_choice(term: &Term) -> bool {
    let mut found = false;
    term.walk(&mut |part| found |= matches!(part.kind, TermKind::If(_)));
    found
}
