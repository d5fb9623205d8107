//! The steps and the outputs of a Meta function, which are the same in Python and in C++.

use std::collections::HashSet;

use opgen_model::shape::{Builtin, Expression, Reading, Term, TermKind};
use opgen_model::{ErrorCode, Op, Output, Recipe, Role, Step, Strides, Variant};
use serde::Serialize;

use crate::condition::{self, Condition};
use crate::cpp;
use crate::printing::joined;

pub(crate) enum MetaStep<'r> {
    Let(&'r str, &'r Term),
    /// A local that holds a symbolic truth.
    LetTruth(&'r str, Condition<'r>),
    Check {
        condition: Condition<'r>,
        message: &'r str,
        code: ErrorCode,
        readings: &'r [Reading],
    },
}

#[derive(Serialize)]
pub(crate) struct MetaOutput {
    name: String,
    /// An output that is not new is an out argument, which is checked and resized.
    pub is_new: bool,
    /// The new tensor or list, or the size and the dtype of an out argument.
    value: String,
    /// The condition under which it exists, and what it is otherwise.
    when: Option<String>,
    absent: Option<String>,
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
            Step::Check { message, code, readings, .. } => {
                let parts = Condition::of(term, &is_truth).parts().into_iter();
                steps.extend(parts.map(|condition| MetaStep::Check {
                    condition,
                    message,
                    code: *code,
                    readings,
                }));
            }
        }
    }
    steps
}

/// Whether Meta is sure never to need the value of a size, so that it works on sizes that come from data. A choice that
/// depends on a size needs its value, and so may a stride or a call of ATen.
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
    // A symbolic truth that stands alone in a check is only asserted, so its value is not needed.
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

/// The outputs in the adapter's order, with neighbours that have the same condition in one group. `settled` prints a
/// new tensor like a given one, which has these strides.
pub(crate) fn meta_outputs(
    op: &Op,
    variant: &Variant,
    variable: fn(&str) -> String,
    print: &dyn Fn(&Term) -> String,
    settled: &dyn Fn(String, Strides) -> String,
) -> Vec<Vec<MetaOutput>> {
    let (recipe, strides) = (variant.meta_recipe(), variant.strides(op));
    let view = |output: &Output| {
        let (name, is_new) = (variable(&output.name), output.role.is_new());
        if let Role::Resized { size, dtype } = &output.role {
            let is_itself =
                |expression: &Expression| expression.cpp().is_some_and(|cpp| cpp.text == output.name);
            let value = joined([size.meaning().ok()?, dtype.meaning().ok()?], print);
            return (!is_itself(size) || !is_itself(dtype)).then_some(MetaOutput {
                name,
                is_new,
                value,
                when: None,
                absent: None,
            });
        }
        let (present, otherwise) = output.terms()?;
        let value = match recipe
            .returns
            .iter()
            .position(|name| *name == *output.name)
            .and_then(|place| strides[place])
        {
            Some(strides) if output.needs_settling(strides) => settled(print(&present), strides),
            _ => print(&present),
        };
        let (when, absent) = otherwise.map(|(when, absent)| (print(when), print(&absent))).unzip();
        Some(MetaOutput { name, is_new, value, when, absent })
    };
    let needed: HashSet<&str> =
        recipe.visible_outputs().chain(recipe.sources()).map(|output| output.name.as_str()).collect();
    let mut outputs: Vec<&Output> =
        recipe.outputs.iter().filter(|output| needed.contains(output.name.as_str())).collect();
    outputs.sort_by_key(|output| matches!(output.role, Role::Value(_)));
    let groups = outputs.chunk_by(|one, next| cpp::share_condition(one, next));
    groups
        .map(|group| group.iter().copied().filter_map(view).collect::<Vec<_>>())
        .filter(|group| !group.is_empty())
        .collect()
}

/// What to return for the variable `name`. If that is only made by the last of `outputs`, its value takes its place.
pub(crate) fn meta_result(name: String, outputs: &mut Vec<Vec<MetaOutput>>) -> String {
    let makes_it = |last: &mut Vec<MetaOutput>| matches!(&last[..], [only] if only.name == name && only.is_new && only.when.is_none());
    outputs.pop_if(makes_it).map_or(name, |mut last| last.remove(0).value)
}
