//! Docstrings: the signature line from the schema, so that it cannot be wrong, and the prose from `doc`.

use std::collections::HashSet;

use opgen_model::Section;
use serde::Serialize;

use super::{Generator, Selected};
use crate::{File, Result, python};

pub(super) const PATH: &str = "op_plugin/python/_generated_docs.py";

#[derive(Serialize)]
struct FileView<'a> {
    /// Each function's name, and its docstring ready to go between triple quotes.
    docstrings: Vec<(&'a str, String)>,
}

#[derive(Serialize)]
struct View<'a> {
    signature: String,
    deprecated: bool,
    replacement: Option<&'a str>,
    summary: Option<&'a str>,
    /// The name, the type and the description of each argument that has one.
    args: Vec<(&'a str, String, &'a str)>,
    returns: Option<&'a str>,
    example: Option<&'a str>,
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
    custom.sort_by_key(|each| each.op.schema.base_name());
    let mut docstrings = Vec::new();
    // Python has one function for all of an op's overloads.
    for overloads in custom.chunk_by(|a, b| a.op.schema.base_name() == b.op.schema.base_name()) {
        let texts = overloads.iter().map(|each| render(generator, each)).collect::<Result<Vec<_>>>()?;
        docstrings.push((
            overloads[0].op.schema.base_name(),
            python::long_string_body(texts.join("\n").trim_end()),
        ));
    }
    Ok(vec![File::new(PATH, &generator.templates.render("op-plugin/docs.py.j2", &FileView { docstrings })?)])
}

pub(super) fn is_wanted(generator: &Generator<'_>, Selected { op, .. }: &Selected<'_>) -> bool {
    let is_public = op.doc.is_some() || op.exposed.meets(generator.version());
    op.section == Section::Custom && is_public && !generator.fork.docstrings.contains(op.schema.base_name())
}

pub(super) fn render(generator: &Generator<'_>, Selected { op, .. }: &Selected<'_>) -> Result<String> {
    let doc = op.doc.as_ref();
    let described =
        |name: &str| doc?.args.iter().find(|(key, _)| key.as_str() == name).map(|(_, text)| text.trim());
    let view = View {
        signature: python::plain_signature(&op.schema),
        deprecated: op.deprecation.is_some(),
        replacement: op
            .deprecation
            .as_ref()
            .and_then(|deprecation| deprecation.replacement.as_deref())
            .map(str::trim),
        summary: doc.and_then(|doc| doc.summary.as_deref()).map(str::trim),
        args: op
            .schema
            .arguments
            .iter()
            .filter_map(|argument| {
                Some((argument.name.as_str(), argument.ty.to_string(), described(&argument.name)?))
            })
            .collect(),
        returns: doc.and_then(|doc| doc.returns.as_deref()).map(str::trim),
        example: doc.and_then(|doc| doc.example.as_deref()).map(str::trim),
    };
    generator.templates.render("op-plugin/docstring.txt.j2", &view)
}
