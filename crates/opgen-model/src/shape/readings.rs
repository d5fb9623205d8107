//! The values that a failed check shows. Working them out must not fail, so what stands behind a `&&`, a `||` or a
//! `?` that may have skipped it is shown only by the names in it.

use opgen_syntax::Text;
use opgen_syntax::expr::{self, Expr, ExprKind};

use super::lower::Lowering;
use super::{Scope, Term, Ty};

/// A part of a condition, as written, and its meaning.
#[derive(Debug)]
pub struct Reading {
    pub text: String,
    pub term: Term,
}

/// What is known of a part, given that the whole condition is false.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Is(bool),
    Evaluated,
    Nothing,
}

impl Scope<'_> {
    pub fn readings(&self, condition: &Text) -> Vec<Reading> {
        let mut readings = Vec::new();
        if let Ok(syntax) = expr::parse(condition) {
            Lowering { scope: self, text: condition }.read(&syntax, Known::Is(false), &mut readings);
        }
        readings
    }
}

impl Lowering<'_> {
    fn read(&self, part: &Expr, known: Known, readings: &mut Vec<Reading>) {
        if let Some(term) = self.shown(part, known) {
            let text = self.written(part).split_whitespace().collect::<Vec<_>>().join(" ");
            if !readings.iter().any(|reading| reading.text == text) {
                readings.push(Reading { text, term });
            }
            return;
        }
        let evaluated = if known == Known::Nothing { known } else { Known::Evaluated };
        for (position, child) in part.kind.children().enumerate() {
            let of_child = match (&part.kind, known) {
                (ExprKind::Unary("!", _), Known::Is(value)) => Known::Is(!value),
                (ExprKind::Binary("||", ..), Known::Is(false))
                | (ExprKind::Binary("&&", ..), Known::Is(true)) => known,
                (ExprKind::Binary("||" | "&&", ..) | ExprKind::Ternary(..), _) if position > 0 => {
                    Known::Nothing
                }
                _ => evaluated,
            };
            self.read(child, of_child, readings);
        }
    }

    fn shown(&self, part: &Expr, known: Known) -> Option<Term> {
        let is_safe = match &part.kind {
            ExprKind::Name(name) => self.scope.place_of(name).is_some(),
            ExprKind::Call(callee, arguments) => match &callee.kind {
                // The object of these methods tells a user more than their result.
                ExprKind::Member { name, .. }
                    if matches!(name.as_str(), "has_value" | "value" | "defined" | "equals" | "empty") =>
                {
                    false
                }
                ExprKind::Member { object, name, arrow, .. } => {
                    let is_total = object.as_name().is_some() && !arrow && arguments.is_empty();
                    known != Known::Nothing || (is_total && !matches!(name.as_str(), "front" | "back"))
                }
                _ => false,
            },
            ExprKind::Index(..) => known != Known::Nothing,
            _ => false,
        };
        let can_be_shown = |term: &Term| {
            let ty = if let Ty::Optional(inner) = &term.ty { inner } else { &term.ty };
            (ty.is_shape() || !matches!(ty, Ty::List(_))) && !term.calls_aten()
        };
        is_safe.then(|| self.lower(part).ok()).flatten().filter(can_be_shown)
    }
}
