//! Whether an entry's text may crash or read stray memory. Such an entry gets opgen's guards, and so other text than
//! op-plugin's generator writes. What op-plugin's own entries do is let through.

use opgen_syntax::expr::{self, Expr, ExprKind};
use opgen_syntax::schema::BaseType;

use crate::shape::{Cpp, Expression, Operator, Term, TermKind, Ty};
use crate::{Op, Recipe, Section};

pub(super) fn needs_guards(op: &Op, recipe: &Recipe) -> bool {
    let locals = recipe.locals();
    // op-plugin indexes what its helpers return, masks of a fixed length, and the tensors of torch's `stack`.
    let may_be_shorter = |list: &Expr| match &list.kind {
        ExprKind::Name(name) => match (locals.get(name.as_str()), op.schema.argument(name)) {
            (Some(local), _) => local.meaning().is_ok_and(|term| term.ty.is_shape()),
            (None, argument) => argument.is_some_and(|it| match it.ty.base() {
                BaseType::Bool => false,
                BaseType::Tensor => op.section == Section::Custom && it.ty.required().element().is_some(),
                _ => true,
            }),
        },
        ExprKind::Call(callee, _) => matches!(callee.kind, ExprKind::Member { .. }),
        _ => true,
    };
    let is_hazard = |expression: &Expression, cpp: &Cpp, part: &Expr| match &part.kind {
        ExprKind::Binary("/" | "%", _, divisor) => {
            expression.meaning().is_err() && !divisor.is_nonzero_number()
        }
        ExprKind::Index(list, index) => !matches!(index.kind, ExprKind::Number(_)) || may_be_shorter(list),
        ExprKind::Unary("*", object) | ExprKind::Member { object, arrow: true, .. } => {
            !cpp.text.contains(&format!("{}.has_value()", &cpp.text[object.range.clone()]))
        }
        ExprKind::Member { name, .. } => name == "front" || name == "back",
        _ => false,
    };
    recipe.expressions().any(|expression| {
        let is_unsafe = |cpp: &Cpp| has_part(cpp, &cpp.syntax, &|part| is_hazard(expression, cpp, part));
        divides_integers(expression) || expression.cpp().is_some_and(is_unsafe)
    })
}

fn has_part(cpp: &Cpp, syntax: &Expr, is_wanted: &dyn Fn(&Expr) -> bool) -> bool {
    syntax.parts().any(|part| match part.kind {
        ExprKind::Opaque => expr::in_lambda(&cpp.text, part).iter().any(|it| has_part(cpp, it, is_wanted)),
        _ => is_wanted(part),
    })
}

fn divides_integers(expression: &Expression) -> bool {
    expression.meaning().into_iter().flat_map(Term::parts).any(|part| match &part.kind {
        TermKind::Binary(Operator::Divide | Operator::Remainder, operands) => {
            part.ty == Ty::Int && !operands[1].is_nonzero_constant()
        }
        _ => false,
    })
}
