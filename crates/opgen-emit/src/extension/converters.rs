//! The module of a package that has its converters for torchair.

use serde::Serialize;

use crate::output::{Build, Layout, Output};
use crate::python::{converter, helpers};
use crate::{File, Result};

pub(super) const OUTPUT: Output = Output {
    part: Some(converter::PART),
    files,
    excerpts: |build, selected| converter::excerpts(build, selected, &path(build)),
};

#[derive(Serialize)]
struct View {
    definitions: Vec<String>,
}

/// A fork's converters are in its Meta module instead.
pub(super) fn has_module(build: &Build<'_, '_>) -> bool {
    matches!(build.layout, Layout::Package(_)) && build.ops.iter().any(|it| it.converted_operator().is_some())
}

fn path(build: &Build<'_, '_>) -> String {
    format!("{}/_opgen_converters.py", build.layout.module())
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    if !has_module(build) {
        return Ok(Vec::new());
    }
    let definitions = helpers::with_needed(helpers::of_runtime(), converter::functions(build)?);
    let view = View { definitions: definitions.into_iter().map(|code| code.text).collect() };
    Ok(vec![File::new(path(build), &build.render("extension/converters.py.j2", &view)?)])
}
