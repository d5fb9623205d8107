//! Python Meta functions, for the custom ops whose recipes opgen understands.

use std::collections::{HashMap, HashSet};

use opgen_model::shape::{Dtype, Reading};
use opgen_model::{Absent, Output, Strides, Target};
use opgen_syntax::schema::Argument;
use serde::Serialize;

use super::truth::truth;
use crate::Result;
use crate::context::{Context, Selected};
use crate::embedded::runtime_file;
use crate::fold::{Language, fold};
use crate::meta_view::{MetaOutput, MetaStep, meta_outputs, meta_steps};
use crate::output::Build;
use crate::printing::joined;
use crate::python::{self, Parameters};
use crate::writes::{Autograd, Untracked};

#[derive(Serialize)]
struct FileView<'a> {
    namespace: &'a str,
    dtypes: Vec<(u8, &'static str)>,
    helpers: Vec<&'a str>,
    reads_dtype_codes: bool,
    names_shapes: bool,
    rules: Vec<&'a str>,
    functions: &'a [String],
}

#[derive(Serialize)]
struct View<'a> {
    op: &'a str,
    name: String,
    parameters: String,
    returns: String,
    statements: Vec<String>,
    outputs: Vec<MetaOutput>,
    result: Option<String>,
}

/// The module has only the rules and the helpers that its functions call.
pub(crate) fn module(build: &Build<'_, '_>) -> Result<String> {
    let Build { context, ops, .. } = build;
    let with_meta = ops.iter().filter(|selected| context.no_meta(selected).is_none());
    let mut functions: Vec<String> =
        with_meta.clone().map(|selected| function(context, selected)).collect::<Result<_>>()?;
    let place = |selected: &&Selected<'_>| {
        format!("_fake_on_npu(\"{}::{}\")", build.layout.namespace(), selected.op.schema.name)
    };
    functions.extend(with_meta.filter(|selected| selected.op.hides_its_device()).map(place));
    let rules: Vec<String> =
        context.spec.rules.iter().map(|rule| fold(&python::rule(rule), Language::Python)).collect();
    let tables = super::dtypes::helpers();
    let files = ["python/meta_helpers.py", "python/fake_devices.py"].into_iter();
    let helpers = files.flat_map(|file| runtime_file(file).split("\n\n\n").skip(1));
    let helpers: Vec<&str> = helpers.chain(tables.iter().map(String::as_str)).collect();
    let called = called_by(
        &functions,
        helpers.iter().copied().chain(rules.iter().map(String::as_str)).chain([DTYPE_OF_CODE]),
    );
    let is_called = |definition: &&str| called.contains(defined_name(definition));
    let view = FileView {
        namespace: build.layout.namespace(),
        dtypes: Dtype::ALL.iter().map(|dtype| (dtype.code, dtype.torch)).collect(),
        helpers: helpers.iter().copied().filter(is_called).collect(),
        reads_dtype_codes: is_called(&DTYPE_OF_CODE),
        names_shapes: called.contains("_Shape"),
        rules: rules.iter().map(String::as_str).filter(is_called).collect(),
        functions: &functions,
    };
    build.render("op-plugin/meta.py.j2", &view)
}

/// The one helper that the template holds, as far as it matters here.
const DTYPE_OF_CODE: &str = "def _dtype_of_code(): _check()";

fn defined_name(definition: &str) -> &str {
    definition.trim_start_matches("def ").split('(').next().unwrap_or_default()
}

/// Every word of `functions`, and of the `definitions` that they name, directly or not.
fn called_by<'a>(functions: &'a [String], definitions: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    let definitions: HashMap<&str, &str> = definitions.map(|text| (defined_name(text), text)).collect();
    let (mut words, mut pending) = (HashSet::new(), functions.iter().map(String::as_str).collect::<Vec<_>>());
    while let Some(text) = pending.pop() {
        let new = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| words.insert(*word));
        pending.extend(new.filter_map(|word| definitions.get(word)));
    }
    words
}

/// A traced call never reaches a fork's wrapper, so Meta refuses the same gradients.
fn untracked(context: &Context<'_>, selected: &Selected<'_>) -> Option<String> {
    let Selected { op, variant, .. } = selected;
    let is_guarded =
        matches!(context.spec.target, Target::Fork) && !op.has_parity(variant, &context.spec.ops);
    let writes = Untracked::of(context, selected, Autograd::TorchNpus).filter(|_| is_guarded)?;
    let named = |argument: &&Argument| format!("\"{}\": {}", argument.name, python::variable(&argument.name));
    let lists = joined([&writes.written, &writes.buffers, &writes.sources], |list| {
        format!("{{{}}}", joined(list, named))
    });
    Some(format!("_write_untracked(\"{}\", {lists})", op.schema.name))
}

/// For an op that gets a Meta function, so that every expression has a meaning.
pub(crate) fn function(context: &Context<'_>, selected: &Selected<'_>) -> Result<String> {
    let Selected { op, variant, .. } = selected;
    let (schema, recipe) = (&op.schema, variant.meta_recipe());
    let Parameters { list: parameters, fetches: mut statements } = Parameters::new(schema);
    statements.extend(untracked(context, selected));
    statements.extend(meta_steps(recipe).into_iter().map(|step| match step {
        MetaStep::Let(name, value) => format!("{} = {}", python::variable(name), python::expression(value)),
        MetaStep::LetTruth(name, condition) => format!("{} = {}", python::variable(name), truth(&condition)),
        MetaStep::Check { condition, message, readings } => {
            let condition = truth(&condition);
            let message = python::string(&format!("{}: {message}", schema.name));
            let value = |Reading { text, term }: &Reading| {
                format!("{}: {}", python::string(text), python::expression(term))
            };
            match readings.is_empty() {
                true => format!("_check({condition}, {message})"),
                false => format!("_require({condition}, {message}, lambda: {{{}}})", joined(readings, value)),
            }
        }
    }));
    let settled = |value, strides| match strides {
        Strides::Contiguous => format!("_settled({value})"),
        Strides::Own => format!("_settled({value}, keeps_strides=True)"),
    };
    let (defined, outputs) = meta_outputs(op, variant, python::variable, python::expression, settled);
    statements.extend(defined.iter().map(|(name, value)| format!("{name} = {value}")));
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
        result: (!recipe.returns.is_empty()).then(|| joined(&recipe.returns, |name| python::variable(name))),
        outputs,
    };
    Ok(fold(&context.templates.render("op-plugin/meta_function.py.j2", &view)?, Language::Python))
}
