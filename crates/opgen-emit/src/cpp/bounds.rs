//! The range of an integer that is made only of literals and of tensors' sizes. Arithmetic that has one cannot overflow,
//! and so needs no guard.

use opgen_model::shape::{Builtin, Term, TermKind};
use opgen_syntax::expr::{Expr, ExprKind};

use crate::printing::symbol;

/// The least value and the greatest.
type Bounds = [i64; 2];

const SIZE: Bounds = [0, i64::MAX];
/// A count of dimensions, of a list's items, or of an element's bytes.
const COUNT: Bounds = [0, i32::MAX as i64];

pub(super) fn of_syntax(syntax: &Expr) -> Option<Bounds> {
    let bounds = match &syntax.kind {
        ExprKind::Number(written) => [written.trim_end_matches(['l', 'L']).parse().ok()?; 2],
        ExprKind::Unary("-", only) => combined([0; 2], "-", of_syntax(only)?)?,
        ExprKind::Binary(symbol, left, right) => combined(of_syntax(left)?, symbol, of_syntax(right)?)?,
        ExprKind::Call(callee, arguments) => match &callee.kind {
            ExprKind::Member { name, .. } => match (name.trim_start_matches("sym_"), arguments.len()) {
                ("size" | "stride", 1) | ("numel", 0) => SIZE,
                ("size" | "dim" | "element_size", 0) => COUNT,
                _ => return None,
            },
            _ => return None,
        },
        _ => return None,
    };
    // Literals alone may be computed with in 32 bits.
    (bounds[0] != bounds[1] || i32::try_from(bounds[0]).is_ok()).then_some(bounds)
}

pub(super) fn of_term(term: &Term) -> Option<Bounds> {
    match &term.kind {
        TermKind::Int(value) => Some([*value; 2]),
        TermKind::Apply(Builtin::Size | Builtin::Numel | Builtin::Stride, _) => Some(SIZE),
        TermKind::Apply(Builtin::Dim | Builtin::Length | Builtin::ElementSize, _) => Some(COUNT),
        TermKind::Apply(Builtin::Negate, only) => combined([0; 2], "-", of_term(only.first()?)?),
        TermKind::Binary(operator, operands) => {
            combined(of_term(&operands[0])?, symbol(*operator), of_term(&operands[1])?)
        }
        _ => None,
    }
}

fn combined(left: Bounds, symbol: &str, right: Bounds) -> Option<Bounds> {
    let operation = match symbol {
        "+" => i64::checked_add,
        "-" => i64::checked_sub,
        "*" => i64::checked_mul,
        "/" if right[0] > 0 => i64::checked_div,
        _ => return None,
    };
    let corner = |a: usize, b: usize| operation(left[a], right[b]);
    let mut corners = [corner(0, 0)?, corner(0, 1)?, corner(1, 0)?, corner(1, 1)?];
    corners.sort_unstable();
    Some([corners[0], corners[3]])
}
