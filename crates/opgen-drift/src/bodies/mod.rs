//! The C++ function that each backend of an op needs: there has to be one, and only one, in each version.

mod contiguous;
mod guard;
mod overload;

use std::collections::HashMap;

use opgen_model::{Backend, Op, TargetKind, Timeline, VersionSet};
use opgen_scan::cpp::{self, Function};
use opgen_syntax::{Code, Diagnostic, FileId, Sources, Span};
use rayon::prelude::*;

use crate::condition::Active;
use crate::ops::Ops;
use crate::span_of;

/// Each backend, with its key in a spec.
const BACKENDS: [(Backend, &str); 4] = [
    (Backend::AclOp, "acl_op"),
    (Backend::OpApi, "op_api"),
    (Backend::Dvm, "dvm"),
    (Backend::Sparse, "sparse"),
];

pub struct Body<'a> {
    function: Function<'a>,
    pub span: Span,
    active: Active,
}

/// The hand-written functions of each qualified name.
pub type Bodies<'a> = HashMap<String, Vec<Body<'a>>>;

pub fn read<'a>(files: &[FileId], timeline: &Timeline, sources: &'a Sources) -> Bodies<'a> {
    let read = |&file: &FileId| {
        cpp::defined(sources.text(file)).into_iter().map(move |function| Body {
            span: span_of(sources, file, function.name),
            active: guard::active(&function.conditions, timeline),
            function,
        })
    };
    let mut bodies = Bodies::new();
    for body in files.par_iter().flat_map_iter(read).collect::<Vec<_>>() {
        bodies.entry(format!("{}::{}", body.function.scope, body.function.name)).or_default().push(body);
    }
    bodies
}

impl Body<'_> {
    pub fn text(&self) -> &str {
        self.function.body
    }

    /// `impl_name` lets overloads share a function, through C++'s conversions.
    fn fits(&self, op: &Op) -> bool {
        op.impl_name.is_some() || overload::fits(&self.function, &op.schema) != Some(false)
    }
}

/// The qualified name and the place of each function that a fork's wrapper may call for an op.
pub fn bodies_of(
    op: &Op,
    timeline: &Timeline,
    version: VersionSet,
    files: &[FileId],
    sources: &Sources,
) -> Vec<(String, Span)> {
    let bodies = read(files, timeline, sources);
    called_for(op, version, &bodies).into_iter().map(|(name, body)| (name, body.span)).collect()
}

/// Each function that a fork's wrapper may call for an op, with its qualified name.
pub fn called_for<'b, 'a>(
    op: &Op,
    version: VersionSet,
    bodies: &'b Bodies<'a>,
) -> Vec<(String, &'b Body<'a>)> {
    let mut found = Vec::new();
    for (backend, _) in BACKENDS {
        for (name, versions) in callees(op, backend, op.backend(backend) & version) {
            let named = bodies.get(&name).into_iter().flatten();
            let own = named.filter(|body| body.fits(op) && body.active.maybe.meets(versions));
            found.extend(own.map(|body| (name.clone(), body)));
        }
    }
    found
}

pub fn check(ops: &Ops<'_>, bodies: &Bodies<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for op in ops.functions().flat_map(|function| ops.overloads(function)) {
        faults.extend(missing(ops, op, bodies));
        faults.extend(duplicates(ops, op, bodies));
    }
    faults
}

/// Where the op's hand-written adapter allocates its result at `position` as a contiguous tensor, if it does.
pub fn contiguous_result(
    ops: &Ops<'_>,
    op: &Op,
    position: usize,
    bodies: &Bodies<'_>,
    sources: &Sources,
) -> Option<Span> {
    let backend = if op.backend(Backend::OpApi).is_empty() { Backend::AclOp } else { Backend::OpApi };
    callees(op, backend, ops.watched(op.backend(backend))).find_map(|(name, versions)| {
        let mut called = bodies.get(&name)?.iter().filter(|body| {
            body.active.surely.meets(versions) && overload::fits(&body.function, &op.schema) != Some(false)
        });
        called.find_map(|body| {
            let factory = contiguous::result(body.function.body, position, op.schema.returns.len())?;
            Some(span_of(sources, body.span.file, factory))
        })
    })
}

/// The names that an op's wrapper calls in a backend, each with the versions in which it does.
fn callees(op: &Op, backend: Backend, versions: VersionSet) -> impl Iterator<Item = (String, VersionSet)> {
    let qualified = move |name: &str| match backend {
        Backend::AclOp => format!("acl_op::{name}"),
        Backend::OpApi => format!("op_api::{name}"),
        Backend::Dvm => format!("lazy_fusion::{name}"),
        Backend::Sparse => format!("sparse::{name}_sparse"),
    };
    op.functions(TargetKind::OpPlugin)
        .map(move |(function, own)| (qualified(op.callee(&function)), own & versions))
        .filter(|(_, versions)| !versions.is_empty())
}

/// Gives one report for the op, however many of its backends lack a body.
fn missing(ops: &Ops<'_>, op: &Op, bodies: &Bodies<'_>) -> Option<Diagnostic> {
    let supplied = ops.supplied(op);
    let (mut gaps, mut keys, mut near) = (Vec::new(), Vec::new(), Vec::new());
    let mut versions = VersionSet::default();
    for (backend, key) in BACKENDS.into_iter().filter(|(backend, ..)| *backend != Backend::Dvm || ops.has_dvm)
    {
        let generated = if backend == Backend::OpApi { supplied.adapter } else { VersionSet::default() };
        let written = ops.watched(op.backend(backend) & op.versions & supplied.interface) - generated;
        for (name, needed) in callees(op, backend, written) {
            let named = bodies.get(&name).map_or(&[][..], Vec::as_slice);
            let fits = |body: &Body<'_>| body.fits(op);
            let lacking =
                needed - named.iter().filter(|body| fits(body)).map(|body| body.active.maybe).collect();
            if !lacking.is_empty() {
                gaps.push(format!("`{name}`{}", ops.during(lacking, op.versions)));
                versions = versions | lacking;
                keys.push(format!("`{key}`"));
                let why = |body| {
                    if fits(body) { "compiled only for other versions" } else { "this has other parameters" }
                };
                near.extend(
                    named
                        .iter()
                        .filter(|body| fits(body) || body.active.maybe.meets(lacking))
                        .map(|body| (body.span, why(body))),
                );
            }
        }
    }
    if gaps.is_empty() {
        return None;
    }
    keys.dedup();
    let name = &op.schema.name;
    let message = format!("`{name}` has no C++ body: nothing defines {}", gaps.join(", or "));
    let fault = Diagnostic::new(Code::MissingBody, op.schema.name_at.0, message)
        .help(format!("define it, or narrow the versions of {}", keys.join(" and ")))
        .during(versions);
    Some(near.into_iter().fold(fault, |fault, (span, why)| fault.label(span, why)).about(name))
}

fn duplicates(ops: &Ops<'_>, op: &Op, bodies: &Bodies<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (name, generated) in callees(op, Backend::OpApi, ops.supplied(op).adapter & op.versions) {
        for body in bodies.get(&name).into_iter().flatten() {
            let both = ops.watched(generated & body.active.surely);
            if !both.is_empty() && overload::fits(&body.function, &op.schema) == Some(true) {
                let message =
                    format!("`{name}` is both written here and generated{}", ops.during(both, op.versions));
                faults.push(
                    Diagnostic::new(Code::DuplicateBody, body.span, message)
                        .label(op.schema.name_at.0, "this entry has `gen_opapi`")
                        .help("delete one of the two")
                        .during(both)
                        .about(&op.schema.name),
                );
            }
        }
    }
    faults
}
