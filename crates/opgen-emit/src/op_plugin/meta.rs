//! The module that registers a fork's Meta functions, and its converters for torchair.

use crate::context::Selected;
use crate::output::{Build, Output, Shares};
use crate::python::converter;
use crate::{File, Result, python};

pub(super) const OUTPUT: Output = Output { part: Some("Meta"), files, excerpts };
pub(super) const CONVERTERS_OUTPUT: Output = Output {
    part: Some(converter::PART),
    files: |_| Ok(Vec::new()),
    excerpts: |build, selected| converter::excerpts(build, selected, PATH),
};

const PATH: &str = "op_plugin/python/meta/_generated_meta_registrations.py";

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    Ok(vec![File::new(PATH, &python::meta::module(build)?)])
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let share = || Ok((PATH.to_owned(), python::meta::function(build.context, selected)?.text));
    build.context.no_meta(selected).is_none().then(share).into_iter().collect()
}
