//! The files of generated functions in `namespace op_api`.

use serde::Serialize;

use super::{Generator, Selected, shapes, shards};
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
        let adapters: Vec<String> = ops
            .iter()
            .filter_map(|each| adapter::render(generator, each, true).transpose())
            .collect::<Result<_>>()?;
        let launches_kernels = ops.iter().any(|each| each.kernel().is_some());
        let view = FileView {
            launches_kernels,
            uses_shapes: adapters.iter().any(|text| shapes::in_adapter(text)),
            adapters,
        };
        generator.templates.render("op-plugin/adapters.cpp.j2", &view)
    })
}
