//! The checks of hand-written Meta functions, one to a file.

mod arguments;
mod call;
mod flow;
mod fractions;
mod idle;
mod missing;
mod names;
mod outputs;
mod results;
mod strides;
mod value;
mod versions;

use std::collections::HashMap;

use opgen_model::{Op, Section, VersionSet};
use opgen_scan::python::meta_mentions;
use opgen_syntax::{Diagnostics, FileId, Sources, Span};
use tree_sitter::Node;

use crate::condition::Active;
use crate::lists::Allowlist;
use crate::ops::Ops;
use crate::python::{Module, ancestors, children, guard};
use crate::span_of;
use call::Call;
use strides::KeptStrides;

/// A place that gives an op a Meta function.
struct Registration {
    op: String,
    span: Span,
    /// The whole name, where it is written in one piece.
    name_span: Span,
    active: Active,
}

/// A Meta function, with one schema that it serves.
struct Meta<'a> {
    module: &'a Module<'a>,
    globals: &'a HashMap<&'a str, Node<'a>>,
    function: Node<'a>,
    op: &'a Op,
    call: Call<'a>,
}

/// Returns the results that keep an argument's strides, which the caller compares with the adapters.
pub fn check<'a>(
    ops: &Ops<'a>,
    files: &[FileId],
    allowlist: Option<&Allowlist>,
    sources: &Sources,
    report: &mut Diagnostics,
) -> Vec<KeptStrides<'a>> {
    let (mut registrations, mut kept_strides) = (Vec::new(), Vec::new());
    for &file in files {
        let module = report.take(Module::parse(file, sources).map_err(|unreadable| *unreadable));
        let found = meta_mentions(sources.text(file)).into_iter().map(|mention| Registration {
            span: span_of(sources, file, mention.written),
            name_span: span_of(sources, file, mention.whole(sources.text(file))),
            op: mention.name,
            active: Active::when(ops.timeline, |_| None),
        });
        let mut found: Vec<_> = found.collect();
        kept_strides.extend(module.iter().flat_map(|module| check_module(ops, module, &mut found, report)));
        registrations.extend(found);
    }
    versions::check(ops, &registrations, report);
    if !files.is_empty() {
        missing::check(ops, &registrations, allowlist, report);
    }
    kept_strides
}

/// This also narrows each registration to the versions in which it runs.
fn check_module<'a>(
    ops: &Ops<'a>,
    module: &Module<'_>,
    registrations: &mut [Registration],
    report: &mut Diagnostics,
) -> Vec<KeptStrides<'a>> {
    let mut kept_strides = Vec::new();
    let globals = module.globals();
    let mut names = names::Names::new(module, &globals);
    for registration in registrations {
        let range = registration.span.range();
        let Some(mention) = module.root().descendant_for_byte_range(range.start, range.end) else { continue };
        registration.active = guard::active(module, mention, ops.timeline);
        let Some(function) = registered_function(module, &globals, mention) else { continue };
        let versions = ops.watched(registration.active.maybe);
        if versions.is_empty() {
            continue;
        }
        during(versions, report, |report| names.check(function, &registration.op, report));
        let served = |op: &&Op| op.section == Section::Custom && op.versions.meets(versions);
        for op in ops.named(&registration.op).filter(served) {
            let meta = Meta {
                module,
                globals: &globals,
                function,
                op,
                call: Call::new(module, function, &op.schema),
            };
            let flow = flow::Flow::of(&meta);
            during(versions & op.versions, report, |report| {
                arguments::check(&meta, report);
                results::check(&meta, &flow, report);
                fractions::check(&meta, &flow, report);
                outputs::check(&meta, &flow, report);
            });
            kept_strides.push(KeptStrides::of(op, versions & op.versions, &meta, &flow));
        }
    }
    kept_strides
}

/// Runs checks whose findings all hold in `versions`.
fn during(versions: VersionSet, report: &mut Diagnostics, checks: impl FnOnce(&mut Diagnostics)) {
    let mut found = Diagnostics::default();
    checks(&mut found);
    report.extend(found.into_sorted().into_iter().map(|fault| fault.during(versions)));
}

/// The function under a decorator, or the one that a call passes on. Another decorator in between may
/// change what it takes and returns, and then there is none to check.
fn registered_function<'a>(
    module: &Module<'a>,
    globals: &HashMap<&str, Node<'a>>,
    mention: Node<'a>,
) -> Option<Node<'a>> {
    let call = ancestors(mention).find(|node| node.kind() == "call")?;
    let outer = call.parent()?;
    if outer.kind() == "decorator" {
        let callee = |decorator: Node<'_>| module.text(decorator).split('(').next();
        let decorated = outer.parent()?;
        let below = children(decorated)
            .into_iter()
            .filter(|node| node.kind() == "decorator" && node.start_byte() > outer.start_byte());
        let is_direct = below.into_iter().all(|decorator| callee(decorator) == callee(outer));
        return decorated.child_by_field_name("definition").filter(|_| is_direct);
    }
    // The call is either `m.impl("op", function)` or `impl(m, "op")(function)`.
    let passing = if outer.kind() == "call" { outer } else { call };
    children(passing.child_by_field_name("arguments")?).into_iter().find_map(|argument| {
        let passed = globals.get(module.text(argument)).copied().unwrap_or(argument);
        matches!(passed.kind(), "function_definition" | "lambda").then_some(passed)
    })
}

impl Meta<'_> {
    fn name(&self) -> &str {
        &self.op.schema.name
    }

    /// The function's name, or the start of a `lambda`.
    fn span(&self) -> Span {
        self.module.span(self.function.child_by_field_name("name").unwrap_or(self.function))
    }
}
