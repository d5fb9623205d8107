//! The module that attaches docstrings to a fork's public ops.

use std::collections::HashSet;

use opgen_model::Section;
use serde::Serialize;

use super::{Generator, Selected};
use crate::{File, Result, docstring};

pub(super) const PATH: &str = "op_plugin/python/_generated_docs.py";

#[derive(Serialize)]
struct FileView<'a> {
    /// Each function's name, and its docstring ready to go between triple quotes.
    docstrings: Vec<(&'a str, String)>,
}

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let mut custom: Vec<&Selected<'_>> =
        ops.iter().filter(|each| each.op.section == Section::Custom).collect();
    let wanted: HashSet<&str> = custom
        .iter()
        .filter(|each| is_wanted(generator, each))
        .map(|each| each.op.schema.base_name())
        .collect();
    custom.retain(|each| wanted.contains(each.op.schema.base_name()));
    let functions = docstring::by_function(generator, "torch_npu", custom)?;
    let docstrings =
        functions.into_iter().map(|(overloads, text)| (overloads[0].op.schema.base_name(), text)).collect();
    Ok(vec![File::new(PATH, &generator.templates.render("op-plugin/docs.py.j2", &FileView { docstrings })?)])
}

pub(crate) fn is_wanted(generator: &Generator<'_>, Selected { op, .. }: &Selected<'_>) -> bool {
    let is_public = op.doc.is_some() || op.exposed.meets(generator.version());
    op.section == Section::Custom
        && is_public
        && !generator.hand_written.docstrings.contains(op.schema.base_name())
}
