//! Compares a Meta function's parameters and defaults with the schema's.

use opgen_syntax::schema::Argument;
use opgen_syntax::{Code, Diagnostic, Diagnostics, listed};

use super::{Meta, idle};
use crate::defaults;
use crate::python::parameters::Parameter;

pub(super) fn check(meta: &Meta<'_>, report: &mut Diagnostics) {
    // Once the parameters are out of step, every later pair is wrong too, so only the first fault is reported.
    let faults: Vec<_> = match shifted(meta) {
        Some(shift) => refused(meta).or(Some(shift)).into_iter().collect(),
        None => [refused(meta).or_else(|| never_given(meta)), not_always_given(meta)]
            .into_iter()
            .flatten()
            .chain(other_defaults(meta))
            .collect(),
    };
    faults.into_iter().for_each(|fault| report.push(fault.about(meta.name())));
}

fn mismatch(meta: &Meta<'_>, parameter: &Parameter<'_>, message: String) -> Diagnostic {
    Diagnostic::new(Code::MetaSignature, meta.module.span(parameter.node), message)
}

fn refused(meta: &Meta<'_>) -> Option<Diagnostic> {
    let Meta { call, op, .. } = meta;
    let has =
        |argument: &Argument| call.parameters.named.iter().any(|parameter| parameter.name == argument.name);
    // If a parameter is missing in the middle, torch refuses the last argument. The missing one is what to report.
    let absent: Vec<_> = op.schema.arguments.iter().filter(|argument| !has(argument)).collect();
    let is_gap = absent.len() == call.refused.len() && shifted(meta).is_some();
    let arguments = if is_gap { &absent } else { &call.refused };
    let first = arguments.first()?;
    let (how, help) = match arguments.iter().all(|argument| has(argument)) {
        true if first.keyword_only => (" by keyword", "torch has already filled that parameter by position"),
        true => (" by position", "torch passes every argument before the schema's `*` by position"),
        false => ("", "give the function the schema's parameters, in the schema's order"),
    };
    let names = listed(arguments.iter().map(|argument| &argument.name));
    let message = format!("the Meta function of `{}` does not take {names}{how}", meta.name());
    Some(
        Diagnostic::new(Code::MetaSignature, meta.span(), message)
            .label(first.name_at.0, "a call that passes this raises `TypeError`")
            .help(help),
    )
}

/// Finds a parameter that receives its neighbour's argument, because two are swapped or one is missing or surplus. A
/// parameter that merely has another name is no fault.
fn shifted(meta: &Meta<'_>) -> Option<Diagnostic> {
    let (schema, parameters) = (&meta.op.schema, &meta.call.parameters.named);
    let (parameter, argument) = meta.call.pairs().find_map(|(parameter, argument)| {
        let argument = argument.filter(|argument| argument.name != parameter.name)?;
        let signs = [
            schema.argument(parameter.name).is_some(),
            parameters.iter().any(|other| other.name == argument.name),
        ];
        let is_shifted = if parameters.len() == schema.arguments.len() {
            signs == [true; 2]
        } else {
            signs.contains(&true)
        };
        is_shifted.then_some((parameter, argument))
    })?;
    let message = format!(
        "`{}` receives the argument `{}` in the Meta function of `{}`",
        parameter.name,
        argument.name,
        meta.name()
    );
    Some(
        mismatch(meta, parameter, message)
            .label(argument.name_at.0, "passed in that position")
            .help("put the parameters in the schema's order"),
    )
}

fn never_given(meta: &Meta<'_>) -> Option<Diagnostic> {
    let unfilled =
        meta.call.pairs().filter(|(parameter, argument)| argument.is_none() && parameter.default.is_none());
    let parameters: Vec<_> = unfilled.map(|(parameter, _)| parameter).collect();
    let names = listed(parameters.iter().map(|parameter| parameter.name));
    let message =
        format!("the Meta function of `{}` requires {names}, which the schema does not have", meta.name());
    Some(
        mismatch(meta, parameters.first()?, message)
            .label(meta.op.schema.name_at.0, "every call of this raises `TypeError`"),
    )
}

fn not_always_given(meta: &Meta<'_>) -> Option<Diagnostic> {
    let required = meta.call.pairs().filter(|(parameter, _)| parameter.default.is_none());
    let pairs: Vec<_> =
        required.filter_map(|(parameter, argument)| Some((parameter, argument?.default.as_ref()?))).collect();
    let (first, (default, place)) = pairs.first()?;
    let names = listed(pairs.iter().map(|(parameter, _)| parameter.name));
    let message = format!("the Meta function of `{}` has no default for {names}", meta.name());
    Some(mismatch(meta, first, message).label(place.0, "a call with this value raises `TypeError`").help(
        format!("torch leaves out arguments that have their defaults; write `{}={default}`", first.name),
    ))
}

fn other_defaults(meta: &Meta<'_>) -> Vec<Diagnostic> {
    let differing = meta.call.pairs().filter_map(|(parameter, argument)| {
        let (argument, node) = (argument?, parameter.default?);
        let (default, place) = argument.default.as_ref()?;
        let written = meta.module.text(node);
        let value = meta.globals.get(written).map_or(written, |&constant| meta.module.text(constant));
        let defaults = [value, &default.to_string()];
        (defaults::differs(value, argument) && !idle::is_idle(meta, parameter.name, defaults)).then(|| {
            let message = format!(
                "`{}` defaults to `{written}` in the Meta function of `{}`, and to `{default}` in the schema",
                parameter.name,
                meta.name()
            );
            Diagnostic::new(Code::MetaDefault, meta.module.span(node), message)
                .label(place.0, "the schema's default")
                .help(format!("the function sees `{written}` even when a caller passes `{default}`"))
        })
    });
    differing.collect()
}
