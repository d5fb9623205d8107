//! An expression in code that runs on real tensors: its author's text where that is C++, and
//! otherwise the printed tree.

use std::collections::HashMap;

use opgen_model::Step;
use opgen_model::shape::{Cpp, Expression, Reading, Term, TermKind, Ty};
use opgen_syntax::expr::{Expr, ExprKind};

use super::guards::{self, Origin};
use super::{string, symbolic};
use crate::printing::joined;

/// How an author's text is changed on its way into an adapter.
#[derive(Default)]
pub(crate) struct Spelling {
    /// The locals that stand in for names, or for other parts with exactly this text.
    pub renamed: HashMap<String, String>,
    /// It raises where it would crash. Otherwise it is as op-plugin's generator leaves it.
    pub is_guarded: bool,
}

impl Spelling {
    pub fn guarded() -> Self {
        Self { is_guarded: true, ..Self::default() }
    }

    /// The keys of `renamed` that an expression has in it.
    pub fn renamed_in(&self, expression: &Expression) -> Vec<String> {
        let mut parts = expression.names();
        if let Some(cpp) = expression.cpp() {
            cpp.syntax.walk(&mut |part| parts.push(&cpp.text[part.range.clone()]));
        }
        parts.into_iter().filter(|part| self.renamed.contains_key(*part)).map(str::to_owned).collect()
    }
}

pub(crate) fn concrete(expression: &Expression, spelling: &Spelling) -> String {
    match expression {
        Expression::Understood(cpp, _) => as_written(cpp, spelling, Origin::Understood),
        Expression::Foreign(cpp, _) => as_written(cpp, spelling, Origin::Foreign),
        Expression::Own(term) => {
            let mut term = term.clone();
            term.rename(&|name| spelling.renamed.get(name));
            settled(&term)
        }
    }
}

/// As [`concrete`], for a file in which op-plugin's helpers are not in scope.
pub(crate) fn printed(expression: &Expression) -> String {
    expression.meaning().map_or_else(|_| concrete(expression, &Spelling::guarded()), settled)
}

fn settled(term: &Term) -> String {
    let may_hold_symbols = match &term.ty {
        Ty::List(item) => **item == Ty::Int || item.is_shape(),
        _ => term.symbolic,
    };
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
        Step::Check { condition, message, readings } => check(print(condition), op, message, readings),
    }
}

pub(crate) fn check(condition: String, op: &str, message: &str, readings: &[Reading]) -> String {
    // The preprocessor splits a macro's arguments at commas in braces and angle brackets.
    let is_fragile = condition.contains(',') && condition.contains(['{', '<']);
    let condition = if is_fragile { format!("({condition})") } else { condition };
    let shown = joined(readings, |Reading { text, term }| format!("{}, {}", string(text), symbolic(term)));
    let shown = if shown.is_empty() { shown } else { format!("opgen::shown({shown}), ") };
    format!(
        "TORCH_CHECK({condition}, {}, {shown}OPS_ERROR(ErrCode::PARAM));",
        string(&format!("{op}: {message}"))
    )
}

fn as_written(cpp: &Cpp, spelling: &Spelling, origin: Origin) -> String {
    let (mut edits, mut left_alone, mut renamed_until) = (Vec::new(), Vec::new(), 0);
    cpp.syntax.walk(&mut |part: &Expr| {
        if part.range.start < renamed_until || left_alone.contains(&part.range) {
            return;
        }
        if let Some(local) = spelling.renamed.get(&cpp.text[part.range.clone()]) {
            edits.push((part.range.clone(), local.as_str().into()));
            renamed_until = part.range.end;
        } else if spelling.is_guarded {
            edits.extend(guards::edits(&cpp.text, part, origin));
        } else if let ExprKind::Member { object, name, .. } = &part.kind
            && object.as_name().is_some()
            // op-plugin's generator asks only these of a tensor's stand-in.
            && !matches!(name.as_str(), "sizes" | "scalar_type" | "device" | "options")
        {
            left_alone.push(object.range.clone());
        }
    });
    let text = super::on_one_line(&guards::apply(&cpp.text, edits));
    match (cpp.implied_method, &cpp.syntax.kind) {
        (None, _) => text,
        (Some(method), ExprKind::Ternary(..) | ExprKind::Unary(..)) => format!("({text}).{method}()"),
        (Some(method), _) => format!("{text}.{method}()"),
    }
}
