//! The functions in `namespace op_plugin`, which torch_npu calls and which choose a backend.

use opgen_model::{Backend, Section};
use opgen_syntax::schema::{Argument, Type};
use serde::Serialize;

use super::interface;
use crate::context::{Context, Selected};
use crate::cpp::{self, Names, Printer, Statement, Value};
use crate::fold::{Language, fold};
use crate::output::{Build, Output, Shares};
use crate::printing::joined;
use crate::replaceable::Wrapper;
use crate::shards;
use crate::writes::{Autograd, Untracked, overlap_check};
use crate::{File, Result};

pub(super) const OUTPUT: Output = Output { part: Some("wrapper"), files, excerpts };

pub(super) const STEM: &str = "op_plugin/OpInterface";

#[derive(Serialize)]
struct FileView {
    aclnn_only: bool,
    exec_log: bool,
    dvm: bool,
    uses_shapes: bool,
    checks_socs: bool,
    wrappers: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, .. } = build;
    shards::files(STEM, context.features.shards, interface::with_functions(build), |ops| {
        source(context, ops, Autograd::TorchNpus)
    })
}

pub(super) fn source(context: &Context<'_>, ops: &[&Selected<'_>], autograd: Autograd) -> Result<String> {
    let features = context.features;
    let wrappers = ops.iter().map(|selected| render(context, selected, autograd)).collect::<Result<_>>()?;
    let uses_shapes = ops.iter().any(|selected| {
        !selected.caller_checks().is_empty()
            || !write_checks(context, selected, autograd).is_empty()
            || optionals(context, selected).next().is_some()
    });
    let view = FileView {
        aclnn_only: features.aclnn_only,
        exec_log: features.exec_log,
        dvm: features.dvm,
        uses_shapes,
        checks_socs: ops.iter().any(|selected| !selected.op.socs.is_empty()),
        wrappers,
    };
    context.templates.render("op-plugin/wrappers.cpp.j2", &view)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let context = build.context;
    let path = shards::path_of(STEM, context.features.shards, selected);
    let share = || Ok((path, render(context, selected, Autograd::TorchNpus)?));
    context.authorship().has_interface(selected.op).then(share).into_iter().collect()
}

/// Whether the op's wrapper may differ from the one that op-plugin's generator writes.
fn is_ours(context: &Context<'_>, Selected { op, variant, .. }: &Selected<'_>) -> bool {
    op.section == Section::Custom && !op.has_parity(variant, &context.spec.ops)
}

/// An op that is built on its own always has them, so that it does not pass with what the fork's build gets wrong.
fn write_checks<'a>(
    context: &Context<'_>,
    selected: &Selected<'a>,
    autograd: Autograd,
) -> Vec<Statement<'a>> {
    let op = selected.op;
    if !(is_ours(context, selected) || (autograd == Autograd::Opgens && op.section == Section::Custom)) {
        return Vec::new();
    }
    // Under another dispatch key the wrapper can get fake tensors, which have no addresses.
    let has_addresses = op.forwarded.iter().all(|(key, _)| key.as_str() != "dispatch");
    let untracked = Untracked::of(context, selected, autograd).map(|writes| writes.statement(&op.schema));
    overlap_check(&op.schema).filter(|_| has_addresses).into_iter().chain(untracked).collect()
}

/// The optional tensors that may arrive holding an undefined one, as torch_npu's backward passes an absent one.
fn optionals<'a>(
    context: &Context<'_>,
    selected: &Selected<'a>,
) -> impl Iterator<Item = &'a Argument> + use<'a> {
    let is_ours = is_ours(context, selected);
    selected.op.schema.arguments.iter().filter(move |argument| {
        is_ours
            && argument.ty.is_optional()
            && !argument.is_written()
            && *argument.ty.required() == Type::TENSOR
    })
}

/// Calls the wrapper `name` again with such optionals absent.
fn made_absent<'a>(context: &Context<'_>, selected: &Selected<'a>, name: &str) -> Option<Statement<'a>> {
    let optionals: Vec<&Argument> = optionals(context, selected).collect();
    let call = |function, argument: &Argument| Value::call(function, [Value::variable(&argument.name)]);
    let passed = |argument: &Argument| match optionals.contains(&argument) {
        true => call("opgen::if_defined", argument),
        false => Value::variable(&argument.name),
    };
    (!optionals.is_empty()).then(|| {
        let tests = optionals.iter().map(|optional| call("opgen::holds_undefined", optional));
        let again =
            Value::call(format!("op_plugin::{name}"), selected.op.schema.arguments.iter().map(passed));
        Statement::when(Value::Any(tests.collect()), vec![Statement::Return(Some(again))])
    })
}

/// The op's wrapper, and its sparse one.
fn render(context: &Context<'_>, selected: &Selected<'_>, autograd: Autograd) -> Result<String> {
    let Selected { op, signature, .. } = selected;
    let (schema, features) = (&op.schema, context.features);
    let runs_on = |backend| context.runs_on(op, backend);
    let route = match (runs_on(Backend::OpApi), runs_on(Backend::AclOp)) {
        (true, true) => "both",
        (true, false) => "op_api",
        (false, true) => "acl_op",
        (false, false) => "sparse",
    };
    let (names, printer) =
        (Names::of_arguments(schema), Printer::new(schema, &selected.variant.recipe, true));
    let minds_formats = runs_on(Backend::OpApi) && !op.internal_format.meets(context.version());
    let tensors = schema.arguments.iter().filter(|argument| minds_formats && argument.ty.holds_tensors());
    let deprecation = op
        .deprecation
        .as_ref()
        .filter(|_| features.deprecation)
        .map(|deprecation| cpp::deprecation("torch_npu", schema, deprecation));
    let formats: Vec<(&str, String)> = tensors
        .map(|tensor| (tensor.name.as_str(), names.fresh([&tensor.name, "_base_format"].concat())))
        .collect();
    let locals = |before: &str| formats.iter().flat_map(|(_, local)| [before, local]).collect::<String>();
    let checks = |name: &str| {
        let first =
            made_absent(context, selected, name).into_iter().chain(write_checks(context, selected, autograd));
        let statements: Vec<_> = first.chain(selected.caller_statements()).collect();
        Printer::new(schema, &selected.variant.recipe, true).lines(&statements)
    };
    let view = Wrapper {
        op: &schema.name,
        returns: &signature.returns,
        name: signature.name.clone(),
        parameters: printer.parameters(signature),
        arguments: joined(&schema.arguments, |argument| printer.name(&argument.name)),
        callee: op.callee(&signature.name),
        route,
        deprecation,
        checks: checks(&signature.name),
        log_fields: formats.iter().flat_map(|(tensor, _)| [", ", tensor, ".internal=%d"]).collect(),
        log_values: locals(", !"),
        all_base: locals(" && "),
        any_internal: locals(" || !").trim_start_matches([' ', '|']).to_owned(),
        formats: formats
            .iter()
            .map(|(tensor, local)| (printer.name(tensor).to_owned(), local.clone()))
            .collect(),
        takes_internal_formats: !minds_formats,
        jit_disabled: names.fresh("is_jit_disable"),
        aclnn_only: features.aclnn_only,
        // The macro needs at least one argument.
        exec_log: features.exec_log && !schema.arguments.is_empty(),
        dvm: runs_on(Backend::Dvm),
    };
    let template = Wrapper::TEMPLATE.name;
    if !view.checks.is_empty() {
        context.templates.require(template, "checks", schema, "statements to run before its body")?;
    }
    let sparse = runs_on(Backend::Sparse).then(|| Wrapper {
        name: format!("{}_sparse", view.name),
        route: "sparse",
        checks: checks(&format!("{}_sparse", view.name)),
        formats: Vec::new(),
        ..view.clone()
    });
    let views = [(route != "sparse").then_some(view), sparse].into_iter().flatten();
    let texts = views.map(|view| context.templates.render(template, &view)).collect::<Result<Vec<_>>>()?;
    Ok(fold(&texts.join("\n"), Language::Cpp))
}
