//! What the C++ and Python printers share: brackets go where an operand binds too loosely.

use opgen_model::shape::Operator;

/// How tightly an expression holds together. The two languages order these alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    Conditional,
    Or,
    And,
    /// Python's `not`.
    Not,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

pub(crate) struct Printed {
    pub text: String,
    strength: Strength,
}

impl Printed {
    pub fn new(text: String, strength: Strength) -> Self {
        Self { text, strength }
    }

    pub fn atom(text: String) -> Self {
        Self::new(text, Strength::Atom)
    }

    pub fn number(text: String) -> Self {
        let strength = if text.starts_with('-') { Strength::Prefix } else { Strength::Atom };
        Self::new(text, strength)
    }

    pub fn at_least(self, strength: Strength) -> String {
        if self.strength >= strength { self.text } else { format!("({})", self.text) }
    }

    /// Joins two operands with an operator. Comparisons are never chained, since Python would read that differently.
    /// `&&` within `||` gets brackets, since compilers warn without them.
    pub fn infix(left: Self, operator: Operator, symbol: &str, right: Self) -> Self {
        use Strength::*;
        let (own, for_left, for_right) = match operator {
            Operator::Or => (Or, if left.strength == Or { Or } else { Not }, Not),
            Operator::And => (And, And, Not),
            Operator::Add | Operator::Subtract => (Sum, Sum, Product),
            Operator::Multiply | Operator::Divide | Operator::Remainder => (Product, Product, Prefix),
            _ => (Comparison, Sum, Sum),
        };
        Self::new(format!("{} {symbol} {}", left.at_least(for_left), right.at_least(for_right)), own)
    }
}

/// An operator as Python spells it; C++ differs only in `&&` and `||`.
pub(crate) fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Remainder => "%",
        Operator::Less => "<",
        Operator::LessOrEqual => "<=",
        Operator::Greater => ">",
        Operator::GreaterOrEqual => ">=",
        Operator::Equal => "==",
        Operator::NotEqual => "!=",
        Operator::And => "and",
        Operator::Or => "or",
    }
}

pub(crate) fn joined<T, S: AsRef<str>>(
    items: impl IntoIterator<Item = T>,
    print: impl FnMut(T) -> S,
) -> String {
    let mut out = String::new();
    for (index, item) in items.into_iter().map(print).enumerate() {
        out.extend([if index == 0 { "" } else { ", " }, item.as_ref()]);
    }
    out
}
