//! Python Meta functions, for the custom ops whose recipes opgen understands.

use opgen_model::shape::Reading;
use opgen_model::{Absent, ErrorCode, Output, Section, Strides, Target};
use opgen_syntax::schema::Argument;
use serde::Serialize;

use super::signature::SHAPE;
use super::term::{Code, Printer};
use super::{converter, helpers};
use crate::Result;
use crate::context::{Context, Selected};
use crate::fold::{Language, fold};
use crate::meta_view::{MetaOutput, MetaStep, meta_outputs, meta_result, meta_steps};
use crate::output::Build;
use crate::printing::joined;
use crate::python::{self, Parameters};
use crate::writes::{Autograd, Untracked};

#[derive(Serialize)]
struct FileView<'a> {
    namespace: &'a str,
    names_shapes: bool,
    definitions: Vec<&'a str>,
}

#[derive(Serialize)]
struct View<'a> {
    op: &'a str,
    name: String,
    parameters: String,
    returns: String,
    statements: Vec<String>,
    outputs: Vec<Vec<MetaOutput>>,
    result: Option<String>,
}

/// Renders the Meta module. It has the converters too, since it is the Python of ours that torch_npu imports for tracing.
pub(crate) fn module(build: &Build<'_, '_>) -> Result<String> {
    let Build { context, ops, .. } = build;
    let with_meta = ops.iter().filter(|selected| context.no_meta(selected).is_none());
    let mut functions: Vec<Code> =
        with_meta.map(|selected| function(context, selected)).collect::<Result<_>>()?;
    for selected in ops.iter().filter(|selected| selected.op.section == Section::Custom) {
        let name = format!("{}::{}", build.layout.namespace(), selected.op.schema.name);
        functions.extend(tracing_hints(context, selected, &name).into_iter().map(|(helper, arguments)| {
            Code { text: format!("{helper}({arguments})"), needs: [helper.to_owned()].into() }
        }));
    }
    functions.extend(converter::functions(build)?);
    let rules = context.spec.rules.iter().map(|rule| {
        let printer = Printer::default();
        let text = fold(&printer.rule(rule), Language::Python);
        (format!("_{}_rule", rule.name), printer.finish(text))
    });
    let offered = super::dtypes::constants().chain(helpers::of_runtime()).chain(rules);
    let definitions = helpers::with_needed(offered, functions);
    let view = FileView {
        namespace: build.layout.namespace(),
        names_shapes: definitions.iter().any(|code| code.needs.contains(SHAPE)),
        definitions: definitions.iter().map(|code| code.text.as_str()).collect(),
    };
    build.render("op-plugin/meta.py.j2", &view)
}

/// The functions of `tracing.py` to call, each with its arguments. `name` is the op's full name.
pub(crate) fn tracing_hints(
    context: &Context<'_>,
    selected: &Selected<'_>,
    name: &str,
) -> Vec<(&'static str, String)> {
    let (Selected { op, variant, .. }, name) = (selected, python::string(name));
    let placing = match &variant.meta_recipe().cpu_results()[..] {
        _ if context.no_meta(selected).is_some() => None,
        [] if !op.hides_its_device() && op.cpu_arguments(variant, &context.spec.ops).is_empty() => None,
        [] => Some(("_fake_on_npu", name.clone())),
        results => Some(("_fake_on_npu", format!("{name}, but_on_cpu={results:?}"))),
    };
    placing.into_iter().chain(selected.is_random().then_some(("_keep_each_call", name))).collect()
}

/// A traced call never reaches a fork's wrapper, so Meta refuses the same gradients.
fn untracked(context: &Context<'_>, selected: &Selected<'_>, printer: &Printer) -> Option<String> {
    let Selected { op, variant, .. } = selected;
    let is_guarded =
        matches!(context.spec.target, Target::Fork) && !op.has_parity(variant, &context.spec.ops);
    let writes = Untracked::of(context, selected, Autograd::TorchNpus).filter(|_| is_guarded)?;
    let named = |argument: &&Argument| format!("\"{}\": {}", argument.name, python::variable(&argument.name));
    let lists = joined([&writes.written, &writes.buffers, &writes.sources], |list| {
        format!("{{{}}}", joined(list, named))
    });
    Some(format!("{}(\"{}\", {lists})", printer.helper("_write_untracked"), op.schema.name))
}

/// Renders the Meta function of an op that gets one, so every expression is known to have a meaning.
pub(crate) fn function(context: &Context<'_>, selected: &Selected<'_>) -> Result<Code> {
    let Selected { op, variant, .. } = selected;
    let (schema, recipe) = (&op.schema, variant.meta_recipe());
    let Parameters { list: parameters, fetches: mut statements } = Parameters::new(schema);
    let printer = Printer::default();
    schema.arguments.iter().for_each(|argument| _ = printer.annotation(&argument.ty));
    statements.extend(untracked(context, selected, &printer));
    statements.extend(meta_steps(recipe).into_iter().map(|step| match step {
        MetaStep::Let(name, value) => format!("{} = {}", python::variable(name), printer.expression(value)),
        MetaStep::LetTruth(name, condition) => {
            format!("{} = {}", python::variable(name), printer.truth(&condition))
        }
        MetaStep::Check { condition, message, code, readings } => {
            let condition = printer.truth(&condition);
            let message = python::string(&format!("{}: {message}", schema.name));
            let value = |Reading { text, term }: &Reading| {
                format!("{}: {}", python::string(text), printer.expression(term))
            };
            let values = (!readings.is_empty()).then(|| format!("lambda: {{{}}}", joined(readings, value)));
            let code = (code != ErrorCode::PARAM).then(|| format!("code={}", python::string(code.0)));
            let arguments = [condition, message].into_iter().chain(values).chain(code);
            format!("{}({})", printer.helper("_require"), joined(arguments, |argument| argument))
        }
    }));
    let settled = |value, strides| match strides {
        Strides::Contiguous => format!("{}({value})", printer.helper("_settled")),
        Strides::Own => format!("{}({value}, keeps_strides=True)", printer.helper("_settled")),
    };
    let mut outputs = meta_outputs(op, variant, python::variable, &|term| printer.expression(term), &settled);
    if outputs.iter().flatten().any(|output| !output.is_new) {
        // The template calls it.
        printer.helper("_resize");
    }
    let annotation = |name: &String| {
        let output = recipe.output(name);
        let is_never_none = |output: &Output| {
            output.role.when().is_none()
                || matches!(output.role.shape(), Some((.., Some((_, Absent::Empty)))))
        };
        match output {
            Some(output) if output.is_list() == Some(true) => "list[torch.Tensor]",
            Some(output) if !is_never_none(output) => "torch.Tensor | None",
            _ => "torch.Tensor",
        }
    };
    let returns = match &recipe.returns[..] {
        [] => "None".to_owned(),
        [only] => annotation(only).to_owned(),
        several => format!("tuple[{}]", joined(several, annotation)),
    };
    let view = View {
        op: &schema.name,
        name: format!("{}_meta", schema.flat_name()),
        parameters,
        returns: python::quoted_annotation(returns),
        statements,
        result: (!recipe.returns.is_empty())
            .then(|| meta_result(joined(&recipe.returns, |name| python::variable(name)), &mut outputs)),
        outputs,
    };
    Ok(printer
        .finish(fold(&context.templates.render("op-plugin/meta_function.py.j2", &view)?, Language::Python)))
}
