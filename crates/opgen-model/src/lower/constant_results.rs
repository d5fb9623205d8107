//! Finds where a fork's second derivative would be wrong, so that it raises instead. torch_npu's build saves a result that
//! is not differentiable with no history, so what it depends on is lost.

use std::ops::Range;

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Lowered;
use super::fork_writes::PROPERTIES;
use crate::shape::{Adjustment, Cpp, TermKind, TypedFormula};
use crate::{Derivative, Flow, Op, Origin, Section};

pub(super) fn guard(
    derivative: &Derivative,
    typed: &mut [TypedFormula],
    op: &Op,
    lowered: &Lowered<'_>,
    report: &mut Diagnostics,
) {
    // torch_npu itself warns of a gradient through a custom op that has no formula.
    let ends_backward = |name: &str| {
        let mut overloads =
            lowered.overloads(name).filter(|callee| callee.section == Section::Custom).peekable();
        overloads.peek().is_some()
            && overloads.all(|callee| !callee.derivative_versions.meets(derivative.versions))
    };
    for outcome in derivative.outcomes(&op.schema) {
        let (Origin::Result(place), Flow::Constant) = (outcome.origin, outcome.flow) else { continue };
        let names = op.schema.returns[place].name.iter().cloned().chain([format!("result{place}")]);
        for name in names.filter(|name| op.schema.argument(name).is_none() && !holds_integers(op, place)) {
            let mut first = None;
            for formula in typed.iter_mut() {
                for read in reads_of(&name, &formula.cpp, &formula.cpp.syntax, &ends_backward) {
                    first.get_or_insert(formula.cpp.text.span_of(read.clone()));
                    formula.adjust(read, Adjustment::FirstOrder);
                }
            }
            report.extend(first.map(|span| {
                let message = format!(
                    "`{name}` has no gradient, so this formula raises under `create_graph` and torch.func"
                );
                Diagnostic::new(Code::ConstantResult, span, message)
                    .help(format!("compute it again here; if it is a constant, write `{name}.detach()`"))
                    .during(derivative.versions & op.versions)
            }));
        }
    }
}

/// The places in `syntax` through which a gradient would flow to `name`.
fn reads_of(name: &str, cpp: &Cpp, syntax: &Expr, ends_backward: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
    let is_read = match &syntax.kind {
        ExprKind::Name(read) => read == name,
        ExprKind::Opaque => Cpp { syntax: syntax.clone(), ..cpp.clone() }.mentions(name) > 0,
        ExprKind::Member { name: method, .. }
            if PROPERTIES.contains(&method.as_str())
                || matches!(method.as_str(), "detach" | "defined" | "numel") =>
        {
            false
        }
        ExprKind::Call(callee, _)
            if callee.as_name().is_some_and(|name| name.ends_with("_like") || ends_backward(name)) =>
        {
            false
        }
        other => {
            return other.children().flat_map(|child| reads_of(name, cpp, child, ends_backward)).collect();
        }
    };
    Vec::from_iter(is_read.then(|| syntax.range.clone()))
}

/// Whether the entry gives the result at `place` a dtype that can have no gradient, as masks and indices have.
fn holds_integers(op: &Op, place: usize) -> bool {
    op.variants.iter().all(|variant| {
        let output = variant.recipe.returns.get(place).and_then(|name| variant.recipe.output(name));
        let dtype = output.and_then(|output| output.role.shape()?.1.meaning().ok());
        dtype.is_some_and(|term| matches!(term.kind, TermKind::Dtype(dtype) if dtype.torch.contains("int") || dtype.torch == "bool"))
    })
}
