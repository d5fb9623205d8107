//! Works out how each op is carried out in each of its versions, following `structured_inherit`.

use opgen_syntax::decode::Entries;
use opgen_syntax::schema::{Kind, Schema};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::outputs::{self, Described};
use super::passing::{self, Source};
use super::{KernelSources, Lowered, from_binding, gaps, kernel, launch, meta, operator, steps, unused};
use crate::shape::{Rules, Scope};
use crate::spec::body::{Check, Exec, GenOpapi};
use crate::spec::functions::OpEntry;
use crate::spec::operator::GenOperator;
use crate::{Backend, Body, Op, Recipe, TargetKind, Variant, VersionSet};

pub(super) fn resolve(
    lowered: &mut Lowered<'_>,
    rules: &Rules,
    kernels: &KernelSources,
    report: &mut Diagnostics,
) {
    let inherits = |op_index: usize| {
        lowered.written[op_index].entry.adapter_keys().is_some_and(|keys| keys.structured_inherit.is_some())
    };
    // Ops that inherit go last, so that a fault is reported for the entry that holds it, and not again for them.
    let defining = (0..lowered.ops.len()).filter(|&op_index| lowered.ops[op_index].section.defines_ops());
    let (heirs, others): (Vec<usize>, Vec<usize>) = defining.partition(|&op_index| inherits(op_index));
    for group in [others, heirs] {
        let resolved = report.in_parallel(&group, |&op_index, report| {
            let (op, entry) = (&lowered.ops[op_index], lowered.written[op_index].entry);
            let resolver = Resolver { lowered, rules, kernels, op, entry };
            report.unless_errors(|report| resolver.variants(report)).unwrap_or_default()
        });
        for (op_index, variants) in group.into_iter().zip(resolved) {
            lowered.ops[op_index].variants = variants;
        }
    }
}

fn checks_of(entry: &OpEntry) -> &[Check] {
    entry.checks.as_ref().map_or(&[], |checks| &checks.value)
}

struct Resolver<'a> {
    lowered: &'a Lowered<'a>,
    rules: &'a Rules,
    kernels: &'a KernelSources,
    op: &'a Op,
    entry: &'a OpEntry,
}

impl Resolver<'_> {
    fn variants(&self, report: &mut Diagnostics) -> Option<Vec<Variant>> {
        let OpEntry { gen_opapi, gen_kernel, .. } = self.entry;
        if let (None, None, Some(attempt)) = (gen_opapi, gen_kernel, &self.entry.gen_operator) {
            return self.of_operator(attempt.value.as_deref()?, attempt.node.span, report);
        }
        let checks = checks_of(self.entry);
        let generated =
            if self.entry.has_adapter() { self.op.backend(Backend::OpApi) } else { VersionSet::default() };
        let mut variants = match (gen_opapi, gen_kernel) {
            (Some(attempt), _) if !generated.is_empty() => {
                let keys = attempt.value.as_deref()?;
                match &keys.structured_inherit {
                    Some(parent) => self.inherited(parent, &attempt.node, generated, report)?,
                    None => vec![self.launched(keys, attempt.node.span, checks, generated, report)?],
                }
            }
            (_, Some(attempt)) if !generated.is_empty() => {
                let keys = attempt.value.as_deref()?;
                let described = Described { op: self.op, keys: &keys.outputs, span: attempt.node.span };
                let (recipe, body) =
                    kernel::read(&described, keys, checks, self.kernels, self.scope(), report)?;
                vec![Variant::new(generated, recipe, body)]
            }
            _ => Vec::new(),
        };
        if gen_opapi.is_some() && self.entry.meta.is_some() {
            for variant in &mut variants {
                variant.meta = Some(Box::new(self.described(report)?));
            }
        }
        let versions = self.op.versions - generated;
        if !versions.is_empty() {
            variants.push(match &self.entry.meta {
                Some(_) => Variant::new(versions, self.described(report)?, Body::Described),
                None => {
                    let of_kernel = self.entry.kernel_keys().map(|keys| &keys.new_params);
                    let params = self.entry.adapter_keys().map(|keys| &keys.new_params).or(of_kernel);
                    let steps = match (params.map_or(&[][..], |params| params), checks) {
                        ([], []) => Vec::new(),
                        (params, checks) => steps::read(params, checks, &mut self.scope(), report)?,
                    };
                    Variant::new(versions, Recipe { steps, ..Recipe::default() }, Body::HandWritten)
                }
            });
        }
        let in_binding =
            self.entry.from_binding.as_ref().filter(|_| self.lowered.target == TargetKind::Extension);
        if let Some((attempt, variant)) = in_binding.zip(variants.last_mut().filter(|it| !it.has_adapter())) {
            let (keys, span) = (attempt.value.as_deref()?, attempt.node.span);
            variant.from_binding =
                Some(Box::new(from_binding::read(self.op, keys, span, self.kernels, report)?));
        }
        Some(variants)
    }

    /// The operator exists in all of the op's versions, and its adapter in those that have `op_api`.
    fn of_operator(&self, keys: &GenOperator, span: Span, report: &mut Diagnostics) -> Option<Vec<Variant>> {
        let (with_api, target) = (self.op.backend(Backend::OpApi), self.lowered.target);
        let described = Described { op: self.op, keys: &keys.outputs, span };
        let variant = |versions: VersionSet| {
            let (recipe, body, operator) =
                operator::read(&described, keys, checks_of(self.entry), self.kernels, self.scope(), report)?;
            let body = match body {
                Body::Launch(_) if versions != with_api => Body::Described,
                Body::Launch(mut launch) => {
                    passing::decide(&mut launch, &Source::Operator, self.op, &recipe, target, report);
                    Body::Launch(launch)
                }
                other => other,
            };
            Some(Variant { operator: Some(Box::new(operator)), ..Variant::new(versions, recipe, body) })
        };
        [with_api, self.op.versions - with_api]
            .into_iter()
            .filter(|set| !set.is_empty())
            .map(variant)
            .collect()
    }

    fn scope(&self) -> Scope<'_> {
        let scope = Scope::of_arguments(&self.op.schema, self.rules);
        if self.lowered.target == TargetKind::OpPlugin && !self.op.symint.is_empty() {
            scope.taking_symbols()
        } else {
            scope
        }
    }

    fn launched(
        &self,
        keys: &GenOpapi,
        span: Span,
        checks: &[Check],
        versions: VersionSet,
        report: &mut Diagnostics,
    ) -> Option<Variant> {
        if keys.exec.is_none() && keys.outputs.is_empty() {
            return report.fail(launch::missing_exec(span));
        }
        let mut scope = self.scope();
        let steps = steps::read(&keys.new_params, checks, &mut scope, report);
        if gaps::in_adapter(keys, report) {
            return Some(Variant::new(
                versions,
                Recipe { steps: steps?, ..Recipe::default() },
                Body::Unfinished,
            ));
        }
        let described = Described { op: self.op, keys: &keys.outputs, span };
        let outputs = outputs::read(&described, &scope, report);
        let known = outputs.as_ref().map(|(outputs, _)| &outputs[..]);
        let launch = launch::read(self.lowered.target, self.op, keys, span, known, scope, report);
        let (outputs, returns) = outputs?;
        let (recipe, mut launch) = (Recipe { steps: steps?, outputs, returns }, launch?);
        passing::decide(&mut launch, &Source::Exec, self.op, &recipe, self.lowered.target, report);
        unused::check_exec(&launch, self.op, &recipe, keys.exec.as_ref()?.span(), report);
        Some(Variant::new(versions, recipe, Body::Launch(Box::new(launch))))
    }

    /// Builds the recipe that `meta` describes, with what it shares of `gen_opapi`.
    fn described(&self, report: &mut Diagnostics) -> Option<Recipe> {
        let keys = self.entry.meta.as_ref()?;
        let keys = (keys.value.as_deref()?, keys.node.span);
        meta::read(self.op, keys, self.entry.adapter_keys(), checks_of(self.entry), self.scope(), report)
    }

    fn inherited(
        &self,
        name: &Text,
        node: &opgen_syntax::yaml::Node,
        versions: VersionSet,
        report: &mut Diagnostics,
    ) -> Option<Vec<Variant>> {
        for (key, _) in
            node.as_map().unwrap_or_default().iter().filter(|(key, value)| {
                key.as_str() != "structured_inherit" && !value.span.contains(name.span())
            })
        {
            let ignored = Diagnostic::new(
                Code::NoEffect,
                key.span(),
                format!("`{key}` has no effect beside `structured_inherit`"),
            );
            report.push(ignored.label(name.span(), "everything comes from this op"));
        }
        if let Some(absent) = self.lowered.absence(name, name.span(), versions, Code::InvalidInherit) {
            return report.fail(absent);
        }
        let mut parents = self.lowered.find(name, versions);
        parents.retain(|&op_index| self.lowered.ops[op_index].section == self.op.section);
        if parents.is_empty() && !self.lowered.index.is_broken(name) {
            let message = format!("`{name}` is not under `{}`, as this op is", self.op.section.name());
            return report.fail(Diagnostic::new(Code::InvalidInherit, name.span(), message));
        }
        parents.into_iter().map(|op_index| self.heir_of(op_index, name, versions, report)).collect()
    }

    fn heir_of(
        &self,
        op_index: usize,
        name: &Text,
        versions: VersionSet,
        report: &mut Diagnostics,
    ) -> Option<Variant> {
        let (parent, schema) = (&self.lowered.ops[op_index], &self.op.schema);
        let parent_entry = self.lowered.written[op_index].entry;
        let versions = versions & parent.versions;
        let invalid = |message: String| {
            Diagnostic::new(Code::InvalidInherit, name.span(), message)
                .label(parent.schema.name_at.0, "it is defined here")
        };
        let uncovered = versions - parent.backend(Backend::OpApi);
        if !uncovered.is_empty() {
            return report.fail(invalid(format!(
                "`{name}` has no `op_api` in {}",
                self.lowered.index.timeline.describe(uncovered)
            )));
        }
        if schema.kind() == Kind::InPlace {
            if !takes_self_as_out(schema, &parent.schema) {
                return report.fail(invalid(format!(
                    "`{name}` does not take the arguments of `{}` and then one out argument",
                    schema.name
                )));
            }
            let steps = steps::read(&[], checks_of(self.entry), &mut self.scope(), report)?;
            let described = Described { op: self.op, keys: &Entries::default(), span: name.span() };
            let (outputs, returns) = outputs::read(&described, &self.scope(), report)?;
            return Some(Variant::new(
                versions,
                Recipe { steps, outputs, returns },
                Body::Redirect(op_index),
            ));
        }
        let keys = match (&parent_entry.gen_opapi, parent_entry.adapter_keys()) {
            (None, _) => return report.fail(invalid(format!("`{name}` has no `gen_opapi` to inherit"))),
            (_, Some(keys)) if keys.structured_inherit.is_some() => {
                return report.fail(invalid(format!("`{name}` only inherits its own `gen_opapi`")));
            }
            (_, keys) => keys.filter(|_| !parent.variants.is_empty())?,
        };
        let checks = checks_of(if self.entry.checks.is_some() { self.entry } else { parent_entry });
        // The parent's keys have no error for the parent, so an error now is reported at `structured_inherit`.
        let mut own = Diagnostics::default();
        let mut variant = self.launched(keys, name.span(), checks, versions, &mut own);
        if let Some(Variant { body: Body::Launch(launch), .. }) = &mut variant {
            launch.is_inherited = true;
        }
        match own.into_sorted().into_iter().find(|fault| fault.severity == opgen_syntax::Severity::Error) {
            None => variant.inspect(|_| check_inputs_are_shared(schema, &parent.schema, keys, report)),
            Some(fault) => report.fail(
                Diagnostic::new(
                    Code::InvalidInherit,
                    name.span(),
                    format!("the `gen_opapi` of `{name}` does not suit `{}`", schema.name),
                )
                .label(fault.span, fault.message),
            ),
        }
    }
}

/// An `exec` that lists its arguments was written for the parent, and passes none that only the heir has.
fn check_inputs_are_shared(heir: &Schema, parent: &Schema, keys: &GenOpapi, report: &mut Diagnostics) {
    if keys.exec.as_ref().is_some_and(|exec| !matches!(exec, Exec::Call(kernel) if !kernel.contains(',')))
        && let Some(own) = heir.arguments.iter().find(|argument| parent.argument(&argument.name).is_none())
    {
        let message = format!("`{}` never reaches the kernel, since `{}` lacks it", own.name, parent.name);
        report.push(
            Diagnostic::new(Code::NoEffect, own.name_at.0, message)
                .label(parent.name_at.0, "the adapter comes from this op")
                .help("give both ops the argument, or give this one its own `gen_opapi`"),
        );
    }
}

fn takes_self_as_out(in_place: &Schema, out: &Schema) -> bool {
    let (outs, inputs): (Vec<_>, Vec<_>) = out.arguments.iter().partition(|argument| argument.is_out());
    let same_types =
        inputs.iter().map(|argument| &argument.ty).eq(in_place.arguments.iter().map(|argument| &argument.ty));
    outs.len() == 1
        && same_types
        && in_place.arguments.first().is_some_and(|first| first.ty == outs[0].ty)
        && in_place.returns.len() == out.returns.len()
}
