//! The files of generated functions in `namespace op_api`.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::context::Selected;
use crate::cpp::{Code, Need, Needs};
use crate::output::{Build, Output, Shares};
use crate::shards::Shards;
use crate::{File, Result, adapter};

pub(super) const OUTPUT: Output = Output { part: Some("adapter"), files, excerpts };

pub(super) const STEM: &str = "op_plugin/ops/opapi/StructKernelNpuOpApi";

#[derive(Default, Serialize)]
struct FileView {
    uses_shapes: bool,
    /// Names of `op_infer` that `using namespace` does not settle.
    constants: BTreeSet<&'static str>,
    adapters: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, .. } = build;
    let generated = ops.iter().copied().filter(|selected| selected.has_adapter());
    Shards::of_stem(STEM, context.features.shards).files(generated, |ops| source(build, ops).map(Some))
}

pub(super) fn source(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<Code> {
    let mut needs = Needs::including([("launch.h", ops.iter().any(|selected| selected.kernel().is_some()))]);
    let mut view = FileView::default();
    for code in ops.iter().filter_map(|selected| adapter::print(build, selected)) {
        // The other adapters make do with op-plugin's headers.
        if code.needs.has(Need::Shapes) {
            view.uses_shapes = true;
            needs.merge(&code.needs);
        }
        view.constants.extend(code.needs.constants());
        view.adapters.push(code.text);
    }
    build.context.templates.code("op-plugin/adapters.cpp.j2", &view, needs)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let path = Shards::of_stem(STEM, build.context.features.shards).path_of(selected);
    Ok(adapter::print(build, selected).map(|code| (path, code.text)).into_iter().collect())
}
