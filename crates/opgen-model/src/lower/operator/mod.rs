//! `gen_operator`: the operator, and the aclnn call that CANN's rule gives it.

mod agreement;
mod attributes;
mod host;
mod keys;
mod launched;
mod operands;
mod sources;
mod unbuilt;

use opgen_syntax::decode::Entries;
use opgen_syntax::schema::{BaseType, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

pub(super) use launched::read as launched;

use super::outputs::{self, Described};
use super::{KernelSources, gaps, new_output, steps};
use crate::cann::{Count, Language, Operator, snake_case};
use crate::names::{check_cpp_name, is_tensor, no_effect};
use crate::shape::{Dtype, Place, Scope};
use crate::spec::body::Check;
use crate::spec::operator::GenOperator;
use crate::{AclnnCall, Alternative, Body, KernelFault, Launch, Operand, Recipe, Step};

/// `keys` stand at `described.span`. The body is a launch if the operator has an aclnn entry.
pub(super) fn read(
    described: &Described<'_>,
    keys: &GenOperator,
    checks: &[Check],
    kernels: &KernelSources,
    mut scope: Scope<'_>,
    report: &mut Diagnostics,
) -> Option<(Recipe, Body, Operator)> {
    let schema = &described.op.schema;
    let is_named = check_type(&keys.op_type, report);
    let operands = operands::read(schema, keys, report);
    let attributes = attributes::read(schema, keys, report);
    let steps = steps::read(&keys.new_params, checks, &mut scope, report);
    if let Some((key, span)) = keys.outputs.iter().find_map(|(_, keys)| new_output::rich_keys(keys).next()) {
        let message =
            format!("CANN infers an operator's outputs from `size` and `dtype`, and has no use for `{key}`");
        return report.fail(Diagnostic::new(Code::ConflictingKeys, span, message));
    }
    let has_gaps = gaps::in_outputs(&keys.outputs, report);
    // A list or an optional that the op writes is listed only to fix its position among the outputs.
    let is_one_tensor =
        |name: &Text| schema.argument(name).is_none_or(|given| is_tensor(&given.ty) || !given.is_written());
    let single = Entries(keys.outputs.iter().filter(|(name, _)| is_one_tensor(name)).cloned().collect());
    let outputs = outputs::read(&Described { keys: &single, ..*described }, &scope, report);

    let ((inputs, cann_outputs), (outputs, returns), ()) = (operands?, outputs?, is_named?);
    let origin_type = keys.origin_type.as_ref().unwrap_or(&keys.op_type).to_string();
    let mut operator = Operator {
        op_type: keys.op_type.to_string(),
        language: keys.language,
        origin: keys.framework.map(|framework| (framework, origin_type)),
        accepted: KernelFault::accepted(keys.accept.as_ref()),
        inputs,
        attributes: attributes?,
        outputs: cann_outputs,
        folder: sources::folder(keys, report)?,
        sources: Vec::new(),
        has_gaps,
        is_launched_by_binding: false,
    };
    operands::check_names(&operator, schema, keys, report);
    check_effects(&operator, schema, keys, report);
    if keys.language == Language::AscendC {
        let (reading, socs) =
            (kernels.of_operator(keys, &described.op.socs, report), kernels.socs_of(&described.op.socs));
        operator.sources =
            reading.and_then(|it| sources::read(&operator, keys, it, socs, report)).unwrap_or_default();
    }
    let mut steps = steps?;
    if has_gaps {
        return Some((Recipe { steps, ..Recipe::default() }, Body::HandWritten, operator));
    }
    steps.splice(0..0, dtype_checks(&operator, schema, &scope, report));
    let recipe = Recipe { steps, outputs, returns };
    let body = match operator.lacks_aclnn() {
        None => Body::Launch(Box::new(launch(&operator, schema, &scope, report)?)),
        Some(_) => Body::Described,
    };
    Some((recipe, body, operator))
}

fn check_type(op_type: &Text, report: &mut Diagnostics) -> Option<()> {
    [op_type.as_str(), &snake_case(op_type)].into_iter().try_for_each(|name| {
        report.unless_errors(|report| {
            check_cpp_name(name, op_type.span(), report);
            Some(())
        })
    })
}

fn check_effects(operator: &Operator, schema: &Schema, keys: &GenOperator, report: &mut Diagnostics) {
    let is_ascendc = keys.language == Language::AscendC;
    for (key, value) in
        [("source", &keys.source), ("tiling", &keys.tiling)].into_iter().filter(|_| !is_ascendc)
    {
        report.extend(no_effect(key, value.as_ref(), "unless the language is `ascendc`"));
    }
    let origin_type = keys.origin_type.as_ref().filter(|_| keys.framework.is_none());
    report.extend(no_effect("origin_type", origin_type, "without `framework`"));
    let unpassable = operator.attributes.iter().find(|attribute| is_ascendc && !attribute.kind.suits_aclnn());
    if let Some((argument, why)) =
        unpassable.and_then(|attribute| schema.argument(&attribute.variable)).zip(operator.lacks_aclnn())
    {
        let help = "the op gets no `OpDef` and no adapter; aclnn takes an `int`, `float` or `bool`, a list of those, or a `str`";
        report.push(Diagnostic::new(Code::Unfinished, argument.name_at.0, why).help(help));
    }
}

/// These become checks, so that they hold for Meta too. Which dtypes go together is left to CANN.
fn dtype_checks(
    operator: &Operator,
    schema: &Schema,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Vec<Step> {
    let check = |input: &crate::cann::Operand| {
        let dtypes: Vec<Dtype> =
            input.support.distinct_types().into_iter().map(|dtype| dtype.torch()).collect::<Option<_>>()?;
        let name = Text::standing_for(&input.variable, schema.argument(&input.variable)?.name_at.0);
        steps::dtype_check(&name, dtypes.into_iter(), scope, report)
    };
    let tensors =
        operator.inputs.iter().filter(|input| input.count == Count::Required && input.list.is_none());
    tensors.filter_map(check).collect()
}

/// Passes the inputs, then the attributes, then the outputs. CANN's generated entry reads every tensor as contiguous,
/// unless it is strided.
fn launch(
    operator: &Operator,
    schema: &Schema,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Launch> {
    let inputs = operator.inputs.iter().map(|input| &input.variable);
    let attributes = operator.attributes.iter().map(|attribute| &attribute.variable);
    let outputs = operator.separate_outputs().map(|output| &output.variable);
    let place = |name: &str| schema.argument(name).map_or(schema.name_at.0, |argument| argument.name_at.0);
    let operand = |name: &String| match schema.arguments.iter().position(|argument| argument.name == *name) {
        Some(index) if schema.arguments[index].ty == Type::Base(BaseType::Scalar) => {
            let value = Text::standing_for(&format!("{name}.toDouble()"), place(name));
            scope.read(&value, &Place::Any, report).map(|value| Operand::Value(Box::new(value)))
        }
        Some(index) => Some(Operand::Argument(index)),
        None => Some(Operand::Local(name.clone())),
    };
    let names: Vec<&String> = inputs.chain(attributes).chain(outputs).collect();
    let call = AclnnCall {
        kernel: Text::standing_for(&operator.aclnn_name(), schema.name_at.0),
        written: names.iter().map(|name| Text::standing_for(name, place(name))).collect(),
        operands: names.into_iter().map(operand).collect::<Option<_>>()?,
        ..AclnnCall::default()
    };
    let is_strided =
        |name: &str| operator.inputs.iter().any(|input| input.is_strided && input.variable == name);
    Some(Launch {
        alternatives: vec![Alternative::only(call)],
        contiguous: (0..schema.arguments.len())
            .filter(|&index| {
                schema.arguments[index].ty.holds_tensors() && !is_strided(&schema.arguments[index].name)
            })
            .collect(),
        ..Launch::default()
    })
}
