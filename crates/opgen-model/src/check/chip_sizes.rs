//! Checks that no result's size or dtype depends on a chip's cores or buffer, since Meta has no chip to ask.

use std::collections::HashSet;

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::Lowered;

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for recipe in lowered.ops.iter().flat_map(|op| &op.variants).map(|variant| &variant.recipe) {
        let shapes = recipe.visible_outputs().filter_map(|output| Some((&output.name, output.role.shape()?)));
        let locals = recipe.locals();
        for (output, (size, dtype, _)) in shapes {
            let (mut pending, mut seen) = (vec![size, dtype], HashSet::new());
            while let Some(value) = pending.pop() {
                let Some(span) = value.question() else { continue };
                if let Some(function) = value.meaning().ok().and_then(|term| term.resource_asked()) {
                    let message = format!("the size or dtype of `{output}` cannot depend on `{function}()`");
                    let help =
                        "Meta has no chip to ask; for memory that only the kernel uses, there is `workspace`";
                    report.push(Diagnostic::new(Code::InvalidValue, span, message).help(help));
                }
                pending.extend(
                    value
                        .names()
                        .into_iter()
                        .filter(|name| seen.insert(*name))
                        .filter_map(|name| locals.get(name)),
                );
            }
        }
    }
}
