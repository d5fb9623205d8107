//! The steps and the outputs of a Meta function, which are the same in Python and in C++.

use std::collections::HashSet;

use opgen_model::shape::{Builtin, Expression, Reading, Term, TermKind};
use opgen_model::{Absent, Op, Output, Recipe, Role, Step, Strides, Variant};
use serde::Serialize;

use crate::condition::{self, Condition};

pub(crate) enum MetaStep<'r> {
    Let(&'r str, &'r Term),
    /// A local that holds a symbolic truth.
    LetTruth(&'r str, Condition<'r>),
    Check {
        condition: Condition<'r>,
        message: &'r str,
        readings: &'r [Reading],
    },
}

#[derive(Serialize)]
pub(crate) struct MetaOutput {
    name: String,
    /// Otherwise it is an out argument, to be checked and resized.
    pub is_new: bool,
    size: String,
    dtype: String,
    when: Option<String>,
    empty_if_absent: bool,
}

/// For an op that gets a Meta function, whose every expression has a meaning.
fn understood(expression: &Expression, print: &dyn Fn(&Term) -> String) -> String {
    expression.meaning().map(print).unwrap_or_default()
}

pub(crate) fn meta_steps(recipe: &Recipe) -> Vec<MetaStep<'_>> {
    let (mut steps, mut truths) = (Vec::new(), HashSet::new());
    for step in recipe.shape_steps() {
        let Ok(term) = step.expression().meaning() else { continue };
        let is_truth = |name: &str| truths.contains(name);
        match step {
            Step::Let { name, .. } if condition::is_symbolic(term, &is_truth) => {
                steps.push(MetaStep::LetTruth(name, Condition::of(term, &is_truth)));
                truths.insert(name.as_str());
            }
            Step::Let { name, .. } => steps.push(MetaStep::Let(name, term)),
            Step::Check { message, readings, .. } => {
                let parts = Condition::of(term, &is_truth).parts().into_iter();
                steps.extend(parts.map(|condition| MetaStep::Check { condition, message, readings }));
            }
        }
    }
    steps
}

/// Whether Meta is sure to need no size's value, so that it works on sizes that come from data. It needs one to choose
/// by it, and may need one for a stride, or in a call of ATen.
pub(crate) fn takes_unknown_sizes(recipe: &Recipe) -> bool {
    let (mut terms, mut truths) = (Vec::new(), HashSet::new());
    for step in meta_steps(recipe) {
        match step {
            MetaStep::Let(_, term) => terms.push(term),
            MetaStep::LetTruth(name, condition) => {
                truths.insert(name);
                terms.extend(condition.operands());
            }
            MetaStep::Check { condition, .. } => terms.extend(condition.operands()),
        }
    }
    // A truth that stands alone in a check is asserted, and not asked.
    terms.retain(|term| !matches!(term.kind, TermKind::Variable(_)));
    terms.extend(recipe.output_expressions().filter_map(|expression| expression.meaning().ok()));
    let (mut asks, mut rules) = (false, HashSet::new());
    while let Some(term) = terms.pop() {
        term.walk(&mut |part| {
            asks |= condition::is_symbolic(part, &|name| truths.contains(name));
            match &part.kind {
                TermKind::Rule(rule, _) if rules.insert(&rule.name) => terms.push(&rule.body),
                TermKind::Apply(
                    Builtin::Stride | Builtin::IsContiguous | Builtin::Method(_) | Builtin::Function(_),
                    _,
                ) => asks = true,
                _ => {}
            }
        });
    }
    !asks
}

/// The outputs that one expression defines, each as its name and that expression; and then the plain ones.
/// `settled` prints a new tensor like a given one, which has these strides.
pub(crate) fn meta_outputs(
    op: &Op,
    variant: &Variant,
    variable: fn(&str) -> String,
    print: &dyn Fn(&Term) -> String,
    settled: &dyn Fn(String, Strides) -> String,
) -> (Vec<(String, String)>, Vec<MetaOutput>) {
    let (recipe, strides) = (variant.meta_recipe(), variant.strides(op));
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
    let define = |output: &&Output| {
        let (value, place) =
            (print(&output.term()?), recipe.returns.iter().position(|name| *name == *output.name));
        let value = match place.and_then(|place| strides[place]) {
            Some(strides) if output.needs_settling(strides) => settled(value, strides),
            _ => value,
        };
        Some((variable(&output.name), value))
    };
    (sources.iter().chain(&rich).filter_map(define).collect(), plain.into_iter().filter_map(view).collect())
}
