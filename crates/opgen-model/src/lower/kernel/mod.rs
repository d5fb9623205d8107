//! `gen_kernel`, checked against the `__global__` signature in its source.

mod amendments;
mod arguments;
mod dtypes;
mod signature;
mod tiling;
mod types;

use opgen_syntax::schema::Type;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, expr};

use super::outputs::{self, Described};
use super::sources::Unit;
use super::{KernelSources, steps, unused};
use crate::names::{duplicate, is_tensor, no_effect, tensor_argument};
use crate::shape::{Dtype, Expression, Place, Scope, Ty};
use crate::spec::body::Check;
use crate::spec::kernel::{GenKernel, Launches};
use crate::{Body, KernelCall, KernelFault, KernelLaunch, KernelValue, Memory, Recipe};
use amendments::Amended;
use arguments::{Matcher, TILING, WORKSPACE};
pub(super) use types::constant_in;

pub(super) fn read(
    described: &Described<'_>,
    keys: &GenKernel,
    checks: &[Check],
    sources: &KernelSources,
    mut scope: Scope<'_>,
    report: &mut Diagnostics,
) -> Option<(Recipe, Body)> {
    let reading = sources.of_kernel(keys, &described.op.socs, report);
    let reading = reading.filter(|reading| reading.refuse_torch(&reading.units[0], report).is_some());
    let launches = launches(keys, report);
    let steps = steps::read(&keys.new_params, checks, &mut scope, report);
    let outputs = outputs::read(described, &scope, report);
    outputs::define(&keys.outputs, &mut scope);
    let blocks = scope.read(&keys.blocks.0, &Place::Typed(Ty::Int), report);
    if blocks
        .as_ref()
        .and_then(|blocks| arguments::constant(blocks.meaning().ok()?))
        .is_some_and(|count| !(1..=65535).contains(&count))
    {
        report.push(Diagnostic::new(
            Code::InvalidValue,
            keys.blocks.0.span(),
            "`blocks` is a number from 1 to 65535",
        ));
    }
    let workspace = scope.read_optional(keys.workspace.as_deref(), &Place::Typed(Ty::Int), report);
    let (reading, launches, (outputs, returns)) = (reading?, launches?, outputs?);
    let mut recipe = Recipe { steps: steps?, outputs, returns };
    let selector = match &keys.launch {
        Launches::ByDtype(given) => Some(selector(keys, given.span, &scope, report)?),
        Launches::One(_) => None,
    };
    if let Some(selector) = &selector {
        recipe.steps.insert(
            0,
            steps::dtype_check(selector, launches.iter().filter_map(|(dtype, _)| *dtype), &scope, report)?,
        );
    }

    let matcher = Matcher { keys, recipe: &recipe, locals: recipe.locals(), scope: &scope };
    let shared =
        keys.arguments.as_ref().map_or(Some(Vec::new()), |text| report.take(expr::parse_list(text)))?;
    let call = |dtype: Option<Dtype>, text: &Text, unit: &Unit, report: &mut Diagnostics| {
        let (kernel, own) = split(text, report)?;
        let signature = signature::find(&kernel, unit, report)?;
        let arguments = matcher.arguments(text, &[own, shared.clone()].concat(), &signature, report)?;
        Some(KernelCall {
            dtype,
            namespace: signature.namespace.to_owned(),
            kernel: signature.name,
            defined_at: signature.span,
            arguments,
        })
    };
    let mut calls = Vec::new();
    // One launcher is compiled for every SoC, so it has to fit what each of them sees.
    for unit in reading.units.iter().rev() {
        calls = every(launches.iter().map(|(dtype, text)| call(*dtype, text, unit, report)))?;
    }
    for (call, (_, text)) in calls.iter().zip(&launches) {
        let (passed, text) = (matcher.passed(call), keys.arguments.as_ref().unwrap_or(text));
        unused::check_outputs(&passed, &call.kernel, ("launch", text), scope.schema, &recipe, report);
    }
    check_layouts(&calls, &matcher, report);
    check_keys_are_used(keys, &calls, &scope, report);
    let Amended { amendments, has_open_type } = amendments::read(reading, &calls, report);
    let launch = KernelLaunch {
        compilation: reading.compilation.clone(),
        tiling_header: reading.tiling_header.clone(),
        default_tiling: reading.units[0].default_tiling.clone(),
        has_system_workspace: reading.units.iter().any(|unit| unit.has_system_workspace),
        blocks: blocks?,
        workspace: workspace?,
        selector: selector.map(|name| name.to_string()),
        calls,
        amendments,
        has_open_type,
        accepted: KernelFault::accepted(keys.accept.as_ref()),
    };
    dtypes::check(&launch, &recipe, report);
    let read = launch.expressions().flat_map(Expression::names).collect();
    unused::check_arguments(read, ("launch", launches[0].1.span()), described.op, &recipe, report);
    Some((recipe, Body::Kernel(Box::new(launch))))
}

fn launches<'k>(keys: &'k GenKernel, report: &mut Diagnostics) -> Option<Vec<(Option<Dtype>, &'k Text)>> {
    let given = match &keys.launch {
        Launches::One(text) => return Some(vec![(None, text)]),
        Launches::ByDtype(given) if given.value.is_empty() => {
            return report.fail(Diagnostic::new(Code::InvalidValue, given.span, "`launch` names no kernel"));
        }
        Launches::ByDtype(given) => &given.value,
    };
    let given: Vec<(Text, &Text)> = given
        .iter()
        .flat_map(|(names, text)| names.split_commas().into_iter().map(move |name| (name, text)))
        .collect();
    let launch = |(index, (name, text)): (usize, &(Text, &'k Text))| {
        let Some(dtype) = Dtype::from_torch(name) else {
            let unknown =
                Diagnostic::new(Code::InvalidValue, name.span(), format!("`{name}` is not a dtype"));
            return report.fail(
                unknown
                    .help("write it as Python does, as in `float16`")
                    .suggest(name, Dtype::ALL.iter().map(|dtype| dtype.torch)),
            );
        };
        match given[..index].iter().find(|(earlier, _)| Dtype::from_torch(earlier) == Some(dtype)) {
            Some((earlier, _)) => report.fail(duplicate(dtype.torch, name.span(), earlier.span())),
            None => Some((Some(dtype), *text)),
        }
    };
    every(given.iter().enumerate().map(launch))
}

fn selector(keys: &GenKernel, span: Span, scope: &Scope<'_>, report: &mut Diagnostics) -> Option<Text> {
    if let Some(name) = &keys.dtype_of {
        return tensor_argument(scope.schema, name, is_tensor, report).map(|_| name.clone());
    }
    let first = scope.schema.arguments.iter().find(|argument| argument.ty == Type::TENSOR);
    first.map(|argument| Text::standing_for(&argument.name, span)).or_else(|| {
        let message =
            format!("`{}` has no `Tensor` argument whose dtype could choose a launch", scope.schema.name);
        report.fail(Diagnostic::new(Code::InvalidValue, span, message))
    })
}

/// Splits a launch into the kernel, whose template arguments may have commas, and what it is passed.
fn split(launch: &Text, report: &mut Diagnostics) -> Option<(Text, Vec<Text>)> {
    let comma = |from: usize| launch[from..].find(',').map_or(launch.len(), |offset| from + offset);
    let end = match launch.find('<').filter(|&open| open < comma(0)) {
        Some(_) => comma(launch.find('>').unwrap_or(0)),
        None => comma(0),
    };
    let passed = match end < launch.len() {
        true => report.take(expr::parse_list(&launch.slice(end + 1..launch.len())))?,
        false => Vec::new(),
    };
    Some((launch.slice(0..end), passed))
}

/// `strided` and `nz` name tensors that the launch passes, each once.
fn check_layouts(calls: &[KernelCall], matcher: &Matcher<'_>, report: &mut Diagnostics) {
    let passed: Vec<&str> = calls.iter().flat_map(|call| matcher.passed(call)).collect();
    let named: Vec<&Text> = [&matcher.keys.strided, &matcher.keys.nz]
        .into_iter()
        .flatten()
        .flat_map(|listed| &listed.0)
        .collect();
    for (index, name) in named.iter().enumerate() {
        if let Some(first) = named[..index].iter().find(|earlier| earlier.as_str() == name.as_str()) {
            report.push(duplicate(name, name.span(), first.span()));
        } else if !passed.contains(&name.as_str()) {
            let message = format!("`launch` passes no tensor `{name}`");
            report.push(
                Diagnostic::new(Code::UnknownArgument, name.span(), message).suggest(name, passed.clone()),
            );
        }
    }
}

fn check_keys_are_used(keys: &GenKernel, calls: &[KernelCall], scope: &Scope<'_>, report: &mut Diagnostics) {
    let is_passed = |is: fn(&KernelValue) -> bool| {
        calls.iter().flat_map(|call| &call.arguments).any(|argument| is(&argument.value))
    };
    let uses = [
        (TILING, keys.tiling.as_ref().map(|given| given.span), is_passed(|value| value.tiling().is_some())),
        (
            WORKSPACE,
            keys.workspace.as_ref().map(|bytes| bytes.0.span()),
            is_passed(|value| matches!(value, KernelValue::Pointer { memory: Memory::Workspace, .. })),
        ),
    ];
    for (key, span, is_used) in uses {
        match (span, scope.place_of(key)) {
            (Some(span), Some(first)) => report.push(duplicate(key, span, first)),
            (Some(span), None) if !is_used => {
                report.push(Diagnostic::new(Code::NoEffect, span, format!("`launch` never passes `{key}`")))
            }
            _ => {}
        }
    }
    let tiling_type = keys.tiling_type.as_ref().filter(|_| keys.tiling.is_none());
    report.extend(no_effect("tiling_type", tiling_type, "without `tiling`"));
    let dtype_of = keys.dtype_of.as_ref().filter(|_| matches!(keys.launch, Launches::One(_)));
    report.extend(no_effect("dtype_of", dtype_of, "unless `launch` is a mapping of dtypes"));
}
