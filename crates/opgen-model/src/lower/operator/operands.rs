//! An operator's inputs and outputs, from the schema and `supports`.

use opgen_syntax::schema::{Argument, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, is_identifier, listed};

use crate::cann::{AttributeKind, Count, Language, Operand, Operator, Support};
use crate::names::check_distinct;
use crate::spec::operator::{GenOperator, OperandKeys, Supported};

/// Returns the inputs and the outputs. A written argument is an output, and also an input if it comes before `*`.
pub(super) fn read(
    schema: &Schema,
    keys: &GenOperator,
    report: &mut Diagnostics,
) -> Option<(Vec<Operand>, Vec<Operand>)> {
    let is_attribute = |argument: &Argument| keys.attributes.iter().any(|(name, _)| **name == argument.name);
    let tensors =
        || schema.arguments.iter().filter(|argument| argument.ty.holds_tensors() && !is_attribute(argument));
    let is_input = |argument: &&Argument| {
        !is_attribute(argument)
            && ((argument.ty.holds_tensors() && !argument.is_out()) || list(argument, keys).is_some())
    };
    let inputs: Vec<&str> =
        schema.arguments.iter().filter(is_input).map(|input| input.name.as_str()).collect();
    let mut outputs: Vec<&str> = keys.outputs.iter().map(|(name, _)| name.as_str()).collect();
    for written in tensors().filter(|tensor| tensor.is_written()) {
        outputs.extend((!outputs.contains(&written.name.as_str())).then_some(written.name.as_str()));
    }
    let mut all = inputs.clone();
    all.extend(outputs.iter().filter(|name| !inputs.contains(name)));
    let supports = supports(&all, keys, report)?;
    let strided = keys.strided.as_ref().map_or(&[][..], |listed| &listed.0);
    if let Some(name) = strided.iter().find(|name| !inputs.contains(&name.as_str())) {
        let message = format!("`{name}` is not an input of `{}`", keys.op_type);
        return report.fail(
            Diagnostic::new(Code::UnknownArgument, name.span(), message).suggest(name, inputs.clone()),
        );
    }

    let mut operand = |variable: &str, is_output: bool| {
        let (key, given, support) = supports.iter().find(|(name, ..)| name.as_str() == variable)?;
        let has_condition =
            keys.outputs.iter().any(|(name, output)| name.as_str() == variable && output.when.is_some());
        let list = schema.argument(variable).and_then(|argument| list(argument, keys));
        if let Some(own) = list
            && report.take(AttributeKind::list_for(support, key))? != own
        {
            let message = format!("`{key}` is a `{}`, which cannot have these dtypes", own.schema_type());
            return report.fail(Diagnostic::new(Code::InvalidOperator, key.span(), message));
        }
        let count = match schema.argument(variable) {
            Some(argument) if list.is_some() && argument.ty.is_optional() => Count::Optional,
            Some(_) if list.is_some() => Count::Required,
            Some(argument) => count(argument, report)?,
            None if has_condition => Count::Optional,
            None => Count::Required,
        };
        let count = match given.optional.filter(|_| is_output && count != Count::Dynamic) {
            Some(true) => Count::Optional,
            Some(false) => Count::Required,
            None => count,
        };
        let name = given.name.as_deref().unwrap_or(variable).to_owned();
        let is_strided = !is_output && strided.iter().any(|name| name.as_str() == variable);
        Some(Operand {
            name,
            variable: variable.to_owned(),
            count,
            support: support.clone(),
            is_strided,
            list,
        })
    };
    every(inputs.iter().map(|name| operand(name, false)))
        .zip(every(outputs.iter().map(|name| operand(name, true))))
}

/// A list of numbers that has dtypes in `supports` is an input, and not an attribute.
pub(super) fn list(argument: &Argument, keys: &GenOperator) -> Option<AttributeKind> {
    let is_listed = keys.supports.value.iter().any(|(name, _)| **name == argument.name);
    let is_input = is_listed && keys.language == Language::AscendC && !argument.is_written();
    AttributeKind::of(argument.ty.required()).filter(|kind| is_input && kind.depth == 1 && kind.suits_aclnn())
}

fn supports<'k>(
    operands: &[&str],
    keys: &'k GenOperator,
    report: &mut Diagnostics,
) -> Option<Vec<(&'k Text, &'k OperandKeys, Support)>> {
    let listed_here = &keys.supports.value;
    let missing: Vec<&str> = operands
        .iter()
        .copied()
        .filter(|operand| !listed_here.iter().any(|(name, _)| name.as_str() == *operand))
        .collect();
    let read = |(name, Supported(given)): &'k (Text, Supported)| {
        if !operands.contains(&name.as_str()) {
            let message = format!("`{name}` is not an input or an output of `{}`", keys.op_type);
            let unknown = Diagnostic::new(Code::UnknownArgument, name.span(), message);
            return report.fail(
                unknown.help(format!("those are {}", listed(operands))).suggest(name, missing.clone()),
            );
        }
        let formats = given.format.as_ref().map_or(&[][..], |formats| &formats.0);
        Some((name, given, Support::read(&given.dtype.0, formats, name.span(), report)?))
    };
    let mut supports = every(listed_here.iter().map(read))?;
    if !missing.is_empty() {
        let lacking = Diagnostic::new(
            Code::InvalidOperator,
            keys.supports.span,
            format!("`supports` lacks {}", listed(&missing)),
        );
        return report
            .fail(lacking.help(format!("give the dtypes, as in `{}: [float16, float32]`", missing[0])));
    }
    Support::align(
        &mut supports.iter_mut().map(|(name, _, support)| (*name, support)).collect::<Vec<_>>(),
        report,
    )?;
    Some(supports)
}

fn count(argument: &Argument, report: &mut Diagnostics) -> Option<Count> {
    match &argument.ty {
        Type::Base(_) => Some(Count::Required),
        Type::Optional(inner) if **inner == Type::TENSOR => Some(Count::Optional),
        Type::List(item, _) if **item == Type::TENSOR => Some(Count::Dynamic),
        other => report.fail(
            Diagnostic::new(
                Code::InvalidOperator,
                argument.name_at.0,
                format!("CANN has no operand like a `{other}`"),
            )
            .help("an operand is a `Tensor`, a `Tensor?` or a `Tensor[]`"),
        ),
    }
}

/// Checks that CANN's names are distinct identifiers. Two operands of one name would be taken for one that is written
/// in place.
pub(super) fn check_names(
    operator: &Operator,
    schema: &Schema,
    keys: &GenOperator,
    report: &mut Diagnostics,
) {
    let names = keys.supports.value.iter().map(|(variable, given)| given.0.name.as_ref().unwrap_or(variable));
    let operands: Vec<(&str, Span)> = names.map(|name| (name.as_str(), name.span())).collect();
    let attributes = operator.attributes.iter().filter_map(|attribute| {
        let given = keys.attributes.iter().find(|(name, _)| **name == attribute.variable);
        let span = given.and_then(|(_, keys)| Some(keys.name.as_ref()?.span()));
        Some((attribute.name.as_str(), span.or(Some(schema.argument(&attribute.variable)?.name_at.0))?))
    });
    for names in [operands, attributes.collect()] {
        let (valid, invalid): (Vec<_>, Vec<_>) = names.into_iter().partition(|(name, _)| is_identifier(name));
        for (name, span) in invalid {
            report.push(Diagnostic::new(Code::InvalidName, span, format!("`{name}` is not an identifier")));
        }
        check_distinct(valid, report);
    }
}
