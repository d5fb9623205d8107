//! `impl_name` has an op call a function of another name, which has to be there and to fit.

use std::collections::HashMap;

use opgen_syntax::schema::{Kind, Schema};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

use super::collisions::erased;
use crate::lower::Index;
use crate::{Body, Op, Target, VersionSet};

pub(crate) fn check(ops: &[Op], target: Target, index: &Index, report: &mut Diagnostics) {
    let defined = || ops.iter().filter(|op| op.section.defines_ops());
    if defined().all(|op| op.impl_name.is_none()) {
        return;
    }
    let mut declared: HashMap<String, Vec<(&Op, VersionSet)>> = HashMap::new();
    for op in defined() {
        functions(op, target)
            .for_each(|(name, versions)| declared.entry(name).or_default().push((op, versions)));
    }
    for (op, name) in defined().filter_map(|op| Some((op, op.impl_name.as_ref()?))) {
        let others = declared.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let is_own = functions(op, target).any(|(own, _)| own == **name);
        if has_adapter(op) && (target == Target::Extension || !is_own) {
            let message = match target {
                Target::Extension => "`impl_name` has no effect beside a generated adapter".to_owned(),
                Target::OpPlugin => {
                    format!("the generated adapter is never called, since the op calls `{name}`")
                }
            };
            report.push(Diagnostic::new(Code::NoEffect, name.span(), message).help("remove `impl_name`"));
        }
        let fault = match target {
            Target::OpPlugin => undeclared(op, name, others, index),
            Target::Extension => conflict(op, name, others).filter(|_| !has_adapter(op)),
        };
        fault.into_iter().for_each(|fault| report.push(fault));
    }
}

fn has_adapter(op: &Op) -> bool {
    op.variants.iter().any(|variant| !matches!(variant.body, Body::HandWritten | Body::Described))
}

/// The functions that opgen declares for an op, each with its versions.
fn functions(op: &Op, target: Target) -> impl Iterator<Item = (String, VersionSet)> {
    let functions = match target {
        Target::Extension => {
            let renamed = op.impl_name.as_deref().filter(|_| !has_adapter(op));
            vec![(renamed.map_or_else(|| op.schema.name.replace('.', "_"), str::to_owned), op.versions)]
        }
        Target::OpPlugin => {
            let name =
                [op.schema.base_name(), if op.schema.kind() == Kind::Out { "_out" } else { "" }].concat();
            vec![(format!("{name}_symint"), op.versions & op.symint), (name, op.versions - op.symint)]
        }
    };
    functions.into_iter().filter(|(_, versions)| !versions.is_empty())
}

/// A fork's headers declare each op's own function and nothing else, so a wrapper can call only those.
fn undeclared(op: &Op, name: &Text, others: &[(&Op, VersionSet)], index: &Index) -> Option<Diagnostic> {
    let fitting = others.iter().filter(|(other, _)| can_call(&op.schema, &other.schema));
    let missing = op.versions - fitting.map(|&(_, versions)| versions).collect();
    if missing.is_empty() || index.is_broken(name) {
        return None;
    }
    let versions = index.timeline.describe(missing);
    let message = format!("no op's C++ function is called `{name}` and takes these arguments in {versions}");
    let undeclared = Diagnostic::new(Code::InvalidValue, name.span(), message)
        .help("in a fork, `impl_name` lets an op share the function of another op");
    Some(
        others
            .iter()
            .fold(undeclared, |fault, (other, _)| fault.label(other.schema.name_at.0, "this has the name")),
    )
}

/// C++ converts among numbers and to optionals, so only what it surely cannot do counts.
fn can_call(caller: &Schema, callee: &Schema) -> bool {
    let (given, taken) = (&caller.arguments, &callee.arguments);
    let has_defaults = |rest: &[_]| {
        rest.iter().all(|argument: &opgen_syntax::schema::Argument| {
            argument.default.is_some() && callee.kind() != Kind::Out
        })
    };
    taken.get(given.len()..).is_some_and(has_defaults)
        && given.iter().zip(taken).all(|(given, taken)| {
            given.ty.holds_tensors() == taken.ty.holds_tensors()
                && (taken.ty.is_optional() || !given.ty.is_optional())
        })
        && caller.returns.len() == callee.returns.len()
}

/// A package declares the function for each op that names it, and C++ cannot overload on results.
fn conflict(op: &Op, name: &Text, others: &[(&Op, VersionSet)]) -> Option<Diagnostic> {
    let parameters = |op: &Op| {
        op.schema
            .arguments
            .iter()
            .map(|argument| (erased(&argument.ty, false), argument.is_written()))
            .collect::<Vec<_>>()
    };
    let results = |op: &Op| {
        op.schema.returns.iter().map(|result| (result.ty.clone(), result.is_written())).collect::<Vec<_>>()
    };
    let (other, _) = others.iter().find(|(other, versions)| {
        versions.meets(op.versions) && parameters(other) == parameters(op) && results(other) != results(op)
    })?;
    let message = format!(
        "`{}` and `{}` are both `{name}` in C++, but return different things",
        op.schema.name, other.schema.name
    );
    Some(
        Diagnostic::new(Code::DuplicateEntry, name.span(), message)
            .label(other.schema.name_at.0, "the other op"),
    )
}
