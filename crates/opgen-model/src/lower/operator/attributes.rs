//! An operator's attributes: the arguments that are not its tensors.

use opgen_syntax::schema::{Argument, Schema};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::operands;
use crate::SampleValue;
use crate::cann::{Attribute, AttributeKind};
use crate::names::check_argument_keys;
use crate::spec::operator::{AttributeKeys, GenOperator};

pub(super) fn read(schema: &Schema, keys: &GenOperator, report: &mut Diagnostics) -> Option<Vec<Attribute>> {
    check_argument_keys(&keys.attributes, schema, report);
    let mut attributes = Vec::new();
    for argument in &schema.arguments {
        let given = keys.attributes.iter().find(|(name, _)| **name == argument.name).map(|(_, keys)| keys);
        if given.is_some() || !(argument.ty.holds_tensors() || operands::list(argument, keys).is_some()) {
            attributes.push(report.take(attribute(argument, given)));
        }
    }
    attributes.into_iter().collect()
}

fn attribute(argument: &Argument, given: Option<&AttributeKeys>) -> Result<Attribute, Diagnostic> {
    let kind = AttributeKind::of(&argument.ty).filter(|_| !argument.is_written()).ok_or_else(|| {
        let message = format!("CANN has no attribute like `{argument}`");
        Diagnostic::new(Code::InvalidOperator, argument.name_at.0, message).help(match argument.ty.is_optional() {
            true => "an operator cannot tell an absent attribute from its default; drop the `?`, and give a default",
            false => "an attribute is an `int`, `float`, `Scalar`, `bool`, `str` or `ScalarType`, or a list",
        })
    })?;
    let default = match (given.and_then(|keys| keys.default.as_ref()), &argument.default) {
        (Some(node), Some((_, own))) => {
            let twice = Diagnostic::new(
                Code::ConflictingKeys,
                node.span,
                format!("`{}` has two defaults", argument.name),
            );
            return Err(twice.label(own.0, "the schema's").help("keep the schema's"));
        }
        (Some(node), None) => Some(kind.value(node)?),
        (None, _) => SampleValue::default_of(argument).map(|value| match value {
            SampleValue::Dtype(dtype) => SampleValue::Str(dtype.torch.to_owned()),
            other => other,
        }),
    };
    Ok(Attribute {
        name: given.and_then(|keys| keys.name.as_deref()).unwrap_or(&argument.name).to_owned(),
        variable: argument.name.clone(),
        kind,
        is_required: given.and_then(|keys| keys.required).unwrap_or(default.is_none()),
        default,
    })
}
