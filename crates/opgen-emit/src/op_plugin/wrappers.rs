//! The functions in `namespace op_plugin`, which torch_npu calls and which choose a backend.

use opgen_model::{Backend, Section};
use opgen_syntax::schema::{Argument, Type};
use serde::Serialize;

use super::{hygiene, interface};
use crate::context::{Context, Selected};
use crate::cpp::{self, Names};
use crate::fold::{Language, fold};
use crate::output::{Build, Output, Shares};
use crate::printing::joined;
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

#[derive(Clone, Serialize)]
struct View<'a> {
    /// The op's name, for messages.
    op: &'a str,
    returns: &'a str,
    name: String,
    parameters: &'a str,
    arguments: &'a str,
    /// The function that it calls in the backend's namespace.
    callee: &'a str,
    /// `both`, `op_api`, `acl_op` or `sparse`.
    route: &'static str,
    /// A string literal.
    deprecation: Option<String>,
    /// The condition that an optional holds an undefined tensor, and the arguments with none that does.
    undefined: Option<(String, String)>,
    checks: Vec<String>,
    /// Each tensor argument that has to be in a base format, and the local that says if it is.
    formats: Vec<(&'a str, String)>,
    /// The same locals, joined for the log's format string and for its values, and as the conditions
    /// that all are true and that one is not.
    log_fields: String,
    log_values: String,
    all_base: String,
    any_internal: String,
    takes_internal_formats: bool,
    jit_disabled: String,
    aclnn_only: bool,
    exec_log: bool,
    dvm: bool,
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
            || undefined(context, selected).is_some()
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
    context.supply().has_interface(selected.op).then(share).into_iter().collect()
}

/// Whether the op's wrapper may differ from the one that op-plugin's generator writes.
fn is_ours(context: &Context<'_>, Selected { op, variant, .. }: &Selected<'_>) -> bool {
    op.section == Section::Custom && !op.has_parity(variant, &context.spec.ops)
}

/// An op that is built on its own always has them, so that it does not pass with what the fork's build gets wrong.
fn write_checks(context: &Context<'_>, selected: &Selected<'_>, autograd: Autograd) -> Vec<String> {
    let op = selected.op;
    if !(is_ours(context, selected) || (autograd == Autograd::Opgens && op.section == Section::Custom)) {
        return Vec::new();
    }
    // Under another dispatch key the wrapper can get fake tensors, which have no addresses.
    let has_addresses = op.forwarded.iter().all(|(key, _)| key.as_str() != "dispatch");
    let untracked = Untracked::of(context, selected, autograd).map(|writes| writes.statement(&op.schema));
    overlap_check(&op.schema).filter(|_| has_addresses).into_iter().chain(untracked).collect()
}

fn undefined(context: &Context<'_>, selected: &Selected<'_>) -> Option<(String, String)> {
    let arguments = &selected.op.schema.arguments;
    let is_optional = |argument: &Argument| {
        argument.ty.is_optional() && !argument.is_written() && *argument.ty.required() == Type::TENSOR
    };
    let optionals = arguments.iter().filter(|argument| is_optional(argument) && is_ours(context, selected));
    let tests: Vec<_> =
        optionals.map(|argument| format!("opgen::holds_undefined({})", argument.name)).collect();
    let passed = |argument: &Argument| match is_optional(argument) {
        true => format!("opgen::if_defined({})", argument.name),
        false => argument.name.clone(),
    };
    (!tests.is_empty()).then(|| (tests.join(" || "), joined(arguments, passed)))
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
    let names = Names::of_arguments(schema);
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
    let view = View {
        op: &schema.name,
        returns: &signature.returns,
        name: signature.name.clone(),
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        callee: op.callee(&signature.name),
        route,
        deprecation,
        undefined: undefined(context, selected),
        checks: [write_checks(context, selected, autograd), selected.caller_statements()].concat(),
        log_fields: formats.iter().flat_map(|(tensor, _)| [", ", tensor, ".internal=%d"]).collect(),
        log_values: locals(", !"),
        all_base: locals(" && "),
        any_internal: locals(" || !").trim_start_matches([' ', '|']).to_owned(),
        formats,
        takes_internal_formats: !minds_formats,
        jit_disabled: names.fresh("is_jit_disable"),
        aclnn_only: features.aclnn_only,
        // The macro needs at least one argument.
        exec_log: features.exec_log && !schema.arguments.is_empty(),
        dvm: runs_on(Backend::Dvm),
    };
    let sparse = runs_on(Backend::Sparse).then(|| View {
        name: format!("{}_sparse", view.name),
        route: "sparse",
        formats: Vec::new(),
        ..view.clone()
    });
    let views = [(route != "sparse").then_some(view), sparse].into_iter().flatten();
    let mut texts = views.map(|view| {
        context
            .templates
            .render("op-plugin/wrapper.cpp.j2", &view)
            .map(|text| hygiene::clear_of_macros(text, selected))
    });
    let first = texts.next().transpose()?.unwrap_or_default();
    Ok(fold(&texts.try_fold(first, |text, next| next.map(|next| text + "\n" + &next))?, Language::Cpp))
}
