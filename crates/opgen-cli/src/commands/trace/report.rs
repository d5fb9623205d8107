//! A trace, for people and for programs.

use std::collections::HashSet;
use std::fmt::Write;

use opgen_project::Report;
use opgen_project::trace::{Outcome, Traced, Value};
use opgen_syntax::{Severity, plural};
use serde_json::json;

use crate::failure::Failure;
use crate::{report, terminal};

pub fn json(traced: &[Traced], found: &Report) -> Result<(), Failure> {
    let all = json!({ "dry": true, "calls": traced, "diagnostics": report::json(found)["diagnostics"] });
    terminal::print(&format!("{all:#}\n"))
}

pub fn human(traced: &[Traced], found: &Report) -> Result<(), Failure> {
    let is_one_machine = traced.windows(2).all(|pair| pair[0].request.machine == pair[1].request.machine);
    let mut text = String::new();
    for call in traced {
        let machine = if is_one_machine { String::new() } else { format!(" on {}", call.request.machine) };
        _ = writeln!(text, "{}{machine}", call.request.call());
        launches(&mut text, &call.outcome);
        results(&mut text, call);
        text.push('\n');
    }
    terminal::print(&text)?;
    report::draw(found, &[Severity::Error, Severity::Warning]);
    let count = |holds: &dyn Fn(&Traced) -> bool| traced.iter().filter(|call| holds(call)).count();
    let ops: HashSet<&str> = traced.iter().map(|call| call.request.op.as_str()).collect();
    let machine =
        traced.first().filter(|_| is_one_machine).map(|call| format!(" on {}", call.request.machine));
    terminal::say(&format!(
        "{} of {}{}: {} agree, {} differ, {} failed, {} had nothing to compare. The kernels did nothing, so no value was computed.",
        plural(traced.len(), "dry call"),
        plural(ops.len(), "op"),
        machine.unwrap_or_default(),
        count(&|call| call.agrees == Some(true)),
        count(&|call| call.agrees == Some(false)),
        count(&|call| call.agrees.is_none() && call.outcome.error.is_some()),
        count(&|call| call.agrees.is_none() && call.outcome.error.is_none()),
    ));
    Ok(())
}

fn launches(text: &mut String, outcome: &Outcome) {
    for kernel in &outcome.kernels {
        _ = writeln!(text, "  {}", kernel.name);
        let names = kernel
            .arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| argument.name.clone().unwrap_or(index.to_string()));
        let width = names.clone().map(|name| name.len()).max().unwrap_or_default();
        for (name, argument) in names.zip(&kernel.arguments) {
            _ = writeln!(text, "    {name:width$}  {argument}");
        }
    }
}

fn results(text: &mut String, call: &Traced) {
    let Outcome { results, meta, error, meta_error, .. } = &call.outcome;
    let described: Vec<String> = results.iter().flatten().map(Value::describe).collect();
    let width = described.iter().map(String::len).max().unwrap_or_default();
    for (index, result) in described.iter().enumerate() {
        _ = match meta.as_ref().and_then(|meta| meta.get(index)) {
            Some(meta) => {
                writeln!(text, "  result {index}  {result:width$}  Meta: {}", Value::describe(meta))
            }
            None => writeln!(text, "  result {index}  {result}"),
        };
    }
    let installed_error = call.installed.as_ref().and_then(|installed| installed.error.as_ref());
    let notes = [
        error.as_ref().map(|error| format!("failed: {error}")),
        meta_error.as_ref().map(|error| format!("Meta failed: {error}")),
        (results.is_some() && meta.is_none() && meta_error.is_none()).then(|| "it has no Meta".to_owned()),
        installed_error.map(|error| format!("the installed op failed: {error}")),
    ];
    let differences = call.meta_differences.iter().chain(&call.installed_differences);
    let differences = differences.map(|difference| format!("DIFFERS: {difference}"));
    notes.into_iter().flatten().chain(differences).for_each(|note| _ = writeln!(text, "  {note}"));
}
