//! The functions that do the work: generated adapters, and copies of the hand-written bodies of `csrc/`.

use serde::Serialize;

use super::parts;
use crate::context::Selected;
use crate::cpp::{Code, Needs};
use crate::output::{Build, Output, Shares};
use crate::{File, Result, adapter, copies};

pub(super) const OUTPUT: Output = Output { part: Some("adapter"), files, excerpts };

const NAME: &str = "/adapters.cpp";

#[derive(Serialize)]
struct View<'a> {
    namespace: &'a str,
    adapters: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let generated = parts::files(build, NAME, |ops| code(build, ops).map(Some))?;
    Ok(generated.into_iter().chain(build.csrc.iter().copied().map(copies::of_hand_written)).collect())
}

fn code(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<Code> {
    let mut needs = Needs::including([("launch.h", ops.iter().any(|selected| selected.kernel().is_some()))]);
    let adapters = ops.iter().filter_map(|selected| adapter::print(build, selected));
    let adapters = adapters.map(|code| code.within(&mut needs)).collect();
    let view = View { namespace: build.context.spec.target.cpp_namespace(), adapters };
    build.context.templates.code("extension/adapters.cpp.j2", &view, needs)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok(adapter::print(build, selected)
        .map(|code| (parts::named(build, NAME).path_of(selected), code.text))
        .into_iter()
        .collect())
}
