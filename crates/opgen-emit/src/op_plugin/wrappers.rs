//! The functions in `namespace op_plugin`, which torch_npu calls and which choose a backend.

use opgen_model::{Backend, Features, Section};
use opgen_syntax::schema::{Argument, Type};
use serde::Serialize;

use super::interface;
use crate::context::{Context, Selected};
use crate::cpp::{self, Code, Need, Needs, Printer, Statement, Value};
use crate::fold::{Language, fold};
use crate::output::{Build, Output, Shares};
use crate::printing::joined;
use crate::replaceable::Wrapper;
use crate::shards::Shards;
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
    wrappers: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, .. } = build;
    let code = |ops: &[&Selected<'_>]| source(context, ops, Autograd::TorchNpus).map(Some);
    Shards::of_stem(STEM, context.features.shards).files(interface::with_functions(build), code)
}

pub(super) fn source(context: &Context<'_>, ops: &[&Selected<'_>], autograd: Autograd) -> Result<Code> {
    let &Features { aclnn_only, exec_log, dvm, .. } = context.features;
    let mut needs = Needs::including([("soc.h", ops.iter().any(|selected| !selected.op.socs.is_empty()))]);
    let wrapper = |selected: &&Selected<'_>| Ok(render(context, selected, autograd)?.within(&mut needs));
    let wrappers = ops.iter().map(wrapper).collect::<Result<_>>()?;
    let view = FileView { aclnn_only, exec_log, dvm, uses_shapes: needs.has(Need::Shapes), wrappers };
    context.templates.code("op-plugin/wrappers.cpp.j2", &view, needs)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let context = build.context;
    let path = Shards::of_stem(STEM, context.features.shards).path_of(selected);
    let share = || Ok((path, render(context, selected, Autograd::TorchNpus)?.text));
    context.authorship().has_interface(selected.op).then(share).into_iter().collect()
}

/// Whether the op's wrapper may differ from the one that op-plugin's generator writes.
fn is_ours(context: &Context<'_>, Selected { op, variant, .. }: &Selected<'_>) -> bool {
    op.section == Section::Custom && !op.has_parity(variant, &context.spec.ops)
}

/// The checks of an op that writes its arguments. An op that is built on its own always has them, so that its tests
/// cannot pass where the fork's build would go wrong.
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

/// Calls the wrapper `name` again without the optional tensors that hold an undefined one, which is how torch_npu's
/// backward passes an absent one.
fn made_absent<'a>(context: &Context<'_>, selected: &Selected<'a>, name: &str) -> Option<Statement<'a>> {
    let is_optional = |argument: &&Argument| {
        argument.ty.is_optional() && !argument.is_written() && *argument.ty.required() == Type::TENSOR
    };
    let optionals: Vec<&Argument> = selected.op.schema.arguments.iter().filter(is_optional).collect();
    let call = |function, argument: &Argument| Value::call(function, [Value::variable(&argument.name)]);
    let passed = |argument: &Argument| match optionals.contains(&argument) {
        true => call("opgen::if_defined", argument),
        false => Value::variable(&argument.name),
    };
    (!optionals.is_empty() && is_ours(context, selected)).then(|| {
        let tests = optionals.iter().map(|optional| call("opgen::holds_undefined", optional));
        let again =
            Value::call(format!("op_plugin::{name}"), selected.op.schema.arguments.iter().map(passed));
        Statement::when(Value::Infix("||", tests.collect()), vec![Statement::Return(Some(again))])
    })
}

/// Renders the op's wrapper, and its sparse wrapper if it has one.
fn render(context: &Context<'_>, selected: &Selected<'_>, autograd: Autograd) -> Result<Code> {
    let Selected { op, signature, .. } = selected;
    let (schema, features) = (&op.schema, context.features);
    let runs_on = |backend| context.runs_on(op, backend);
    let route = match (runs_on(Backend::OpApi), runs_on(Backend::AclOp)) {
        (true, true) => "both",
        (true, false) => "op_api",
        (false, true) => "acl_op",
        (false, false) => "sparse",
    };
    let mut printer = Printer::new(schema, &selected.variant.recipe, true);
    let minds_formats = runs_on(Backend::OpApi) && !op.internal_format.meets(context.version());
    let tensors = schema.arguments.iter().filter(|argument| minds_formats && argument.ty.holds_tensors());
    let deprecation = op
        .deprecation
        .as_ref()
        .filter(|_| features.deprecation)
        .map(|deprecation| cpp::deprecation("torch_npu", schema, deprecation));
    let formats: Vec<(&str, String)> = tensors
        .map(|tensor| {
            (tensor.name.as_str(), printer.variables.fresh([&tensor.name, "_base_format"].concat()))
        })
        .collect();
    let locals = |before: &str| formats.iter().flat_map(|(_, local)| [before, local]).collect::<String>();
    let statements = |name: &str| {
        let first =
            made_absent(context, selected, name).into_iter().chain(write_checks(context, selected, autograd));
        first.chain(selected.caller_statements()).collect::<Vec<_>>()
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
        checks: printer.lines(&statements(&signature.name)),
        log_fields: formats.iter().flat_map(|(tensor, _)| [", ", tensor, ".internal=%d"]).collect(),
        log_values: locals(", !"),
        all_base: locals(" && "),
        any_internal: formats.iter().map(|(_, local)| ["!", local].concat()).collect::<Vec<_>>().join(" || "),
        formats: formats
            .iter()
            .map(|(tensor, local)| (printer.name(tensor).to_owned(), local.clone()))
            .collect(),
        takes_internal_formats: !minds_formats,
        jit_disabled: printer.variables.fresh("is_jit_disable"),
        aclnn_only: features.aclnn_only,
        // The macro needs at least one argument.
        exec_log: features.exec_log && !schema.arguments.is_empty(),
        dvm: runs_on(Backend::Dvm),
    };
    let template = Wrapper::TEMPLATE.name;
    if !view.checks.is_empty() {
        printer.needs.add(Need::Shapes);
        context.templates.require(template, "checks", schema, "statements to run before its body")?;
    }
    let sparse = runs_on(Backend::Sparse).then(|| Wrapper {
        name: format!("{}_sparse", view.name),
        route: "sparse",
        checks: printer.lines(&statements(&format!("{}_sparse", view.name))),
        formats: Vec::new(),
        ..view.clone()
    });
    let views = [(route != "sparse").then_some(view), sparse].into_iter().flatten();
    let texts = views.map(|view| context.templates.render(template, &view)).collect::<Result<Vec<_>>>()?;
    Ok(Code { text: fold(&texts.join("\n"), Language::Cpp), needs: printer.needs })
}
