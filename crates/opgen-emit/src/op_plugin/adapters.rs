//! The files of generated functions in `namespace op_api`.

use serde::Serialize;

use super::{Generator, Selected, hygiene, shapes, shards};
use crate::{File, Result, adapter};

pub(super) const STEM: &str = "op_plugin/ops/opapi/StructKernelNpuOpApi";

#[derive(Serialize)]
struct FileView {
    uses_shapes: bool,
    launches_kernels: bool,
    adapters: Vec<String>,
}

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let generated = ops.iter().filter(|each| each.has_adapter());
    shards::files(STEM, generator.features.shards, generated, |ops| {
        let adapters: Vec<String> =
            ops.iter().filter_map(|each| render(generator, each).transpose()).collect::<Result<_>>()?;
        let launches_kernels = ops.iter().any(|each| each.kernel().is_some());
        let view = FileView {
            launches_kernels,
            uses_shapes: adapters.iter().any(|text| shapes::in_adapter(text)),
            adapters,
        };
        generator.templates.render("op-plugin/adapters.cpp.j2", &view)
    })
}

/// `None` for a hand-written body.
pub(super) fn render(generator: &Generator<'_>, selected: &Selected<'_>) -> Result<Option<String>> {
    Ok(adapter::render(generator, selected, true)?.map(|adapter| hygiene::clear_of_macros(adapter, selected)))
}
