//! The sound part of a model, for the tools that have more to say of a folder with errors.

use crate::{Body, Model, Op, VersionSet};

/// Moves the `faulty` ops to [`Model::broken`], with those that rely on something broken.
pub(super) fn of(mut model: Model, faulty: &[String]) -> Model {
    let Model { ops, derivatives, broken, .. } = &mut model;
    faulty.iter().for_each(|name| broken.add(name));
    ops.iter().filter(|op| !is_finished(op)).for_each(|op| broken.add(&op.schema.name));
    loop {
        let is_broken = |op: &Op| broken.has(&op.schema.name);
        let calls_broken = |op: &Op| {
            let mut bodies = op.variants.iter().map(|variant| &variant.body);
            bodies.any(|body| matches!(body, Body::Redirect(callee) if is_broken(&ops[*callee])))
        };
        let callers: Vec<&Op> = ops.iter().filter(|op| !is_broken(op) && calls_broken(op)).collect();
        if callers.is_empty() {
            break;
        }
        callers.into_iter().for_each(|op| broken.add(&op.schema.name));
    }

    let kept: Vec<usize> = (0..ops.len()).filter(|&index| !broken.has(&ops[index].schema.name)).collect();
    ops.retain(|op| !broken.has(&op.schema.name));
    for variant in ops.iter_mut().flat_map(|op| &mut op.variants) {
        if let Body::Redirect(callee) = &mut variant.body {
            *callee = kept.partition_point(|index| index < callee);
        }
    }
    derivatives.retain(|derivative| !broken.has(&derivative.schema.name));
    model
}

/// An op that calls a broken rule, or inherits from a broken op, has no error of its own and yet lacks variants.
fn is_finished(op: &Op) -> bool {
    let covered: VersionSet = op.variants.iter().map(|variant| variant.versions).collect();
    !op.section.defines_ops() || covered == op.versions
}
