//! Checks an entry against the `OpDef` in its folder. The aclnn function is made from the `OpDef` and the adapter from
//! the entry, so a difference would pass one argument for another.

use itertools::Itertools;
use opgen_scan::kernel::OpDef;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, listed};

use crate::cann::prototype::{self, Prototype};
use crate::cann::{Attribute, Operand, Operator, Support, op_def};
use crate::spec::operator::GenOperator;
use crate::{SampleValue, Soc};

/// Gives the definition as it is on the first of `socs`.
pub(super) fn check(
    operator: &Operator,
    keys: &GenOperator,
    socs: &[Soc],
    definition: &OpDef,
    report: &mut Diagnostics,
) -> Option<Prototype> {
    let (entry, class) = (keys.op_type.span(), definition.op_type.span());
    let all: Vec<Prototype> =
        socs.iter().map(|soc| op_def::read(definition, *soc, report)).collect::<Option<_>>()?;
    let on = |soc: &Soc, message: String| match all.iter().all(|other| other.is_like(&all[0])) {
        true => message,
        false => format!("on `{soc}`, {message}"),
    };
    let differs = |(soc, theirs): (&Soc, &Prototype)| {
        let (declared, message) = operands("input", &operator.inputs, &theirs.inputs, class)
            .or_else(|| operands("output", &operator.outputs, &theirs.outputs, class))
            .or_else(|| attributes(&operator.attributes, &theirs.attributes, class))
            .or_else(|| strides(&operator.inputs, &theirs.inputs))
            .or_else(|| fills(operator, keys, &theirs.outputs))
            .or_else(|| kernel_files(&all[0], theirs))?;
        Some((entry, (declared, on(soc, message))))
    };
    let unsupported: Vec<String> = socs
        .iter()
        .zip(&all)
        .filter_map(|(soc, theirs)| Some(on(soc, combinations(operator, theirs)?)))
        .collect();
    let found = (socs.iter().zip(&all).find_map(differs))
        .or_else(|| {
            let first = unsupported.first().filter(|_| unsupported.len() == socs.len())?;
            Some((keys.supports.span, (class, first.clone())))
        })
        .or_else(|| {
            let theirs = &all.first()?.socs;
            let soc = socs.iter().find(|soc| !theirs.is_empty() && !theirs.contains(soc))?;
            let known = listed(theirs.iter().map(|soc| soc.name));
            Some((
                entry,
                (class, format!("the op is built for `{soc}`, and the `OpDef` is only for {known}")),
            ))
        });
    if let Some((span, (declared, message))) = found {
        return report
            .fail(Diagnostic::new(Code::OpDefMismatch, span, message).label(declared, "the `OpDef`"));
    }
    // An op has one entry for all its SoCs, and a device refuses a combination that it lacks.
    report.extend(unsupported.first().map(|message| {
        Diagnostic::new(Code::LeftOut, keys.supports.span, message).label(class, "the `OpDef`")
    }));
    all.into_iter().next()
}

fn strides(ours: &[Operand], theirs: &[prototype::Operand]) -> Option<Difference> {
    let (own, other) = ours.iter().zip(theirs).find(|(own, other)| own.is_strided != other.is_strided)?;
    let name = &own.variable;
    let message = match other.is_strided {
        true => format!("the `OpDef` takes `{name}` with `IgnoreContiguous`, so `strided` has to name it"),
        false => format!("`{name}` is `strided`, and the `OpDef` takes it without `IgnoreContiguous`"),
    };
    Some((other.name.span(), message))
}

fn fill<'k>(keys: &'k GenOperator, output: &Operand) -> Option<&'k Text> {
    let (_, given) = keys.outputs.iter().find(|(name, _)| **name == output.variable)?;
    given.fill.as_ref().map(|number| &number.0)
}

/// A device would overwrite the entry's number with its own.
fn fills(operator: &Operator, keys: &GenOperator, theirs: &[prototype::Operand]) -> Option<Difference> {
    operator.outputs.iter().zip(theirs).find_map(|(own, other)| {
        let (ours, theirs) = fill(keys, own).zip(other.fill.as_ref())?;
        (op_def::real(ours) != op_def::real(theirs)).then_some(())?;
        differing(&other.name, &format!("filled with {ours}"), &format!("with {theirs}"))
    })
}

fn kernel_files(first: &Prototype, other: &Prototype) -> Option<Difference> {
    let named = other.kernel_file.as_ref().or(first.kernel_file.as_ref())?;
    let message =
        "the kernel is in another file, and opgen builds one for all SoCs; give the op a shorter `soc` list";
    (first.kernel_stem() != other.kernel_stem()).then(|| (named.span(), message.to_owned()))
}

/// Where in the `OpDef` a difference is, and what it is.
type Difference = (Span, String);

fn names(what: &str, ours: Vec<&str>, theirs: Vec<&Text>, class: Span) -> Option<Difference> {
    let position = (0..ours.len().max(theirs.len()))
        .find(|&index| ours.get(index).copied() != theirs.get(index).map(|name| name.as_str()))?;
    let span = theirs.get(position).map_or(class, |name| name.span());
    let (ours, theirs) = (listed(ours), listed(theirs));
    Some((span, format!("the entry's {what}s are {ours}, and the `OpDef`'s are {theirs}")))
}

fn differing(name: &Text, ours: &str, theirs: &str) -> Option<Difference> {
    (ours != theirs)
        .then(|| (name.span(), format!("`{name}` is {ours} in the entry, and {theirs} in the `OpDef`")))
}

fn operands(what: &str, ours: &[Operand], theirs: &[prototype::Operand], class: Span) -> Option<Difference> {
    let own_names = ours.iter().map(|own| own.name.as_str()).collect();
    let differs = |(own, other): (&Operand, &prototype::Operand)| {
        let forms = [own.list, other.list]
            .map(|list| if list.is_some() { "a `ValueDepend` list" } else { "a tensor" });
        differing(&other.name, forms[0], forms[1])
            .or_else(|| differing(&other.name, own.count.name(), other.count.name()))
    };
    names(what, own_names, theirs.iter().map(|other| &other.name).collect(), class)
        .or_else(|| ours.iter().zip(theirs).find_map(differs))
}

fn attributes(ours: &[Attribute], theirs: &[prototype::Attribute], class: Span) -> Option<Difference> {
    let differs = |(own, other): (&Attribute, &prototype::Attribute)| {
        let kinds = [own.kind, other.kind].map(|kind| format!("of the type `{}`", kind.name));
        differing(&other.name, &kinds[0], &kinds[1]).or_else(|| {
            // The adapter always passes a value, so a default that only one side has does not matter.
            let (own, theirs) =
                own.default.as_ref().zip(other.default.as_ref().filter(|_| !other.is_required))?;
            differing(
                &other.name,
                &format!("{} by default", spelt(own)),
                &format!("{} by default", spelt(theirs)),
            )
        })
    };
    let own_names = ours.iter().map(|own| own.name.as_str()).collect();
    names("attribute", own_names, theirs.iter().map(|other| &other.name).collect(), class)
        .or_else(|| ours.iter().zip(theirs).find_map(differs))
}

/// Prints a default as CANN holds it, where a `float` has 32 bits.
fn spelt(value: &SampleValue) -> String {
    match value {
        SampleValue::Float(number) => (*number as f32).to_string(),
        SampleValue::List(items) => format!("[{}]", items.iter().map(spelt).join(", ")),
        other => other.to_string(),
    }
}

/// Spells out each combination, with the entry's names for the operands.
fn rows(operator: &Operator, supports: Vec<&Support>) -> Vec<String> {
    let row = |index: usize| {
        let cells = operator.operands().zip(&supports).map(|(Operand { name, .. }, support)| {
            Some(match support.combinations.get(index)? {
                (ty, "ND") => format!("{name}: {}", ty.ge),
                (ty, format) => format!("{name}: {} {format}", ty.ge),
            })
        });
        Some(cells.collect::<Option<Vec<_>>>()?.join(", "))
    };
    (0..supports.first().map_or(0, |support| support.combinations.len())).filter_map(row).collect()
}

/// Describes a combination of dtypes and formats that only one side supports. Their order does not matter.
fn combinations(operator: &Operator, theirs: &Prototype) -> Option<String> {
    let ours = rows(operator, operator.operands().map(|operand| &operand.support).collect());
    let theirs =
        rows(operator, theirs.inputs.iter().chain(&theirs.outputs).map(|operand| &operand.support).collect());
    let missing = |rows: &[String], from: &[String]| rows.iter().find(|row| !from.contains(row)).cloned();
    let extra = missing(&ours, &theirs).map(|row| format!("the `OpDef` does not support ({row})"));
    extra.or_else(|| missing(&theirs, &ours).map(|row| format!("`supports` lacks the `OpDef`'s ({row})")))
}
