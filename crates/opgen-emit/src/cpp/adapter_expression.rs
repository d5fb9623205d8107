//! An expression in code that runs on real tensors: its author's text where that is C++, and
//! otherwise the printed tree.

use opgen_model::Step;
use opgen_model::shape::{Cpp, Expression, Term, TermKind, Ty};
use opgen_syntax::expr::ExprKind;

use super::{string, symbolic};

/// `renamed` pairs arguments with copies that stand in for them.
pub(crate) fn concrete(expression: &Expression, renamed: &[(&str, String)]) -> String {
    match expression {
        Expression::Understood(cpp, _) | Expression::Foreign(cpp, _) => as_written(cpp, renamed),
        Expression::Own(term) => settled(term),
    }
}

/// As [`concrete`], for a file in which op-plugin's helpers are not in scope.
pub(crate) fn printed(expression: &Expression) -> String {
    expression.meaning().map_or_else(|_| concrete(expression, &[]), settled)
}

fn settled(term: &Term) -> String {
    let may_hold_symbols =
        term.symbolic || matches!(&term.ty, Ty::List(item) if **item == Ty::Int || item.is_shape());
    match symbolic(term) {
        text if may_hold_symbols && !matches!(term.kind, TermKind::Variable(_)) => {
            format!("opgen::concrete({text})")
        }
        text => text,
    }
}

pub(crate) fn statement(step: &Step, op: &str, print: impl Fn(&Expression) -> String) -> String {
    match step {
        Step::Let { name, value } => format!("auto {name} = {};", print(value)),
        Step::Check { condition, message } => {
            let condition = print(condition);
            // The preprocessor splits a macro's arguments at commas in braces and angle brackets.
            let is_fragile = condition.contains(',') && condition.contains(['{', '<']);
            let condition = if is_fragile { format!("({condition})") } else { condition };
            format!(
                "TORCH_CHECK({condition}, {}, OPS_ERROR(ErrCode::PARAM));",
                string(&format!("{op}: {message}"))
            )
        }
    }
}

fn as_written(cpp: &Cpp, renamed: &[(&str, String)]) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    let mut left_alone = Vec::new();
    cpp.syntax.walk(&mut |part| match &part.kind {
        // A copy has its original's sizes, so other methods may as well be asked of the original.
        ExprKind::Member { object, name, .. }
            if !matches!(name.as_str(), "sizes" | "scalar_type" | "device" | "options") =>
        {
            left_alone.push(object.range.clone())
        }
        ExprKind::Name(name) if !left_alone.contains(&part.range) => {
            if let Some((_, copy)) = renamed.iter().find(|(original, _)| original == name) {
                text.extend([&cpp.text[copied..part.range.start], copy]);
                copied = part.range.end;
            }
        }
        _ => {}
    });
    text.push_str(&cpp.text[copied..]);
    let text = super::on_one_line(&text);
    match (cpp.implied_method, &cpp.syntax.kind) {
        (None, _) => text,
        (Some(method), ExprKind::Ternary(..) | ExprKind::Unary(..)) => format!("({text}).{method}()"),
        (Some(method), _) => format!("{text}.{method}()"),
    }
}
