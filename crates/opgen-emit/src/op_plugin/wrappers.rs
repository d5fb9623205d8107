//! The functions in `namespace op_plugin`, which torch_npu calls and which choose a backend.

use opgen_model::Backend;
use serde::Serialize;

use super::{hygiene, interface};
use crate::context::{Context, Selected};
use crate::cpp::{self, Names};
use crate::fold::{Language, fold};
use crate::output::{Build, Output, Shares};
use crate::shards;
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
    shards::files(STEM, context.features.shards, interface::with_functions(build), |ops| source(context, ops))
}

pub(super) fn source(context: &Context<'_>, ops: &[&Selected<'_>]) -> Result<String> {
    let features = context.features;
    let wrappers = ops.iter().map(|selected| render(context, selected)).collect::<Result<_>>()?;
    let uses_shapes = ops.iter().any(|selected| !selected.caller_checks().is_empty());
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
    let share = || Ok((shards::path_of(STEM, context.features.shards, selected), render(context, selected)?));
    context.supply().has_interface(selected.op).then(share).into_iter().collect()
}

/// The op's wrapper, and its sparse one.
fn render(context: &Context<'_>, selected: &Selected<'_>) -> Result<String> {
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
        checks: selected.caller_statements(),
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
