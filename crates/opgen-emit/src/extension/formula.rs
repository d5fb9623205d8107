//! What a derivative's formulas call, and their text as it goes into a backward function.

use opgen_model::Derivative;
use opgen_model::shape::Cpp;
use opgen_syntax::expr::{Expr, ExprKind};

use crate::cpp::guards::{self, Origin};

fn parts(derivative: &Derivative) -> Vec<&Expr> {
    let mut parts = Vec::new();
    for cpp in derivative.formulas.iter().filter_map(|formula| formula.gradient.as_ref()) {
        cpp.syntax.walk(&mut |part| parts.push(part));
    }
    parts
}

pub(crate) fn called(derivative: &Derivative) -> Vec<&str> {
    parts(derivative).into_iter().filter_map(callee).filter_map(Expr::as_name).collect()
}

fn callee(part: &Expr) -> Option<&Expr> {
    match &part.kind {
        ExprKind::Call(callee, _) => Some(callee),
        _ => None,
    }
}

/// The formula on one line. Calls of the spec's ops are qualified, so that an ATen function of the
/// same name is not found in their place.
pub(super) fn text(cpp: &Cpp, is_op: impl Fn(&str) -> bool) -> String {
    let mut edits = Vec::new();
    cpp.syntax.walk(&mut |part| {
        edits.extend(guards::edits(&cpp.text, part, Origin::Formula));
        let op = callee(part).filter(|callee| callee.as_name().is_some_and(&is_op));
        edits.extend(op.map(|op| (op.range.start..op.range.start, "dispatch::")));
    });
    crate::cpp::on_one_line(&guards::apply(&cpp.text, edits))
}
