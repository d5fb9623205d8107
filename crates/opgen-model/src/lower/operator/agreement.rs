//! Holds an entry to the `OpDef` that its folder has. aclnn is made from that, and the adapter from the entry,
//! so a difference would pass one argument for another.

use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, listed};

use crate::cann::prototype::{self, Prototype};
use crate::cann::{Attribute, Operand, Operator, Support};
use crate::spec::operator::GenOperator;
use crate::{SampleValue, Soc};

pub(super) fn check(
    operator: &Operator,
    keys: &GenOperator,
    socs: &[Soc],
    theirs: &Prototype,
    report: &mut Diagnostics,
) {
    let (entry, class) = (keys.op_type.span(), theirs.op_type.span());
    let inputs = operands("input", &operator.inputs, &theirs.inputs, class);
    let outputs = || operands("output", &operator.outputs, &theirs.outputs, class);
    let found = (inputs
        .or_else(outputs)
        .or_else(|| attributes(&operator.attributes, &theirs.attributes, class)))
    .map(|found| (entry, found))
    .or_else(|| Some((keys.supports.span, (class, combinations(operator, theirs)?))))
    .or_else(|| {
        let soc = socs.iter().find(|soc| !theirs.socs.is_empty() && !theirs.socs.contains(soc))?;
        let known = listed(theirs.socs.iter().map(|soc| soc.name));
        Some((entry, (class, format!("the op is built for `{soc}`, and the `OpDef` is only for {known}"))))
    });
    if let Some((span, (declared, message))) = found {
        report.push(Diagnostic::new(Code::OpDefMismatch, span, message).label(declared, "the `OpDef`"));
    }
}

/// Where in the `OpDef` a difference is, and what it is.
type Difference = (Span, String);

fn names<'a>(
    what: &str,
    ours: impl Iterator<Item = &'a String>,
    theirs: Vec<&Text>,
    class: Span,
) -> Option<Difference> {
    let ours: Vec<&str> = ours.map(String::as_str).collect();
    let position = (0..ours.len().max(theirs.len()))
        .find(|&index| ours.get(index).copied() != theirs.get(index).map(|name| name.as_str()))?;
    let spelt = |names: Vec<&str>| if names.is_empty() { "none".to_owned() } else { listed(names) };
    let span = theirs.get(position).map_or(class, |name| name.span());
    let (ours, theirs) = (spelt(ours), spelt(theirs.iter().map(|name| name.as_str()).collect()));
    Some((span, format!("the entry's {what}s are {ours}, and the `OpDef`'s are {theirs}")))
}

fn differing(name: &Text, ours: &str, theirs: &str) -> Option<Difference> {
    (ours != theirs)
        .then(|| (name.span(), format!("`{name}` is {ours} in the entry, and {theirs} in the `OpDef`")))
}

fn operands(what: &str, ours: &[Operand], theirs: &[prototype::Operand], class: Span) -> Option<Difference> {
    names(
        what,
        ours.iter().map(|operand| &operand.name),
        theirs.iter().map(|operand| &operand.name).collect(),
        class,
    )
    .or_else(|| {
        ours.iter()
            .zip(theirs)
            .find_map(|(own, other)| differing(&other.name, own.count.name(), other.count.name()))
    })
}

fn attributes(ours: &[Attribute], theirs: &[prototype::Attribute], class: Span) -> Option<Difference> {
    let differs = |(own, other): (&Attribute, &prototype::Attribute)| {
        let kinds = [own.kind, other.kind].map(|kind| format!("of the type `{}`", kind.name));
        differing(&other.name, &kinds[0], &kinds[1]).or_else(|| {
            // The adapter always passes a value, so a default that only one side has does no harm.
            let (own, theirs) =
                own.default.as_ref().zip(other.default.as_ref().filter(|_| !other.is_required))?;
            differing(
                &other.name,
                &format!("{} by default", spelt(own)),
                &format!("{} by default", spelt(theirs)),
            )
        })
    };
    names(
        "attribute",
        ours.iter().map(|own| &own.name),
        theirs.iter().map(|other| &other.name).collect(),
        class,
    )
    .or_else(|| ours.iter().zip(theirs).find_map(differs))
}

/// As CANN holds it, which is a `float` in 32 bits.
fn spelt(value: &SampleValue) -> String {
    match value {
        SampleValue::Bool(flag) => flag.to_string(),
        SampleValue::Int(number) => number.to_string(),
        SampleValue::Float(number) => (*number as f32).to_string(),
        SampleValue::Str(text) => format!("{text:?}"),
        SampleValue::List(items) => format!("[{}]", items.iter().map(spelt).collect::<Vec<_>>().join(", ")),
        _ => String::new(),
    }
}

/// Their order does not matter.
fn combinations(operator: &Operator, theirs: &Prototype) -> Option<String> {
    let rows = |supports: Vec<&Support>| -> Vec<String> {
        let row = |index: usize| {
            let cell = |(operand, support): (&Operand, &&Support)| {
                let (ty, format) = support.combinations.get(index)?;
                Some(format!(
                    "{}: {}{}",
                    operand.name,
                    ty.ge,
                    if *format == "ND" { String::new() } else { format!(" {format}") }
                ))
            };
            operator
                .operands()
                .zip(&supports)
                .map(cell)
                .collect::<Option<Vec<_>>>()
                .map(|cells| cells.join(", "))
        };
        (0..supports.first().map_or(0, |support| support.combinations.len())).filter_map(row).collect()
    };
    let ours = rows(operator.operands().map(|operand| &operand.support).collect());
    let theirs = rows(theirs.inputs.iter().chain(&theirs.outputs).map(|operand| &operand.support).collect());
    let extra = ours
        .iter()
        .find(|row| !theirs.contains(row))
        .map(|row| format!("the `OpDef` does not support ({row})"));
    extra.or_else(|| {
        theirs
            .iter()
            .find(|row| !ours.contains(row))
            .map(|row| format!("`supports` lacks the `OpDef`'s ({row})"))
    })
}
