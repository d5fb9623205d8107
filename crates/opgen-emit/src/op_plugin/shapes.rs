//! The header behind opgen's own expressions and keys. It is written only if some op needs it, so
//! that specs which use none of them get no new C++.

use opgen_model::shape::Expression;
use opgen_model::{Body, Operand};

use super::{Generator, Selected};
use crate::{File, Result, adapter, cpp};

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    if !ops.iter().any(|each| in_adapter(each) || in_wrapper(each)) {
        return Ok(Vec::new());
    }
    Ok(vec![File::new("op_plugin/OpgenShapes.h", &cpp::shapes_header(generator)?)])
}

pub(super) fn in_wrapper(each: &Selected<'_>) -> bool {
    each.caller_checks().iter().any(|step| step.expression().meaning().is_ok())
}

pub(super) fn in_adapter(Selected { op, variant, .. }: &Selected<'_>) -> bool {
    let is_own = |expression: &Expression| matches!(expression, Expression::Own(_));
    match &variant.body {
        Body::HandWritten | Body::Described => false,
        Body::Redirect(_) => variant.recipe.expressions().any(is_own),
        Body::Kernel(launch) => variant.recipe.expressions().chain(launch.expressions()).any(is_own),
        Body::Launch(launch) => {
            variant.recipe.expressions().any(is_own)
                || launch
                    .operands
                    .iter()
                    .any(|operand| matches!(operand, Operand::Value(value) if is_own(value)))
                || launch.contiguous.iter().any(|&at| adapter::needs_helpers(&op.schema.arguments[at]))
        }
    }
}
