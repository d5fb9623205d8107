//! What a derivative's formulas call, and their text as it goes into a backward function.

use opgen_model::Derivative;
use opgen_model::shape::{Adjustment, Cpp};
use opgen_syntax::expr::{Expr, ExprKind};

use crate::cpp::guards::{self, Edit, Origin};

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

/// Prints the formula on one line. Calls of the spec's ops are qualified, so that an ATen function of the same name is
/// not found in their place.
pub(super) fn text(derivative: &Derivative, cpp: &Cpp, is_op: impl Fn(&str) -> bool) -> String {
    let (typed, mut edits) = (derivative.typed(&cpp.text), Vec::new());
    cpp.syntax.walk(&mut |part| {
        for adjustment in typed.into_iter().flat_map(|typed| typed.adjustments(&part.range)) {
            edits.extend(adjusted(&cpp.text, part, adjustment));
        }
        edits.extend(guards::edits(&cpp.text, part, Origin::Formula, guards::from_header));
        let op = callee(part).filter(|callee| callee.as_name().is_some_and(&is_op));
        edits.extend(op.map(|op| (op.range.start..op.range.start, "dispatch::".into())));
    });
    crate::cpp::on_one_line(&guards::apply(&cpp.text, edits))
}

fn adjusted(text: &str, part: &Expr, adjustment: Adjustment) -> Vec<Edit<'static>> {
    use Adjustment::*;
    let opener = match adjustment {
        IfDefined => "opgen::if_defined(".to_owned(),
        IfGiven => "opgen::if_given(".to_owned(),
        View(item) => format!("at::ArrayRef<{item}>("),
        OptionalView(item) => format!("opgen::optional_view<{item}>("),
        Copied => "opgen::copy_of<at::Tensor>(".to_owned(),
        Arithmetic => return guards::against_overflow(text, part, guards::from_header),
        // The guards that every expression gets already handle these.
        Present | Item | Divisor | UnknownDivision | Nonempty => return Vec::new(),
        // A package's own backward raises only once a second derivative reaches the result.
        FirstOrder => return Vec::new(),
    };
    guards::call_on(part, opener.into())
}
