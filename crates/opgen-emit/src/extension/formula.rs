//! What a derivative's formulas read and call, and their text as it goes into a backward function.

use opgen_model::Derivative;
use opgen_model::shape::Cpp;
use opgen_syntax::expr::{Expr, ExprKind};

use crate::cpp::guards::{self, Origin};

/// The methods that `opgen::Geometry` answers without the tensor.
const GEOMETRY: [&str; 12] = [
    "sizes",
    "sym_sizes",
    "size",
    "sym_size",
    "numel",
    "sym_numel",
    "dim",
    "scalar_type",
    "dtype",
    "device",
    "options",
    "defined",
];

/// How much of a value the formulas need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    None,
    Geometry,
    Whole,
}

fn parts(derivative: &Derivative) -> Vec<&Expr> {
    let mut parts = Vec::new();
    for cpp in derivative.formulas.iter().filter_map(|formula| formula.gradient.as_ref()) {
        cpp.syntax.walk(&mut |part| parts.push(part));
    }
    parts
}

pub(super) fn use_of(name: &str, derivative: &Derivative) -> Use {
    let parts = parts(derivative);
    let reads = parts.iter().filter(|part| part.as_name() == Some(name)).count();
    let asks_geometry = |part: &&&Expr| matches!(&part.kind, ExprKind::Member { object, name: method, arrow: false, .. } if object.as_name() == Some(name) && GEOMETRY.contains(&method.as_str()));
    // What a lambda reads cannot be seen, so whatever its text mentions is kept.
    let in_lambda = derivative
        .formulas
        .iter()
        .filter_map(|formula| formula.gradient.as_ref())
        .any(|cpp| mentions_in_lambda(cpp, name));
    match reads {
        _ if in_lambda => Use::Whole,
        0 => Use::None,
        _ if reads == parts.iter().filter(asks_geometry).count() => Use::Geometry,
        _ => Use::Whole,
    }
}

fn mentions_in_lambda(cpp: &Cpp, name: &str) -> bool {
    let mut mentions = false;
    cpp.syntax.walk(&mut |part| {
        let mut words = cpp.text[part.range.clone()].split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        mentions |= matches!(part.kind, ExprKind::Opaque) && words.any(|word| word == name);
    });
    mentions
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
