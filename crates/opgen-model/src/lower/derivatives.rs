//! `derivatives.yaml`: each entry matches an op, and its keys name that op's tensors.

use std::collections::HashMap;

use opgen_syntax::schema::{self, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Fix, Severity, Span, Text, plural, yaml};

use super::formula_scope::{Formulas, Purpose};
use super::index::Claims;
use super::versions::Listing;
use super::{Lowered, constant_results, fork_formulas, fork_writes, schemaless};
use crate::names::tensor_argument;
use crate::shape::{Cpp, TypedFormula};
use crate::spec::CppText;
use crate::spec::side_files::{DerivativeEntry, Derivatives};
use crate::{Derivative, Formula, Section, TargetKind, VersionSet};

pub(super) fn read(
    file: &Derivatives,
    lowered: &mut Lowered<'_>,
    ops_listing: &Listing,
    report: &mut Diagnostics,
) -> Vec<Derivative> {
    let timeline = &ops_listing.timeline;
    let own_listing = (file.all_version.as_ref())
        .map(|list| Listing::read(Some(list), std::iter::empty(), Some(timeline), report));
    let listing = own_listing.as_ref().unwrap_or(ops_listing);
    let unlisted = timeline.watched(ops_listing.all() - listing.all());
    if !unlisted.is_empty() && !file.backward.is_empty() && !ops_listing.is_guessed {
        let message =
            format!("no op has a backward in {}, which this list lacks", timeline.describe(unlisted));
        report.push(
            Diagnostic::new(Code::VersionListsDiffer, listing.span, message)
                .label(ops_listing.span, "the versions of the ops")
                .during(unlisted),
        );
    }
    let mut claims: HashMap<String, Claims> = HashMap::new();
    let mut derivatives = Vec::new();
    for attempt in &file.backward {
        let Some(entry) = attempt.value.as_deref() else { continue };
        let resolved = listing.resolve(&entry.version, report);
        let Some(schema) = report.take(schema::parse(&entry.name)) else {
            schemaless::parse_expressions::<DerivativeEntry>(&attempt.node, report);
            continue;
        };
        // If its versions had a fault, the entry matches no op and is checked against its own schema alone.
        let versions = resolved.unwrap_or_default();
        if versions.is_empty() && resolved.is_some() && !ops_listing.is_guessed {
            continue;
        }
        claims.entry(schema.name.clone()).or_default().add(&schema, versions, timeline, report);
        attach(&schema, versions, lowered, report);
        let keys = attempt.node.as_map().unwrap_or_default();
        let forwarded =
            keys.iter().filter(|(key, _)| !matches!(key.as_str(), "name" | "version")).cloned().collect();
        let differentiable = entry
            .output_differentiability
            .as_ref()
            .map(|flags| flags.value.iter().filter_map(|flag| parsed(&flag.0)).collect());
        let formulas = backward_formulas(entry, &schema);
        let mut derivative = Derivative {
            schema,
            versions,
            formulas,
            differentiable,
            forwarded,
            buffers: Vec::new(),
            typed: Vec::new(),
        };
        if lowered.target == TargetKind::OpPlugin {
            derivative.buffers = fork_writes::buffers(&derivative);
            fork_writes::check(&derivative, report);
        }
        derivatives.push((entry, derivative));
    }
    let typed = report.in_parallel(&derivatives, |(entry, derivative), report| {
        check_against_ops(entry, derivative, lowered, report)
    });
    derivatives
        .into_iter()
        .zip(typed)
        .map(|((_, derivative), typed)| Derivative { typed, ..derivative })
        .collect()
}

/// A formula that does not parse has been reported, so the spec will not be used.
fn parsed(text: &Text) -> Option<Cpp> {
    Some(Cpp { syntax: opgen_syntax::expr::parse(text).ok()?, text: text.clone(), implied_method: None })
}

/// Formulas under a result's name are for forward mode, and are left out.
fn backward_formulas(entry: &DerivativeEntry, schema: &Schema) -> Vec<Formula> {
    let formula = |(key, text): &(Text, CppText)| {
        let arguments: Vec<String> = key.split_commas().iter().map(Text::to_string).collect();
        let gradient = parsed(&text.0).filter(|cpp| cpp.syntax.as_name() != Some("non_differentiable"));
        arguments
            .iter()
            .all(|name| schema.argument(name).is_some())
            .then_some(Formula { arguments, gradient })
    };
    entry.formulas.iter().filter_map(formula).collect()
}

fn attach(schema: &Schema, versions: VersionSet, lowered: &mut Lowered<'_>, report: &mut Diagnostics) {
    report.extend(lowered.absence(&schema.name, schema.name_at.0, versions, Code::UnknownOp));
    for op_index in lowered.find(&schema.name, versions) {
        let op = &mut lowered.ops[op_index];
        op.derivative_versions = op.derivative_versions | (versions & op.versions);
    }
}

/// Where the entry's schema is stale, its formulas have to suit the op as it really is.
fn check_against_ops(
    entry: &DerivativeEntry,
    derivative: &Derivative,
    lowered: &Lowered<'_>,
    report: &mut Diagnostics,
) -> Vec<TypedFormula> {
    let (schema, versions) = (&derivative.schema, derivative.versions);
    let faults = |schema| {
        let mut faults = Diagnostics::default();
        let typed = check_keys(entry, &Formulas::new(schema, entry, derivative, lowered), &mut faults);
        (faults.into_sorted(), typed)
    };
    let is_error = |fault: &Diagnostic| fault.severity == Severity::Error;
    let (mut own, mut typed) = faults(schema);
    if lowered.target == TargetKind::OpPlugin {
        let mut refusals = Diagnostics::default();
        fork_formulas::check(derivative, &mut refusals);
        let is_new = |refusal: &Diagnostic| !own.iter().any(|fault| fault.span == refusal.span);
        report.extend(refusals.into_sorted().into_iter().filter(is_new));
    }
    let matched = lowered.find(&schema.name, versions);
    for op in matched.iter().map(|&op_index| &lowered.ops[op_index]) {
        let Some([(here, ours), (there, theirs)]) = first_difference(schema, &op.schema) else { continue };
        // If the op's schema has a fault, that is probably the difference, and it must not be copied.
        if super::schema::is_faulty(&op.schema) {
            continue;
        }
        let message = format!("this has {ours}, where `{}` has {theirs}", schema.name);
        let mut stale = Diagnostic::new(Code::StaleSignature, here, message)
            .label(there, "the op's schema")
            .help("copy the op's schema")
            .during(versions & op.versions);
        let (real, really_typed) = faults(&op.schema);
        if !real.iter().any(is_error) {
            typed = really_typed;
        }
        if let Some(fix) = copy_of(&op.schema, &entry.name).filter(|_| matched.len() == 1) {
            let formulas_hold = differs_only_for_callers(schema, &op.schema) && !real.iter().any(is_error);
            stale = stale.fix(fix).certain_if(op.section == Section::Custom && formulas_hold);
        }
        own.retain(|fault| real.iter().any(|other| other.span == fault.span));
        let is_new = |fault: &Diagnostic| !own.iter().any(|other| other.span == fault.span);
        if let Some(fault) = real.into_iter().find(|fault| is_error(fault) && is_new(fault)) {
            stale = stale.label(fault.span, fault.message);
            // An official op has a third schema, torch's, which the entry may be following.
            if op.section == Section::Custom {
                stale.severity = Severity::Error;
            }
        }
        report.push(stale);
    }
    if lowered.target == TargetKind::OpPlugin && !own.iter().any(is_error) {
        let mut ops = matched.iter().map(|&op_index| &lowered.ops[op_index]);
        if let Some(op) = ops.find(|op| op.section == Section::Custom) {
            constant_results::guard(derivative, &mut typed, op, lowered, report);
        }
    }
    report.extend(own);
    typed
}

/// Whether only defaults and the place of `*` differ. After any other change, the op may compute something else
/// than what the formulas were written for.
fn differs_only_for_callers(one: &Schema, other: &Schema) -> bool {
    let mut pairs = one.arguments.iter().zip(&other.arguments);
    one.returns == other.returns
        && one.arguments.len() == other.arguments.len()
        && pairs.all(|(ours, theirs)| {
            (&ours.name, &ours.ty, &ours.alias) == (&theirs.name, &theirs.ty, &theirs.alias)
        })
}

/// Replaces `written` with `schema`, keeping its quotes. There is no fix if it spans several lines.
fn copy_of(schema: &Schema, written: &Text) -> Option<Fix> {
    let (text, span) = (schema.to_string(), written.span());
    let is_verbatim = span.range().len() == written.len();
    let replacement = if is_verbatim { text } else { yaml::scalar(&text).into_owned() };
    (!written.contains('\n')).then(|| Fix::certain(span, replacement))
}

/// The place and the wording, in each schema, of the first part that differs.
fn first_difference(one: &Schema, other: &Schema) -> Option<[(Span, String); 2]> {
    if one.arguments == other.arguments && one.returns == other.returns {
        return None;
    }
    let parts = |schema: &Schema| {
        let arguments = schema.arguments.iter().map(|argument| {
            (
                argument.name_at.0,
                format!("{}`{argument}`", if argument.keyword_only { "the keyword-only " } else { "" }),
            )
        });
        let results = schema.returns.iter().map(|result| (result.place.0, format!("the result `{result}`")));
        let end = |what| [(schema.name_at.0, format!("no more {what}"))];
        arguments.chain(end("arguments")).chain(results).chain(end("results")).collect::<Vec<_>>()
    };
    parts(one).into_iter().zip(parts(other)).find(|(ours, theirs)| ours.1 != theirs.1).map(Into::into)
}

fn check_keys(
    entry: &DerivativeEntry,
    formulas: &Formulas<'_>,
    report: &mut Diagnostics,
) -> Vec<TypedFormula> {
    let (schema, mut typed) = (formulas.schema, Vec::new());
    if let Some(flags) = entry.output_differentiability.as_ref().filter(|_| formulas.has_wrong_flags) {
        let (given, needed) = (plural(flags.value.len(), "item"), plural(schema.returns.len(), "result"));
        report.push(Diagnostic::new(
            Code::GradientCount,
            flags.span,
            format!("`output_differentiability` has {given}, but `{}` has {needed}", schema.name),
        ));
    }
    for flag in entry.output_differentiability.iter().flat_map(|flags| &flags.value) {
        typed.extend(formulas.check(&flag.0, Purpose::Condition, report));
    }
    if entry.formulas.is_empty() && entry.dispatch.is_none() && entry.output_differentiability.is_none() {
        let empty = Diagnostic::new(
            Code::NoEffect,
            schema.name_at.0,
            format!("this derivative of `{}` has no formula", schema.name),
        );
        report.push(empty.help("give each differentiable argument one, as in `x: grad * 2`"));
    }
    typed.extend(check_formulas(
        entry.formulas.iter().map(|(key, formula)| (key, &formula.0)),
        formulas,
        report,
    ));
    // A package does not use the formulas under `dispatch`.
    let blocks = entry.dispatch.iter().filter(|_| formulas.is_in_fork());
    for (_, block) in blocks.flat_map(|blocks| blocks.iter()) {
        let written = block.iter().filter_map(|(key, formula)| Some((key, formula.as_text()?)));
        typed.extend(check_formulas(written, formulas, report));
    }
    typed
}

fn check_formulas<'a>(
    written: impl Iterator<Item = (&'a Text, &'a Text)>,
    formulas: &Formulas<'_>,
    report: &mut Diagnostics,
) -> Vec<TypedFormula> {
    let (schema, mut typed) = (formulas.schema, Vec::new());
    let mut covered: Vec<Text> = Vec::new();
    for (key, formula) in written {
        let names = key.split_commas();
        let is_forward = names.iter().all(|name| formulas.is_result(name) && schema.argument(name).is_none());
        let is_wrong = |name: &&Text| {
            !is_forward && tensor_argument(schema, name, Type::holds_tensors, report).is_none()
        };
        let wrong = names.iter().filter(is_wrong).count();
        for name in &names {
            match covered.iter().find(|earlier| *earlier == name) {
                Some(first) => report.push(
                    Diagnostic::new(Code::DuplicateKey, name.span(), format!("`{name}` has two formulas"))
                        .label(first.span(), "first given here"),
                ),
                None => covered.push(name.clone()),
            }
        }
        if ["true", "false", "None", "nullptr", "0"].contains(&formula.as_str()) {
            let message = format!("a gradient is a tensor, and `{formula}` is not one");
            let constant = Diagnostic::new(Code::TypeMismatch, formula.span(), message);
            report.push(constant.help("for an argument with no gradient, write `non_differentiable`"));
        } else if wrong == 0 || names.len() == 1 {
            let purpose = if is_forward { Purpose::Forward } else { Purpose::Backward(&names) };
            typed.extend(formulas.check(formula, purpose, report));
        }
    }
    typed
}
