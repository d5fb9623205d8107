//! Reads `meta`, which describes an op's outputs for its Meta function.

use opgen_syntax::decode::Entries;
use opgen_syntax::{Diagnostics, Span, Text};

use super::outputs::{self, Described};
use super::steps;
use crate::shape::Scope;
use crate::spec::body::{Check, GenOpapi, Meta, OutputKeys};
use crate::{Op, Recipe};

/// `beside` is the op's `gen_opapi`, if it has one.
pub(super) fn read(
    op: &Op,
    (keys, span): (&Meta, Span),
    beside: Option<&GenOpapi>,
    checks: &[Check],
    mut scope: Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Recipe> {
    let params =
        replaced(beside.map_or(&[], |adapter| &adapter.new_params), &keys.new_params, |_, own| own.clone());
    let is_described = |adapter: &&GenOpapi| {
        keys.outputs
            .iter()
            .all(|(name, _)| adapter.outputs.iter().any(|(described, _)| **described == **name))
    };
    // If `meta` names other outputs than the adapter does, it describes all of the results anew.
    let shared = beside.filter(is_described).map_or(&[][..], |adapter| &adapter.outputs);
    let described = Entries(replaced(shared, &keys.outputs, merged));
    let steps = steps::read(&params, checks, &mut scope, report);
    let (outputs, returns) = outputs::read(&Described { op, keys: &described, span }, &scope, report)?;
    let recipe = Recipe { steps: steps?, outputs, returns };
    match recipe.obstacle() {
        Some(outside) => report.fail(outside.refusal()),
        None => Some(recipe),
    }
}

/// Merges each of `own` into the item of `shared` that has its name, or else adds it at the end.
fn replaced<T: Clone>(shared: &[(Text, T)], own: &[(Text, T)], merge: fn(&T, &T) -> T) -> Vec<(Text, T)> {
    let mut all = shared.to_vec();
    for (name, value) in own {
        match all[..shared.len()].iter_mut().find(|(known, _)| **known == **name) {
            Some(namesake) => *namesake = (name.clone(), merge(&namesake.1, value)),
            None => all.push((name.clone(), value.clone())),
        }
    }
    all
}

/// Takes each key of `own`, and those of `shared` that still suit it.
fn merged(shared: &OutputKeys, own: &OutputKeys) -> OutputKeys {
    let is_derived = |keys: &OutputKeys| keys.copy_of.is_some() || keys.value.is_some();
    let is_anew = is_derived(own) || (is_derived(shared) && (own.size.is_some() || own.dtype.is_some()));
    let kept = |key: &Option<_>| key.clone().filter(|_| !is_anew);
    let own = own.clone();
    OutputKeys {
        size: own.size.or(kept(&shared.size)),
        dtype: own.dtype.or(kept(&shared.dtype)),
        copy_of: own.copy_of.or(kept(&shared.copy_of)),
        value: own.value.or(kept(&shared.value)),
        device: own.device.or(shared.device.clone()),
        each: own.each.or(shared.each.clone()),
        when: own.when.or(shared.when.clone()),
        otherwise: own.otherwise.or(shared.otherwise.clone().filter(|_| !is_anew)),
        scratch: own.scratch || shared.scratch,
        ..own
    }
}
