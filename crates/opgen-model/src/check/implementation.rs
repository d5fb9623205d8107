//! Checks that each call that opgen writes finds exactly one function. With `impl_name`, an op calls a function of
//! another name, which has to exist and to fit.

use foldhash::HashMap;
use opgen_syntax::schema::{Kind, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

use super::collisions::erased;
use crate::lower::Lowered;
use crate::{Op, TargetKind, Variant, VersionSet};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let target = lowered.target;
    let defined = || lowered.definitions().map(|(_, op)| op);
    let mut declared: HashMap<String, Vec<(&Op, VersionSet)>> = HashMap::default();
    for op in defined() {
        functions(op, target)
            .for_each(|(name, versions)| declared.entry(name).or_default().push((op, versions)));
    }
    for (name, overloads) in declared.iter().filter(|(_, overloads)| overloads.len() > 1) {
        check_calls_differ(name, overloads, report);
    }
    for (op, name) in defined().filter_map(|op| Some((op, op.impl_name.as_ref()?))) {
        let others = declared.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let is_own = functions(op, target).any(|(own, _)| own == **name);
        if has_adapter(op) && (target == TargetKind::Extension || !is_own) {
            let message = match target {
                TargetKind::Extension => "`impl_name` has no effect beside a generated adapter".to_owned(),
                TargetKind::OpPlugin => {
                    format!("the generated adapter is never called, since the op calls `{name}`")
                }
            };
            report.push(Diagnostic::new(Code::NoEffect, name.span(), message).help("remove `impl_name`"));
        }
        report.extend(match target {
            TargetKind::OpPlugin => undeclared(op, name, others, lowered),
            TargetKind::Extension => conflict(op, name, others).filter(|_| !has_adapter(op)),
        });
    }
}

fn has_adapter(op: &Op) -> bool {
    op.variants.iter().any(Variant::has_adapter)
}

/// The functions that opgen declares for an op, each with its versions.
fn functions(op: &Op, target: TargetKind) -> impl Iterator<Item = (String, VersionSet)> {
    let is_renamed = target == TargetKind::Extension && !has_adapter(op);
    op.functions(target)
        .map(move |(own, versions)| (if is_renamed { op.callee(&own).to_owned() } else { own }, versions))
}

/// A fork's headers declare each op's own function and nothing else, so a wrapper can call only those.
fn undeclared(
    op: &Op,
    name: &Text,
    others: &[(&Op, VersionSet)],
    lowered: &Lowered<'_>,
) -> Option<Diagnostic> {
    let fitting = others.iter().filter(|(other, _)| can_call(&op.schema, &other.schema));
    let missing = op.versions - fitting.map(|&(_, versions)| versions).collect();
    if missing.is_empty() || lowered.index.is_broken(name) {
        return None;
    }
    let versions = lowered.index.timeline.describe(missing);
    let message = format!("no op's C++ function is called `{name}` and takes these arguments in {versions}");
    let undeclared = Diagnostic::new(Code::InvalidValue, name.span(), message)
        .help("in a fork, `impl_name` lets an op share the function of another op");
    Some(
        others
            .iter()
            .fold(undeclared, |fault, (other, _)| fault.label(other.schema.name_at.0, "this has the name")),
    )
}

/// C++ converts among numbers and to optionals, so this is false only for a call that surely cannot compile.
fn can_call(caller: &Schema, callee: &Schema) -> bool {
    let (given, taken) = (&caller.arguments, &callee.arguments);
    let required = if callee.kind() == Kind::Out { taken.len() } else { callee.required_count() };
    (required..=taken.len()).contains(&given.len())
        && given.iter().zip(taken).all(|(given, taken)| {
            given.ty.holds_tensors() == taken.ty.holds_tensors()
                && (taken.ty.is_optional() || !given.ty.is_optional())
        })
        && caller.returns.len() == callee.returns.len()
}

/// A call of `f(x)` cannot be told from one of `f(x, n = 1)`.
fn check_calls_differ(name: &str, overloads: &[(&Op, VersionSet)], report: &mut Diagnostics) {
    let mut shortened: HashMap<_, Vec<(&Op, VersionSet)>> = HashMap::default();
    for &(op, versions) in overloads.iter().filter(|(op, _)| op.schema.kind() != Kind::Out) {
        let all = parameters(op);
        (op.schema.required_count()..all.len())
            .for_each(|count| shortened.entry(all[..count].to_vec()).or_default().push((op, versions)));
    }
    for (op, versions) in overloads {
        let mut longer = shortened.get(&parameters(op)).into_iter().flatten();
        if let Some((longer, _)) = longer.find(|(_, its)| its.meets(*versions)) {
            let message = format!(
                "in C++, a call of `{}` is also one of `{}` with its defaults",
                op.schema.name, longer.schema.name
            );
            let ambiguous = Diagnostic::new(Code::DuplicateEntry, op.schema.name_at.0, message);
            report.push(
                ambiguous
                    .label(longer.schema.name_at.0, format!("this is `{name}` too"))
                    .help("drop a default, or rename a custom op"),
            );
        }
    }
}

/// What C++ sees of an op's arguments.
fn parameters(op: &Op) -> Vec<(Type, bool)> {
    op.schema.arguments.iter().map(|argument| (erased(&argument.ty, false), argument.is_written())).collect()
}

/// A package declares the function for each op that names it, and C++ cannot overload on results.
fn conflict(op: &Op, name: &Text, others: &[(&Op, VersionSet)]) -> Option<Diagnostic> {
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
