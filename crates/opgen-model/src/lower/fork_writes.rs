//! Checks a fork's derivative of an op that writes an argument and does not return it. torch_npu's build neither copies
//! that argument before the op runs, nor gives it new history.

use opgen_syntax::expr::ExprKind;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::Derivative;
use crate::gradients::written_only;
use crate::shape::Cpp;

/// What torchgen saves by itself, without the tensor.
pub(super) const PROPERTIES: [&str; 10] = [
    "dim",
    "layout",
    "options",
    "scalar_type",
    "size",
    "sizes",
    "sym_numel",
    "sym_size",
    "sym_sizes",
    "sym_strides",
];

/// Lists the written arguments that the entry calls `non_differentiable`.
pub(super) fn buffers(derivative: &Derivative) -> Vec<String> {
    let constants = derivative.formulas.iter().filter(|formula| formula.gradient.is_none());
    let is_written =
        |name: &&String| written_only(&derivative.schema).any(|argument| argument.name == **name);
    constants.flat_map(|formula| &formula.arguments).filter(is_written).cloned().collect()
}

pub(super) fn check(derivative: &Derivative, report: &mut Diagnostics) {
    let schema = &derivative.schema;
    for formula in derivative.formulas.iter().filter_map(|formula| formula.gradient.as_ref()) {
        let fault = written_only(schema).find_map(|argument| {
            let (name, op) = (&argument.name, &schema.name);
            let (message, help) = if schema.returns.is_empty() {
                (
                    format!("torch_npu's build never runs this formula, since `{op}` returns nothing"),
                    "return the new value, or write `non_differentiable`",
                )
            } else if reads_values(formula, name) {
                (
                    format!(
                        "this reads `{name}`, which `{op}` overwrites and torch_npu's build does not copy"
                    ),
                    "return what the formula needs as another result",
                )
            } else {
                return None;
            };
            let untracked = Diagnostic::new(Code::UntrackedWrite, formula.text.span(), message);
            Some(untracked.label(argument.name_at.0, "written, and not returned").help(help))
        });
        report.extend(fault);
    }
}

fn reads_values(formula: &Cpp, tensor: &str) -> bool {
    let properties = formula.syntax.parts().filter(|part| match &part.kind {
        ExprKind::Member { object, name, .. } => {
            object.as_name() == Some(tensor) && PROPERTIES.contains(&name.as_str())
        }
        _ => false,
    });
    formula.mentions(tensor) > properties.count()
}
