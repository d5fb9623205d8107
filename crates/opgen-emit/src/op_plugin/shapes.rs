//! The header behind opgen's own expressions and keys. It is written only if some op needs it, so
//! that specs which use none of them get no new C++.

use opgen_model::Body;

use super::{Generator, Selected};
use crate::{File, Result, adapter, cpp};

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let may_need_it = |each: &&Selected<'_>| match &each.variant.body {
        Body::Launch(launch) => !launch.has_parity,
        Body::Redirect(_) => !each.variant.recipe.steps.is_empty(),
        Body::Kernel(_) | Body::HandWritten | Body::Described => true,
    };
    for each in ops.iter().filter(may_need_it) {
        if in_wrapper(each) || adapter::render(generator, each, true)?.is_some_and(|text| in_adapter(&text)) {
            let shapes = File::new("op_plugin/OpgenShapes.h", &cpp::shapes_header(generator)?);
            return Ok(vec![shapes, cpp::copies_header("op_plugin")]);
        }
    }
    Ok(Vec::new())
}

pub(super) fn in_wrapper(each: &Selected<'_>) -> bool {
    !each.caller_checks().is_empty()
}

pub(super) fn in_adapter(text: &str) -> bool {
    text.contains("opgen::")
}
