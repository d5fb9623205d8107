//! The functions that do the work: generated adapters, and copies of the hand-written bodies of `csrc/`.

use serde::Serialize;

use super::parts;
use crate::context::Selected;
use crate::output::{Build, Output, Shares};
use crate::{File, Result, adapter, copies};

pub(super) const OUTPUT: Output = Output { part: Some("adapter"), files, excerpts };

const NAME: &str = "adapters.cpp";

#[derive(Serialize)]
struct View<'a> {
    namespace: &'a str,
    launches_kernels: bool,
    adapters: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let generated = parts::files(build, NAME, |ops| code(build, ops).map(Some))?;
    Ok(generated.into_iter().chain(build.csrc.iter().copied().map(copies::of_hand_written)).collect())
}

fn code(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<String> {
    let adapters = ops.iter().filter_map(|selected| adapter::print(build, selected));
    let view = View {
        namespace: build.context.spec.target.cpp_namespace(),
        launches_kernels: ops.iter().any(|selected| selected.kernel().is_some()),
        adapters: adapters.map(|code| code.text).collect(),
    };
    build.render("extension/adapters.cpp.j2", &view)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok(adapter::print(build, selected)
        .map(|code| (parts::path_of(build, selected, NAME), code.text))
        .into_iter()
        .collect())
}
