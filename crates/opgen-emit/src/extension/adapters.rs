//! The functions that do the work: generated adapters, and copies of the hand-written bodies of `csrc/`.

use opgen_model::CsrcFile;
use serde::Serialize;

use crate::context::Selected;
use crate::output::{Build, Output, Shares};
use crate::{File, Result, adapter};

pub(super) const OUTPUT: Output = Output { part: Some("adapter"), files, excerpts };

const PATH: &str = "csrc/adapters.cpp";

#[derive(Serialize)]
struct View<'a> {
    namespace: &'a str,
    launches_kernels: bool,
    adapters: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let adapters = build.ops.iter().filter_map(|selected| adapter::render(build, selected).transpose());
    let view = View {
        namespace: build.context.spec.target.cpp_namespace(),
        launches_kernels: build.has_kernels(),
        adapters: adapters.collect::<Result<_>>()?,
    };
    let generated = File::new(PATH, &build.render("extension/adapters.cpp.j2", &view)?);
    let copy = |CsrcFile { path, bytes, .. }: &&CsrcFile| {
        File::copy(format!("csrc/hand_written/{path}"), &format!("csrc/{path}"), bytes)
    };
    Ok([generated].into_iter().chain(build.csrc.iter().map(copy)).collect())
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok(adapter::render(build, selected)?.map(|text| (PATH.to_owned(), text)).into_iter().collect())
}
