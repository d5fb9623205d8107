//! Python Meta functions, for the custom ops whose recipes opgen understands.

use opgen_model::Step;
use opgen_model::shape::Dtype;
use serde::Serialize;

use super::{Generator, Selected};
use crate::fold::{Language, fold};
use crate::meta_view::{MetaOutput, meta_outputs, understood};
use crate::printing::joined;
use crate::python::{self, Parameters};
use crate::{File, Result};

pub(super) const PATH: &str = "op_plugin/python/meta/_generated_meta_registrations.py";

#[derive(Serialize)]
struct FileView<'a> {
    namespace: &'a str,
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
    outputs: Vec<MetaOutput>,
    result: Option<String>,
}

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    Ok(vec![File::new(PATH, &module(generator, &ops.iter().collect::<Vec<_>>(), "npu")?)])
}

pub(crate) fn module(generator: &Generator<'_>, ops: &[&Selected<'_>], namespace: &str) -> Result<String> {
    let view = FileView {
        namespace,
        dtypes: Dtype::ALL.iter().map(|dtype| (dtype.code, dtype.torch)).collect(),
        rules: generator.spec.rules.iter().map(|rule| fold(&python::rule(rule), Language::Python)).collect(),
        functions: ops
            .iter()
            .filter(|each| generator.no_meta(each).is_none())
            .map(|each| render(generator, each))
            .collect::<Result<_>>()?,
    };
    generator.templates.render("op-plugin/meta.py.j2", &view)
}

/// For an op that gets a Meta function, so that every expression has a meaning.
pub(super) fn render(
    generator: &Generator<'_>,
    Selected { op, variant, .. }: &Selected<'_>,
) -> Result<String> {
    let (schema, recipe) = (&op.schema, &variant.recipe);
    let Parameters { list: parameters, fetches: mut statements } = Parameters::new(schema);
    statements.extend(recipe.shape_steps().into_iter().map(|step| match step {
        Step::Let { name, value } => {
            format!("{} = {}", python::variable(name), understood(value, python::expression))
        }
        Step::Check { condition, message } => format!(
            "_check({}, {})",
            understood(condition, python::expression),
            python::string(&format!("{}: {message}", schema.name))
        ),
    }));
    let outputs = meta_outputs(recipe, python::variable, python::expression);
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
