//! Docstrings: the signature line from the schema, so that it cannot be wrong, and the prose from `doc`.

use crate::context::{Context, Selected};
use crate::replaceable::Docstring;
use crate::{Result, python};

/// Python has one function for all of an op's overloads. Gives each function's overloads, and its
/// docstring ready to go between triple quotes, in the order of their names.
pub(crate) fn by_function<'s, 'a>(
    context: &Context<'_>,
    module: &str,
    mut ops: Vec<&'s Selected<'a>>,
) -> Result<Vec<(Vec<&'s Selected<'a>>, String)>> {
    ops.sort_by_key(|selected| selected.op.schema.base_name());
    let function = |overloads: &[&'s Selected<'a>]| {
        let texts =
            overloads.iter().map(|selected| render(context, module, selected)).collect::<Result<Vec<_>>>()?;
        Ok((overloads.to_vec(), python::long_string_body(texts.join("\n").trim_end())))
    };
    ops.chunk_by(|a, b| a.op.schema.base_name() == b.op.schema.base_name()).map(function).collect()
}

pub(crate) fn render(
    context: &Context<'_>,
    module: &str,
    Selected { op, .. }: &Selected<'_>,
) -> Result<String> {
    let doc = op.doc.as_ref();
    let described =
        |name: &str| doc?.args.iter().find(|(key, _)| key.as_str() == name).map(|(_, text)| text.trim());
    let view = Docstring {
        module,
        signature: python::plain_signature(&op.schema, module),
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
                Some((python::keyword(argument, module), argument.ty.to_string(), described(&argument.name)?))
            })
            .collect(),
        returns: doc.and_then(|doc| doc.returns.as_deref()).map(str::trim),
        example: doc.and_then(|doc| doc.example.as_deref()).map(str::trim),
    };
    context.templates.render(Docstring::TEMPLATE.name, &view)
}
