//! Python Meta functions, for the custom ops whose recipes opgen understands.

use opgen_model::shape::{Dtype, Expression, Outside};
use opgen_model::{Absent, Body, Output, Role, Section, Step};
use serde::Serialize;

use super::{Generator, Selected};
use crate::fold::{Language, fold};
use crate::printing::joined;
use crate::python::{self, Parameters};
use crate::{File, Result};

pub(super) const PATH: &str = "op_plugin/python/meta/_generated_meta_registrations.py";

/// Why an op gets no Meta function from opgen.
pub(super) enum NoMeta<'a> {
    /// torch has its own.
    Official,
    HandWritten,
    Undescribed,
    Outside(&'a Outside),
}

#[derive(Serialize)]
struct FileView {
    dtypes: Vec<(u8, &'static str)>,
    rules: Vec<String>,
    functions: Vec<String>,
}

#[derive(Serialize)]
struct View<'a> {
    op: &'a str,
    name: String,
    parameters: String,
    returns: String,
    statements: Vec<String>,
    outputs: Vec<OutputView>,
    result: Option<String>,
}

#[derive(Serialize)]
struct OutputView {
    name: String,
    is_new: bool,
    size: String,
    dtype: String,
    when: Option<String>,
    empty_if_absent: bool,
}

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let view = FileView {
        dtypes: Dtype::ALL.iter().map(|dtype| (dtype.code, dtype.torch)).collect(),
        rules: generator.spec.rules.iter().map(|rule| fold(&python::rule(rule), Language::Python)).collect(),
        functions: ops
            .iter()
            .filter(|each| obstacle(generator, each).is_none())
            .map(|each| render(generator, each))
            .collect::<Result<_>>()?,
    };
    Ok(vec![File::new(PATH, &generator.templates.render("op-plugin/meta.py.j2", &view)?)])
}

pub(super) fn obstacle<'a>(
    generator: &Generator<'_>,
    Selected { op, variant, .. }: &Selected<'a>,
) -> Option<NoMeta<'a>> {
    match variant.body {
        _ if op.section != Section::Custom => Some(NoMeta::Official),
        _ if generator.fork.metas.contains(&op.schema.name) => Some(NoMeta::HandWritten),
        Body::HandWritten => Some(NoMeta::Undescribed),
        _ => variant.recipe.obstacle().map(NoMeta::Outside),
    }
}

/// For an op that has no [`obstacle`], so that every expression has a meaning.
pub(super) fn render(
    generator: &Generator<'_>,
    Selected { op, variant, .. }: &Selected<'_>,
) -> Result<String> {
    let (schema, recipe) = (&op.schema, &variant.recipe);
    let Parameters { list: parameters, fetches: mut statements } = Parameters::new(schema);
    statements.extend(recipe.shape_steps().into_iter().map(|step| match step {
        Step::Let { name, value } => format!("{} = {}", python::variable(name), print(value)),
        Step::Check { condition, message } => format!(
            "_check({}, {})",
            print(condition),
            python::string(&format!("{}: {message}", schema.name))
        ),
    }));
    let outputs: Vec<OutputView> = recipe.visible_outputs().filter_map(output).collect();
    let annotation = |name: &String| {
        let may_be_absent = outputs.iter().any(|output| {
            output.name == python::variable(name) && output.when.is_some() && !output.empty_if_absent
        });
        if may_be_absent { "torch.Tensor | None" } else { "torch.Tensor" }
    };
    let returns = match &recipe.returns[..] {
        [] => "None".to_owned(),
        [only] => annotation(only).to_owned(),
        several => format!("tuple[{}]", joined(several, annotation)),
    };
    let view = View {
        op: &schema.name,
        name: format!("{}_meta", schema.name.replace('.', "_")),
        parameters,
        returns: python::quoted_annotation(returns),
        statements,
        result: (!recipe.returns.is_empty()).then(|| joined(&recipe.returns, |name| python::variable(name))),
        outputs,
    };
    Ok(fold(&generator.templates.render("op-plugin/meta_function.py.j2", &view)?, Language::Python))
}

fn print(expression: &Expression) -> String {
    expression.meaning().map(python::expression).unwrap_or_default()
}

fn output(output: &Output) -> Option<OutputView> {
    let (size, dtype, when) = match &output.role {
        Role::New(new) => (&new.size, &new.dtype, new.when.as_ref()),
        Role::Resized { size, dtype } => (&**size, &**dtype, None),
        Role::Written => return None,
    };
    let view = OutputView {
        name: python::variable(&output.name),
        is_new: matches!(output.role, Role::New(_)),
        size: print(size),
        dtype: print(dtype),
        when: when.and_then(|(condition, _)| condition.meaning().ok()).map(python::operand),
        empty_if_absent: when.is_some_and(|(_, absent)| *absent == Absent::Empty),
    };
    let stays_as_it_is =
        view.size == format!("{}.shape", view.name) && view.dtype == format!("{}.dtype", view.name);
    (!stays_as_it_is).then_some(view)
}
