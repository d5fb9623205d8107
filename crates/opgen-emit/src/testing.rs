//! pytest files from `samples` and `reference`. The same files run on the host and on an NPU.

use std::collections::{BTreeMap, HashSet};

use opgen_model::cann::{Attribute, Operand};
use opgen_model::shape::Dtype;
use opgen_model::{Contents, Flow, NoMeta, Op, Origin, Sample, SampleValue, Section};
use opgen_syntax::schema::Schema;
use serde::Serialize;

use crate::context::{Context, Selected};
use crate::embedded::runtime_folder;
use crate::fold::{Language, fold};
use crate::output::{Build, Layout, Output};
use crate::printing::joined;
use crate::{File, Result, meta_view, python};

pub(crate) const OUTPUT: Output = Output::of_files(files);

pub(crate) const REFERENCES: &str = "opgen_references.py";

#[derive(Serialize)]
struct TestsView<'a> {
    /// What to import so that the ops exist.
    module: &'a str,
    has_graphs: bool,
    tests: Vec<Test>,
}

#[derive(Serialize)]
struct Test {
    name: String,
    /// The op in `torch.ops`.
    op: String,
    samples: Vec<String>,
    checks: String,
    /// The arguments that have gradients.
    differentiable: String,
    /// The written arguments for which backward has to raise an error.
    refused: String,
    /// The entry has `output_differentiability`.
    names_constants: bool,
    has_socs: bool,
    /// torchair can export it.
    has_graph: bool,
    /// Its Meta is generated, and has to work on sizes that come from data.
    takes_unknown_sizes: bool,
}

#[derive(Serialize)]
struct ReferencesView<'a> {
    references: Vec<Reference<'a>>,
    /// A statement for each op that has an operator.
    operators: Vec<String>,
    /// By aclnn name, for every operator of the specs, whether it is built or not.
    libraries: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub(crate) struct Reference<'a> {
    op: &'a str,
    name: String,
    pub parameters: String,
    pub body: String,
}

/// There are no files if no op has a sample.
fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, layout, .. } = build;
    let (folder, module, namespace) = (layout.tests(), layout.module(), layout.namespace());
    let sampled = ops
        .iter()
        .filter(|selected| selected.op.section == Section::Custom && !selected.op.samples.is_empty());
    let mut tests: Vec<Test> = sampled.map(|selected| test(context, selected, namespace)).collect();
    // In a fork, `a.b` and `a_b` can both be ops, and pytest would see only the later test.
    let mut names = HashSet::new();
    for test in &mut tests {
        while !names.insert(test.name.clone()) {
            test.name.push('_');
        }
    }
    if tests.is_empty() {
        return Ok(Vec::new());
    }
    let view = TestsView { module, has_graphs: tests.iter().any(|test| test.has_graph), tests };
    let text = context.templates.render("testing/test_ops.py.j2", &view)?;
    let mut files = vec![
        File::new(format!("{folder}/test_generated_ops.py"), &fold(&text, Language::Python)),
        File::new(format!("{folder}/{REFERENCES}"), &references(context, ops)?),
    ];
    // A fork's own test suite collects these tests, and runs without opgen. A package's tests get the helpers from
    // opgen.
    if let Layout::Fork = layout {
        let helpers = runtime_folder("project/tests").into_iter();
        files.extend(helpers.map(|(name, text)| File::new(format!("{folder}/{name}"), text)));
    }
    Ok(files)
}

pub(crate) fn references(context: &Context<'_>, ops: &[&Selected<'_>]) -> Result<String> {
    let references = ops.iter().filter_map(|selected| reference(selected.op)).collect();
    let operators = ops.iter().filter_map(|selected| prototype(selected)).collect();
    let all = context.select();
    let declared = all.iter().flat_map(|selected| selected.variant.operators());
    let libraries = declared.map(|it| (it.aclnn_name(), it.host_library())).collect();
    let view = ReferencesView { references, operators, libraries };
    context.templates.render("testing/references.py.j2", &view)
}

/// Adds an op's operator to the table that `references.py.j2` describes.
fn prototype(selected: &Selected<'_>) -> Option<String> {
    let (operator, schema) = (selected.converted_operator()?, &selected.op.schema);
    let position = |name: &str| schema.arguments.iter().take_while(|it| it.name != name).count();
    let inputs = joined(&operator.inputs, |Operand { name, count, variable, list, .. }| {
        let list = list.map_or("None".to_owned(), |list| python::string(list.name));
        format!("(\"{name}\", \"{}\", {}, {list})", count.name(), position(variable))
    });
    let attrs = joined(&operator.attributes, |Attribute { name, kind, variable, .. }| {
        format!("(\"{name}\", \"{}\", {})", kind.name, position(variable))
    });
    let outputs = joined(&operator.outputs, |it| format!("(\"{}\", \"{}\")", it.name, it.count.name()));
    let results = joined(operator.returned(&selected.variant.recipe), |it| python::string(&it.name));
    let statement = format!(
        "OPERATORS[\"{}\"] = dict(type=\"{}\", inputs=[{inputs}], attrs=[{attrs}], outputs=[{outputs}], results=[{results}])",
        schema.name, operator.op_type
    );
    Some(fold(&statement, Language::Python))
}

pub(crate) fn reference(op: &Op) -> Option<Reference<'_>> {
    let opgen_model::Reference { text, is_expression } = op.reference.as_ref()?;
    let body = match (is_expression, text.contains('\n')) {
        (false, _) => text.to_string(),
        (true, true) => format!("return (\n    {}\n)", text.replace('\n', "\n    ")),
        (true, false) => format!("return {text}"),
    };
    let parameters = joined(&op.schema.arguments, |argument| parameter(&argument.name, text, &op.schema));
    Some(Reference { op: &op.schema.name, name: op.schema.flat_name(), parameters, body })
}

/// The name by which a reference knows an argument. It is the argument's own, unless Python reserves
/// that, or the text needs the module or the function of that name; then it ends in `_`.
fn parameter(name: &str, text: &str, schema: &Schema) -> String {
    let renamed = python::parameter(name, schema);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let reads = |word: &str, followed_by: &dyn Fn(&str) -> bool| {
        text.match_indices(word).any(|(start, _)| {
            let after = &text[start + word.len()..];
            !text[..start].ends_with(|c| is_word(c) || c == '.')
                && !after.starts_with(is_word)
                && followed_by(after)
        })
    };
    let suffixed = format!("{name}_");
    let is_free = schema.declared().all(|(other, _)| python::parameter(other, schema) != suffixed);
    let needs_other =
        reads(name, &|after| after.starts_with('(') || (name == "torch" && after.starts_with('.')));
    let is_hiding = python::variable(name) != name || ["F", "math"].contains(&name);
    match renamed == name && is_free && (needs_other || (is_hiding && reads(&suffixed, &|_| true))) {
        true => suffixed,
        false => renamed,
    }
}

fn test(context: &Context<'_>, selected: &Selected<'_>, namespace: &str) -> Test {
    let (op, schema) = (selected.op, &selected.op.schema);
    let formulas = selected.derivative.into_iter().flat_map(|derivative| &derivative.formulas);
    let differentiable: Vec<&String> = formulas
        .filter(|formula| formula.gradient.is_some())
        .flat_map(|formula| &formula.arguments)
        .collect();
    let outcomes = selected.derivative.into_iter().flat_map(|derivative| derivative.outcomes(schema));
    let refused = outcomes.filter_map(|outcome| match (outcome.origin, outcome.flow) {
        (Origin::Written(argument), Flow::Refused | Flow::Constant) => Some(&argument.name),
        _ => None,
    });
    let has_meta = matches!(context.no_meta(selected), None | Some(NoMeta::HandWritten));
    let is_written_by_hand = matches!(context.no_meta(selected), Some(NoMeta::HandWritten));
    // torch cannot functionalize a custom op that returns one of its arguments.
    let returns_argument = selected.variant.recipe.returns.iter().any(|name| schema.argument(name).is_some())
        || schema.returns.iter().any(|result| result.alias.is_some());
    let checks = [
        ("written", op.reference.is_none()),
        ("values", op.reference.is_some()),
        ("strided_values", op.reference.is_some()),
        ("gradients", op.reference.is_some() && !differentiable.is_empty()),
        ("meta", has_meta),
        // Where one recipe gives both the adapter and Meta, more calls could show nothing new.
        (
            "explored_meta",
            has_meta
                && (selected.variant.meta.is_some() || !selected.variant.has_adapter() || is_written_by_hand),
        ),
        ("opcheck", has_meta && !returns_argument),
        ("dynamic_compile", has_meta && !returns_argument),
        ("graph_replay", true),
    ];
    let is_convertible = selected.converted_operator().is_some_and(|operator| {
        !operator.obstacles(schema, &selected.variant.recipe).iter().any(|it| it.stops_every_call)
    });
    Test {
        has_graph: has_meta && is_convertible,
        name: schema.flat_name(),
        op: python::string(&format!("{namespace}::{}", schema.name)),
        samples: op.samples.iter().map(sample_in_python).collect(),
        checks: joined(checks.into_iter().filter(|(_, applies)| *applies), |(name, _)| {
            format!("checks.{name}")
        }),
        takes_unknown_sizes: context.no_meta(selected).is_none()
            && meta_view::takes_unknown_sizes(selected.variant.meta_recipe()),
        has_socs: !op.socs.is_empty(),
        names_constants: selected.derivative.is_some_and(|derivative| derivative.differentiable.is_some()),
        refused: joined(refused, |name| python::string(name)),
        differentiable: joined(differentiable, |name| python::string(name)),
    }
}

/// A dictionary of the arguments, written with the names `torch`, `Random` and `newer_dtype`.
pub fn sample_in_python(Sample(values): &Sample) -> String {
    format!("{{{}}}", joined(values, |(name, given)| format!("{}: {}", python::string(name), value(given))))
}

/// Prints a dtype so that an older torch, which lacks it, can still load the other tests.
fn spelt(dtype: Dtype) -> String {
    match Dtype::NEWER.contains(&dtype) {
        true => format!("newer_dtype({})", python::string(dtype.torch)),
        false => format!("torch.{}", dtype.torch),
    }
}

fn value(of: &SampleValue) -> String {
    match of {
        SampleValue::None => "None".to_owned(),
        SampleValue::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        SampleValue::Int(number) => number.to_string(),
        SampleValue::Float(number) if number.is_finite() => format!("{number:?}"),
        SampleValue::Float(number) => format!("float(\"{number}\")"),
        SampleValue::Str(text) => python::string(text),
        SampleValue::Dtype(dtype) => spelt(*dtype),
        SampleValue::List(items) => format!("[{}]", joined(items, value)),
        SampleValue::Tensor { dtype, shape, contents, placement } => {
            let contents = match contents {
                Contents::Random => String::new(),
                Contents::Between(low, high) => format!(", ({low}, {high})"),
                Contents::Listed(elements) => format!(", elements=[{}]", joined(elements, value)),
            };
            let strides = placement
                .strides
                .as_ref()
                .map(|strides| format!(", strides={strides:?}"))
                .unwrap_or_default();
            let flags = [
                (placement.on_cpu, ", on_cpu=True"),
                (placement.is_nz, ", nz=True"),
                (placement.requires_grad, ", requires_grad=True"),
            ];
            let flags: String = flags.into_iter().filter_map(|(holds, flag)| holds.then_some(flag)).collect();
            format!("Random({}, {shape:?}{contents}{strides}{flags})", spelt(*dtype))
        }
    }
}
