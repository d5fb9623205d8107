//! A trace, for people and for programs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use opgen_project::Result;
use opgen_project::trace::{Outcome, Request, Traced, Value, Verdict};
use opgen_syntax::{Code, Severity, listed, plural};
use serde::Serialize;
use serde_json::json;

use super::Run;
use crate::{report, terminal};

#[derive(Serialize)]
struct JsonCall<'a> {
    #[serde(flatten)]
    request: &'a Request,
    #[serde(flatten)]
    outcome: &'a Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    installed: &'a Option<Outcome>,
    verdict: Verdict,
    reason: Option<&'a str>,
    agrees: Option<bool>,
    meta_differences: Vec<&'a str>,
    installed_differences: Vec<&'a str>,
}

pub(super) fn json(run: &Run) -> Result<()> {
    let calls = run.calls.iter().map(|Traced { request, outcome, installed, judgement }| JsonCall {
        request,
        outcome,
        installed,
        verdict: judgement.verdict(),
        reason: judgement.reason(),
        agrees: judgement.agrees(),
        meta_differences: judgement.messages(Code::MetaDiffers),
        installed_differences: judgement.messages(Code::AdapterDiffers),
    });
    let all = json!({
        "dry": true,
        "calls": calls.collect::<Vec<_>>(),
        "uncalled": run.uncalled,
        "diagnostics": report::json(&run.found)["diagnostics"],
    });
    terminal::print(&format!("{all:#}\n"))
}

pub(super) fn human(run: &Run) -> Result<()> {
    let traced = &run.calls;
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
    report::draw(&run.found, &[Severity::Error, Severity::Warning]);
    say_what_was_not_checked(run);
    let count = |verdict| traced.iter().filter(|call| call.judgement.verdict() == verdict).count();
    let ops: HashSet<&str> = traced.iter().map(|call| call.request.op.as_str()).collect();
    let machine =
        traced.first().filter(|_| is_one_machine).map(|call| format!(" on {}", call.request.machine));
    terminal::say(&format!(
        "{} of {}{}: {} passed, {} failed, {} not checked. The kernels did nothing, so no value was computed.",
        plural(traced.len(), "dry call"),
        plural(ops.len(), "op"),
        machine.unwrap_or_default(),
        count(Verdict::Passed),
        count(Verdict::Failed),
        count(Verdict::NotChecked),
    ));
    Ok(())
}

fn say_what_was_not_checked(run: &Run) {
    let called = run.calls.iter().filter_map(|call| Some((call.judgement.reason()?, &call.request.op)));
    let mut ops_by_reason: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (reason, op) in called.chain(run.uncalled.iter().map(|op| ("the op has no `samples`", op))) {
        ops_by_reason.entry(reason).or_default().insert(op);
    }
    for (reason, ops) in ops_by_reason {
        terminal::say(&format!("not checked: {}: {reason}", listed(ops)));
    }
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
    let differences =
        [Code::MetaDiffers, Code::AdapterDiffers].into_iter().flat_map(|code| call.judgement.messages(code));
    let differences = differences.map(|difference| format!("DIFFERS: {difference}"));
    notes.into_iter().flatten().chain(differences).for_each(|note| _ = writeln!(text, "  {note}"));
}
