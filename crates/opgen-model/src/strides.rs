//! The strides of an op's results. ATen's own copies and joins lay a tensor out in one way on an NPU and in another
//! on Meta, and Meta does not read `exec`, so the adapter and Meta both follow what is decided here.

use crate::shape::{Builtin, Expression, Term, TermKind};
use crate::{Body, Op, Output, Recipe, Role, Section, Variant};

/// The strides of a result that shares its memory with no other tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strides {
    Contiguous,
    /// It has the strides that its `copy_of` or its `value` gives it.
    Own,
}

impl Variant {
    /// Decides for each result. It is `None` where opgen has no say: the schema declares an alias, the body is
    /// hand-written, or the Meta function is torch's.
    pub fn strides(&self, op: &Op) -> Vec<Option<Strides>> {
        let is_ours = op.section == Section::Custom && matches!(self.body, Body::Launch(_) | Body::Kernel(_));
        let of_result = |place: usize| {
            let (ours, metas) = (self.recipe.result(place)?, self.meta_recipe().result(place)?);
            let is_own = match (&ours.role, &metas.role) {
                (Role::Copy(ours), Role::Copy(metas)) => are_alike(&ours.from, &metas.from),
                (Role::Value(value), Role::Value(other)) => {
                    are_alike(&value.from, &other.from)
                        && (value.when.is_none() && ours.each.is_none())
                        && value.from.meaning().is_ok_and(|term| is_permuted(term, &self.recipe))
                }
                _ => false,
            };
            Some(if is_own && !ours.is_on_cpu { Strides::Own } else { Strides::Contiguous })
        };
        let results = op.schema.returns.iter().enumerate();
        results
            .map(|(place, result)| of_result(place).filter(|_| is_ours && result.alias.is_none()))
            .collect()
    }
}

impl Output {
    /// Whether, as it is first made, it may have other strides than these or share its memory.
    pub fn needs_settling(&self, strides: Strides) -> bool {
        matches!((&self.role, strides), (Role::Value(_), _) | (Role::Copy(_), Strides::Contiguous))
    }
}

impl Recipe {
    /// The output that the op makes for one of its results.
    pub fn result(&self, place: usize) -> Option<&Output> {
        self.output(self.returns.get(place)?).filter(|output| output.role.is_new())
    }
}

fn are_alike(one: &Expression, other: &Expression) -> bool {
    let [one, other] = [one, other].map(|expression| expression.cpp().map(|cpp| cpp.text.as_str()));
    one == other
}

/// Whether it is all of a contiguous output, with its dimensions in another order. Views are alike on every device.
fn is_permuted(term: &Term, recipe: &Recipe) -> bool {
    match method(term) {
        Some(("permute" | "transpose" | "t", tensor)) => {
            is_contiguous(tensor, recipe) || is_permuted(tensor, recipe)
        }
        Some(("view" | "unsqueeze" | "squeeze", tensor)) => is_permuted(tensor, recipe),
        _ => false,
    }
}

fn is_contiguous(term: &Term, recipe: &Recipe) -> bool {
    match (&term.kind, method(term)) {
        (TermKind::Variable(name), _) => {
            recipe.output(name).is_some_and(|output| matches!(output.role, Role::New(_)))
        }
        (_, Some(("to" | "view" | "reshape" | "flatten" | "unsqueeze" | "squeeze", tensor))) => {
            is_contiguous(tensor, recipe)
        }
        _ => false,
    }
}

/// A method's name, and the tensor that it is called on.
fn method(term: &Term) -> Option<(&str, &Term)> {
    let TermKind::Apply(Builtin::Method(name), arguments) = &term.kind else { return None };
    Some((name, arguments.first()?))
}
