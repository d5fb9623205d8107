//! Finds where a fork's second derivative would be wrong. torch_npu's build saves a result that is not differentiable
//! with no history, so what it depends on is lost. A package's backward raises there instead.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Lowered;
use super::fork_writes::PROPERTIES;
use crate::shape::{Cpp, TermKind};
use crate::{Derivative, Flow, Op, Origin, Section};

pub(super) fn check(derivative: &Derivative, op: &Op, lowered: &Lowered<'_>, report: &mut Diagnostics) {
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
            let formulas = derivative.formulas.iter().filter_map(|formula| formula.gradient.as_ref());
            let mut reads = formulas.filter_map(|cpp| {
                Some(cpp.text.span_of(read_of(&name, cpp, &cpp.syntax, &ends_backward)?.range.clone()))
            });
            report.extend(reads.next().map(|span| {
                let message =
                    format!("`{name}` has no gradient, so a second derivative takes it for a constant");
                Diagnostic::new(Code::ConstantResult, span, message)
                    .help(format!("compute it again here; if it is a constant, write `{name}.detach()`"))
                    .during(derivative.versions & op.versions)
            }));
        }
    }
}

/// The first place in `syntax` through which a gradient would flow to `name`.
fn read_of<'e>(
    name: &str,
    cpp: &Cpp,
    syntax: &'e Expr,
    ends_backward: &dyn Fn(&str) -> bool,
) -> Option<&'e Expr> {
    match &syntax.kind {
        ExprKind::Name(read) => (read == name).then_some(syntax),
        ExprKind::Opaque => {
            (Cpp { syntax: syntax.clone(), ..cpp.clone() }.mentions(name) > 0).then_some(syntax)
        }
        ExprKind::Member { name: method, .. }
            if PROPERTIES.contains(&method.as_str())
                || matches!(method.as_str(), "detach" | "defined" | "numel") =>
        {
            None
        }
        ExprKind::Call(callee, _) if callee.as_name().is_some_and(ends_backward) => None,
        other => other.children().find_map(|child| read_of(name, cpp, child, ends_backward)),
    }
}

/// Whether the entry gives the result at `place` a dtype that can have no gradient, as masks and indices have.
fn holds_integers(op: &Op, place: usize) -> bool {
    op.variants.iter().all(|variant| {
        let output = variant.recipe.returns.get(place).and_then(|name| variant.recipe.output(name));
        let dtype = output.and_then(|output| output.role.shape()?.1.meaning().ok());
        dtype.is_some_and(|term| matches!(term.kind, TermKind::Dtype(dtype) if dtype.torch.contains("int") || dtype.torch == "bool"))
    })
}
