//! The header behind opgen's own expressions and keys. It is written only if some op needs it, so
//! that specs which use none of them get no new C++.

use opgen_model::shape::Expression;
use opgen_model::{Body, Operand};
use serde::Serialize;

use super::{Generator, Selected, operands, wrappers};
use crate::fold::{Language, fold};
use crate::{File, Result, cpp};

#[derive(Serialize)]
struct View {
    rules: Vec<String>,
}

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    if !ops.iter().any(|each| in_adapter(each) || in_wrapper(each)) {
        return Ok(Vec::new());
    }
    let view = View {
        rules: generator.spec.rules.iter().map(|rule| fold(&cpp::rule(rule), Language::Cpp)).collect(),
    };
    Ok(vec![File::new(
        "op_plugin/OpgenShapes.h",
        &generator.templates.render("op-plugin/shapes.h.j2", &view)?,
    )])
}

pub(super) fn in_wrapper(each: &Selected<'_>) -> bool {
    wrappers::checks(each).iter().any(|step| step.expression().meaning().is_ok())
}

pub(super) fn in_adapter(Selected { op, variant, .. }: &Selected<'_>) -> bool {
    let is_own = |expression: &Expression| matches!(expression, Expression::Own(_));
    match &variant.body {
        Body::HandWritten | Body::Described => false,
        Body::Redirect(_) => variant.recipe.expressions().any(is_own),
        Body::Launch(launch) => {
            variant.recipe.expressions().any(is_own)
                || launch
                    .operands
                    .iter()
                    .any(|operand| matches!(operand, Operand::Value(value) if is_own(value)))
                || launch.contiguous.iter().any(|&at| operands::needs_helpers(&op.schema.arguments[at]))
        }
    }
}
