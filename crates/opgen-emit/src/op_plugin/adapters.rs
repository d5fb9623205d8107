//! The files of generated functions in `namespace op_api`.

use serde::Serialize;

use crate::context::Selected;
use crate::cpp::{Need, Needs};
use crate::output::{Build, Output, Shares};
use crate::shards;
use crate::{File, Result, adapter};

pub(super) const OUTPUT: Output = Output { part: Some("adapter"), files, excerpts };

pub(super) const STEM: &str = "op_plugin/ops/opapi/StructKernelNpuOpApi";

#[derive(Serialize)]
struct FileView {
    uses_shapes: bool,
    launches_kernels: bool,
    /// Names of `op_infer` that `using namespace` does not settle.
    constants: Vec<&'static str>,
    adapters: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, .. } = build;
    let generated = ops.iter().copied().filter(|selected| selected.has_adapter());
    shards::files(STEM, context.features.shards, generated, |ops| source(build, ops))
}

pub(super) fn source(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<String> {
    let (mut adapters, mut needs) = (Vec::new(), Needs::default());
    for code in ops.iter().filter_map(|selected| adapter::print(build, selected)) {
        adapters.push(code.text);
        needs.merge(code.needs);
    }
    let view = FileView {
        launches_kernels: ops.iter().any(|selected| selected.kernel().is_some()),
        uses_shapes: needs.has(Need::Shapes),
        constants: needs.constants().collect(),
        adapters,
    };
    build.render("op-plugin/adapters.cpp.j2", &view)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let path = shards::path_of(STEM, build.context.features.shards, selected);
    Ok(adapter::print(build, selected).map(|code| (path, code.text)).into_iter().collect())
}
