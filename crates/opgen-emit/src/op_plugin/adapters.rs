//! The files of generated functions in `namespace op_api`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::hygiene;
use crate::context::Selected;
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
    constants: BTreeSet<&'static str>,
    adapters: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, .. } = build;
    let generated = ops.iter().copied().filter(|selected| selected.has_adapter());
    shards::files(STEM, context.features.shards, generated, |ops| source(build, ops))
}

pub(super) fn source(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<String> {
    let (mut adapters, mut constants) = (Vec::new(), BTreeSet::new());
    for selected in ops {
        let Some(adapter) = render(build, selected)? else { continue };
        constants.extend(hygiene::ambiguous_constants(&adapter, selected));
        adapters.push(adapter);
    }
    let launches_kernels = ops.iter().any(|selected| selected.kernel().is_some());
    let view = FileView {
        launches_kernels,
        uses_shapes: adapters.iter().any(|text| crate::shapes::is_needed_by(text)),
        constants,
        adapters,
    };
    build.render("op-plugin/adapters.cpp.j2", &view)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let path = shards::path_of(STEM, build.context.features.shards, selected);
    Ok(render(build, selected)?.map(|text| (path, text)).into_iter().collect())
}

/// `None` for a hand-written body.
fn render(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Option<String>> {
    Ok(adapter::render(build, selected)?.map(|adapter| hygiene::clear_of_macros(adapter, selected)))
}
