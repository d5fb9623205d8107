//! The outputs of a Meta function, which are the same in Python and in C++.

use opgen_model::shape::{Expression, Term};
use opgen_model::{Absent, Output, Recipe, Role};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct MetaOutput {
    name: String,
    /// Otherwise it is an out argument, to be checked and resized.
    is_new: bool,
    size: String,
    dtype: String,
    when: Option<String>,
    empty_if_absent: bool,
}

/// For an op that gets a Meta function, whose every expression has a meaning.
pub(crate) fn understood(expression: &Expression, print: fn(&Term) -> String) -> String {
    expression.meaning().map(print).unwrap_or_default()
}

/// The outputs that one expression defines, each as its name and that expression; and then the plain ones.
pub(crate) fn meta_outputs(
    recipe: &Recipe,
    variable: fn(&str) -> String,
    print: fn(&Term) -> String,
) -> (Vec<(String, String)>, Vec<MetaOutput>) {
    let view = |output: &Output| {
        let (size, dtype, when) = output.role.shape()?;
        let is_itself = |expression: &Expression| matches!(expression, Expression::Understood(cpp, _) if cpp.text == output.name);
        (!is_itself(size) || !is_itself(dtype)).then(|| MetaOutput {
            name: variable(&output.name),
            is_new: matches!(output.role, Role::New(_)),
            size: understood(size, print),
            dtype: understood(dtype, print),
            when: when.map(|(condition, _)| understood(condition, print)),
            empty_if_absent: when.is_some_and(|(_, absent)| *absent == Absent::Empty),
        })
    };
    let sources: Vec<&Output> = recipe.sources().into_iter().filter(|source| source.role.is_new()).collect();
    let others =
        recipe.visible_outputs().filter(|output| !sources.iter().any(|source| source.name == output.name));
    let (plain, rich): (Vec<&Output>, Vec<&Output>) =
        others.partition(|output| output.each.is_none() && output.role.shape().is_some());
    let define = |output: &&Output| Some((variable(&output.name), print(&output.term()?)));
    (sources.iter().chain(&rich).filter_map(define).collect(), plain.into_iter().filter_map(view).collect())
}
