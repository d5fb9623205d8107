//! The functions in `namespace op_plugin`, which torch_npu calls and which choose a backend.

use opgen_model::Backend;
use serde::Serialize;

use super::{Generator, Selected, hygiene, shapes, shards};
use crate::cpp::{self, Names};
use crate::fold::{Language, fold};
use crate::{File, Result};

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
    /// that all are true and that one is not. Loops in the template are several times slower.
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

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let features = generator.features;
    shards::files(STEM, features.shards, generator.with_interface(ops), |ops| {
        let wrappers = ops.iter().map(|each| render(generator, each)).collect::<Result<_>>()?;
        let uses_shapes = ops.iter().any(|each| shapes::in_wrapper(each));
        let view = FileView {
            aclnn_only: features.aclnn_only,
            exec_log: features.exec_log,
            dvm: features.dvm,
            uses_shapes,
            checks_socs: ops.iter().any(|each| !each.op.socs.is_empty()),
            wrappers,
        };
        generator.templates.render("op-plugin/wrappers.cpp.j2", &view)
    })
}

/// The op's wrapper, and its sparse one.
pub(super) fn render(generator: &Generator<'_>, each: &Selected<'_>) -> Result<String> {
    let Selected { op, signature, .. } = each;
    let (schema, features) = (&op.schema, generator.features);
    let runs_on = |backend| generator.runs_on(op, backend);
    let route = match (runs_on(Backend::OpApi), runs_on(Backend::AclOp)) {
        (true, true) => "both",
        (true, false) => "op_api",
        (false, true) => "acl_op",
        (false, false) => "sparse",
    };
    let names = Names::of_arguments(schema);
    let minds_formats = runs_on(Backend::OpApi) && !op.internal_format.meets(generator.version());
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
        callee: op.impl_name.as_deref().unwrap_or(&signature.name),
        route,
        deprecation,
        checks: each.caller_statements(),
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
        generator
            .templates
            .render("op-plugin/wrapper.cpp.j2", &view)
            .map(|text| hygiene::clear_of_macros(text, each))
    });
    let first = texts.next().transpose()?.unwrap_or_default();
    Ok(fold(&texts.try_fold(first, |text, next| next.map(|next| text + "\n" + &next))?, Language::Cpp))
}
