//! Finds two ops that map to one C++ function. They may share a hand-written one, but it can have only one body, one
//! result and one set of backends.

use foldhash::{HashMap, HashMapExt};
use opgen_syntax::schema::{BaseType, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::Lowered;
use crate::{Backend, Op, Section, TargetKind, VersionSet};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    match lowered.target {
        TargetKind::OpPlugin => check_fork(lowered, report),
        TargetKind::Extension => check_extension(lowered, report),
    }
}

fn check_fork(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let Lowered { ops, written, index, .. } = lowered;
    let mut by_function: HashMap<(String, Vec<Type>), Vec<usize>> = HashMap::with_capacity(ops.len());
    for (op_index, op) in lowered.definitions() {
        let name = op.function(TargetKind::OpPlugin, VersionSet::default());
        let types = op.schema.arguments.iter().map(|argument| erased(&argument.ty, false)).collect();
        let earlier = by_function.entry((name, types)).or_default();
        let clash = earlier.iter().find_map(|&other| {
            let first = &ops[other];
            let shared = shared_versions(first, op);
            let is_generated = [op_index, other].iter().any(|&either| written[either].entry.has_adapter());
            (!shared.is_empty()).then(|| Some((first, shared, loss(first, op, shared, is_generated)?)))?
        });
        if let Some((first, shared, loss)) = clash {
            let message = format!(
                "`{}` and `{}` are one C++ function in {}, {loss}",
                op.schema.name,
                first.schema.name,
                index.timeline.describe(shared)
            );
            report.push(
                Diagnostic::new(Code::DuplicateEntry, op.schema.name_at.0, message)
                    .label(first.schema.name_at.0, "the other op")
                    .help("C++ sees neither overload names nor argument names; rename one op, or change its argument types"),
            );
        } else if !earlier.iter().any(|&other| stands_for(&ops[other], op)) {
            earlier.push(op_index);
        }
    }
}

/// Whether every op that would clash with `second` also clashes with `first`, so that only `first` need be remembered.
fn stands_for(first: &Op, second: &Op) -> bool {
    (first.versions, first.symint) == (second.versions, second.symint)
        && shared_versions(first, second) == first.versions
}

/// An extension's C++ functions have their overloads in their names: `f.out` is `f_out`.
fn check_extension(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let mut by_name: HashMap<String, Vec<&Op>> = HashMap::default();
    for (_, op) in lowered.definitions().filter(|(_, op)| op.section == Section::Custom) {
        let name = op.function(TargetKind::Extension, op.versions);
        let earlier = by_name.entry(name.clone()).or_default();
        let clashes = |first: &&&Op| first.schema.name != op.schema.name && first.versions.meets(op.versions);
        if let Some(first) = earlier.iter().find(clashes) {
            let message =
                format!("`{}` and `{}` are both `{name}` in C++", op.schema.name, first.schema.name);
            report.push(
                Diagnostic::new(Code::DuplicateEntry, op.schema.name_at.0, message)
                    .label(first.schema.name_at.0, "the other op")
                    .help("rename one op, or its overload"),
            );
        }
        earlier.push(op);
    }
}

fn shared_versions(one: &Op, other: &Op) -> VersionSet {
    let (ours, theirs) = (&one.schema.arguments, &other.schema.arguments);
    let are_alike = |symbolic| {
        ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(ours, theirs)| {
                let is_mutable = |op: &Op, is_written: bool| is_written && !op.const_mutable_tensors;
                erased(&ours.ty, symbolic) == erased(&theirs.ty, symbolic)
                    && (ours.ty.element().is_some()
                        || is_mutable(one, ours.is_written()) == is_mutable(other, theirs.is_written()))
            })
    };
    let plain = (one.versions & other.versions) - (one.symint | other.symint);
    let candidates = [(plain, false), (one.symint & other.symint, true)].into_iter();
    candidates.filter(|&(set, symbolic)| !set.is_empty() && are_alike(symbolic)).map(|(set, _)| set).collect()
}

/// A type without the distinctions that only schemas make.
pub(super) fn erased(ty: &Type, symbolic: bool) -> Type {
    match ty {
        Type::Base(BaseType::SymInt) if !symbolic => Type::Base(BaseType::Int),
        Type::Base(_) => ty.clone(),
        Type::Optional(inner) => Type::Optional(Box::new(erased(inner, symbolic))),
        Type::List(item, size) => {
            Type::List(Box::new(erased(item, symbolic)), size.filter(|_| item.base() == BaseType::Bool))
        }
    }
}

/// Why the two cannot share the function.
fn loss(first: &Op, second: &Op, shared: VersionSet, is_generated: bool) -> Option<&'static str> {
    let differs = |backend| first.backend(backend) & shared != second.backend(backend) & shared;
    let [ours, theirs] = [first, second].map(|op| op.schema.returns.iter().map(|result| &result.ty));
    if is_generated {
        Some("so `gen_opapi` cannot give one of them an adapter of its own")
    } else if !ours.eq(theirs) {
        Some("but they return different things")
    } else if [Backend::AclOp, Backend::OpApi, Backend::Sparse].into_iter().any(differs) {
        Some("but they have different backends")
    } else {
        None
    }
}
