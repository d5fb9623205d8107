//! The module that attaches docstrings to a fork's public ops.

use std::collections::HashSet;

use opgen_model::Section;
use serde::Serialize;

use crate::context::{Context, Selected};
use crate::output::{Build, Output, Shares};
use crate::{File, Result, docstring};

pub(super) const OUTPUT: Output = Output { part: Some("docstring"), files, excerpts };

const PATH: &str = "op_plugin/python/_generated_docs.py";

#[derive(Serialize)]
struct FileView<'a> {
    /// Each function's name, and its docstring ready to go between triple quotes.
    docstrings: Vec<(&'a str, String)>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, .. } = build;
    let mut custom: Vec<&Selected<'_>> =
        ops.iter().copied().filter(|selected| selected.op.section == Section::Custom).collect();
    let wanted: HashSet<&str> = custom
        .iter()
        .filter(|selected| is_wanted(context, selected))
        .map(|selected| selected.op.schema.base_name())
        .collect();
    custom.retain(|selected| wanted.contains(selected.op.schema.base_name()));
    let functions = docstring::by_function(context, build.layout.module(), custom)?;
    let docstrings =
        functions.into_iter().map(|(overloads, text)| (overloads[0].op.schema.base_name(), text)).collect();
    Ok(vec![File::new(PATH, &context.templates.render("op-plugin/docs.py.j2", &FileView { docstrings })?)])
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let share = || Ok((PATH.to_owned(), docstring::render(build.context, build.layout.module(), selected)?));
    is_wanted(build.context, selected).then(share).into_iter().collect()
}

fn is_wanted(context: &Context<'_>, selected: &Selected<'_>) -> bool {
    context.authorship().has_docstring(selected.op, context.version())
}
