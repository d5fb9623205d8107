//! C++ expressions, as they stand in `size`, `dtype`, `new_params`, `checks`, `exec` and derivative
//! formulas. The grammar is wider than what opgen can give a meaning, so that text which fails to
//! parse is a slip, and never merely unfamiliar.

mod lambda;
mod parse;
mod tokens;

use std::ops::Range;

pub use lambda::in_lambda;
pub use parse::{parse, parse_list};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Where it stands in the parsed text.
    pub range: Range<usize>,
    height: usize,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// It is kept as written, with its suffix.
    Number(String),
    /// It holds `None` for a character, or for a string with an uncommon escape.
    Str(Option<String>),
    /// A name, with its namespaces and template arguments, without white space: `std::get<0>`.
    Name(String),
    /// `{a, b}`, or `Type{a, b}`.
    Braces(Option<String>, Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// `object.name`, or `object->name`. The range is the name's.
    Member {
        object: Box<Expr>,
        name: String,
        range: Range<usize>,
        arrow: bool,
    },
    Index(Box<Expr>, Box<Expr>),
    /// `(type)operand`, `static_cast<type>(operand)` and the other named casts.
    Cast(String, Box<Expr>),
    /// Prefix operators, and `++` and `--` on either side.
    Unary(&'static str, Box<Expr>),
    /// Infix operators, assignments and the comma among them.
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Ternary(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A lambda or a `sizeof`, of which only the brackets are checked.
    Opaque,
}

impl Expr {
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Whether it is a literal other than zero, with or without a sign.
    pub fn is_nonzero_number(&self) -> bool {
        match &self.kind {
            ExprKind::Number(written) => {
                written.trim_start_matches(['0', '.', 'x']).starts_with(|digit: char| digit.is_ascii_digit())
            }
            ExprKind::Unary("-" | "+", operand) => operand.is_nonzero_number(),
            _ => false,
        }
    }

    /// What an assignment, `++` or `--` changes.
    pub fn assigned(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Unary("++" | "--", target) => Some(target),
            ExprKind::Binary(operator, target, _) if tokens::is_assignment(operator) => Some(target),
            _ => None,
        }
    }

    /// Visits this expression and all within it, parents first. A called name is part of its call,
    /// so each `Name` visited is a value.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        let skipped =
            usize::from(matches!(&self.kind, ExprKind::Call(callee, _) if callee.as_name().is_some()));
        self.kind.children().skip(skipped).for_each(|child| child.walk(visit));
    }

    /// Yields what [`Expr::walk`] visits.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut parts = Vec::new();
        self.walk(&mut |part| parts.push(part));
        parts.into_iter()
    }
}

impl ExprKind {
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (operands, list): ([Option<&Expr>; 3], &[Expr]) = match self {
            Self::Number(_) | Self::Str(_) | Self::Name(_) | Self::Opaque => ([None; 3], &[]),
            Self::Braces(_, items) => ([None; 3], items),
            Self::Call(callee, arguments) => ([Some(callee), None, None], arguments),
            Self::Member { object: only, .. } | Self::Cast(_, only) | Self::Unary(_, only) => {
                ([Some(only), None, None], &[])
            }
            Self::Index(left, right) | Self::Binary(_, left, right) => ([Some(left), Some(right), None], &[]),
            Self::Ternary(condition, then, otherwise) => {
                ([Some(condition), Some(then), Some(otherwise)], &[])
            }
        };
        operands.into_iter().flatten().chain(list)
    }
}
