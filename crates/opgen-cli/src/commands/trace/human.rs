//! A trace, for people.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use itertools::Itertools;
use opgen_project::Result;
use opgen_project::trace::{Coverage, Finding, Outcome, Traced, Value, Verdict};
use opgen_syntax::{Code, listed, plural};

use super::{Run, Summary};
use crate::{report, terminal};

/// Shows each call that a person wrote. With `shows_firsts`, an op that has none shows its first made-up one.
pub(super) fn show(summary: &Summary<'_>, shows_firsts: bool) -> Result<()> {
    let calls = &summary.run.calls;
    let machine = calls.iter().map(|call| &call.request.machine).all_equal_value().ok();
    let (mut text, mut seen) = (String::new(), HashSet::new());
    for call @ Traced { request, outcome, .. } in calls {
        let is_first = seen.insert(&request.op);
        if request.origin.is_written() || (shows_firsts && is_first && request.obstacle.is_none()) {
            let own_machine = machine.map_or(format!(" on {}", request.machine), |_| String::new());
            let origin = if request.origin.is_written() { "" } else { ", made up" };
            _ = writeln!(text, "{}{own_machine}{origin}", request.call());
            launches(&mut text, outcome);
            results(&mut text, call);
            text.push('\n');
        }
    }
    terminal::print(&text)?;
    findings(summary);
    say_what_was_accepted(calls);
    say_what_was_not_checked(summary.run);
    let machine = machine.map(|machine| format!(" on {machine}")).unwrap_or_default();
    terminal::say(&format!(
        "{}. The kernels did nothing, so no value was computed.",
        totals(summary, &machine)
    ));
    Ok(())
}

/// Findings on made-up calls that are doubtful, or of strides, would bury the others, so they get a line or two each.
pub(super) fn findings(Summary { findings, report, .. }: &Summary<'_>) {
    let is_brief =
        |finding: &Finding<'_>| finding.is_made_up() && (finding.likely.is_none() || finding.is_of_strides());
    let (others, of_findings) = report.diagnostics.split_at(report.diagnostics.len() - findings.len());
    let in_full = findings.iter().zip(of_findings).filter(|(finding, _)| !is_brief(finding));
    report::draw_all(&report.sources, others.iter().chain(in_full.map(|(_, diagnostic)| diagnostic)));
    let headings = [
        (true, "Likely: the strides of a result differ from Meta's, which torch.compile relies on"),
        (false, "Doubtful: these may need a call that the kernel would refuse, and do not fail the run"),
    ];
    for (is_likely, heading) in headings {
        let group =
            findings.iter().filter(|finding| is_brief(finding) && finding.likely.is_some() == is_likely);
        let by_call = group.chunk_by(|finding| finding.call.request.line());
        let mut lines = by_call.into_iter().map(|(call, found)| {
            format!(
                "  - {call}\n{}",
                found.map(|finding| format!("    # {}", finding.message())).dedup().join("\n")
            )
        });
        let lines = lines.join("\n");
        if !lines.is_empty() {
            terminal::say(&format!("{heading}\n{lines}\n"));
        }
    }
}

fn totals(Summary { run, coverage, findings, known, .. }: &Summary<'_>, machine: &str) -> String {
    let Coverage { ops, ran, compared } = coverage;
    let calls = plural(run.calls.len(), "dry call");
    let known = if *known > 0 { format!("; {known} more in the baseline") } else { String::new() };
    if run.calls.iter().all(|call| call.request.origin.is_written()) {
        let count = |verdict| run.calls.iter().filter(|call| call.judgement.verdict() == verdict).count();
        let [passed, failed, open] = [Verdict::Passed, Verdict::Failed, Verdict::NotChecked].map(count);
        let ops = plural(ops - run.uncalled.len(), "op");
        return format!(
            "{calls} of {ops}{machine}: {passed} passed, {failed} failed, {open} not checked{known}"
        );
    }
    let likely = findings.iter().filter(|finding| finding.likely.is_some()).count();
    format!(
        "{calls}{machine}: {} chosen, {ran} run, {compared} compared. {}, {} doubtful{known}",
        plural(*ops, "op"),
        plural(likely, "likely finding"),
        findings.len() - likely,
    )
}

fn say_what_was_accepted(calls: &[Traced]) {
    let mut ops_by_reason: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for Traced { request, judgement, .. } in calls {
        judgement
            .accepted
            .iter()
            .for_each(|reason| _ = ops_by_reason.entry(reason).or_default().insert(&request.op));
    }
    for (reason, ops) in ops_by_reason {
        terminal::say(&format!("accepted: {}: {reason}", listed(ops)));
    }
}

/// Each written call counts. Made-up ones count only for an op of which nothing was compared, and then only the first.
fn say_what_was_not_checked(run: &Run) {
    let is_told = |call: &&Traced| call.judgement.was_compared() || call.request.origin.is_written();
    let mut told: HashSet<&str> =
        run.calls.iter().filter(is_told).map(|call| call.request.op.as_str()).collect();
    let mut ops_by_reason: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for Traced { request, judgement, outcome, .. } in &run.calls {
        let reason = match request.origin.is_written() {
            true => judgement.reason(),
            false if !told.insert(&request.op) => None,
            false if outcome.results.is_none() && outcome.crashed => {
                Some("the adapter crashed before it took any call")
            }
            false => judgement.reason().or(Some("Meta raised on each call that the adapter took")),
        };
        if let Some(reason) = reason {
            ops_by_reason.entry(reason).or_default().insert(&request.op);
        }
    }
    for op in &run.uncalled {
        ops_by_reason.entry("the op has no `samples`").or_default().insert(op);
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
    let judge = if call.request.is_official { "CPU" } else { "Meta" };
    let width = described.iter().map(String::len).max().unwrap_or_default();
    for (index, result) in described.iter().enumerate() {
        _ = match meta.as_ref().and_then(|meta| meta.get(index)) {
            Some(meta) => {
                writeln!(text, "  result {index}  {result:width$}  {judge}: {}", Value::describe(meta))
            }
            None => writeln!(text, "  result {index}  {result}"),
        };
    }
    let installed_error = call.installed.as_ref().and_then(|installed| installed.error.as_ref());
    let notes = [
        error.as_ref().map(|error| format!("failed: {error}")),
        meta_error.as_ref().map(|error| format!("{judge} failed: {error}")),
        call.outcome.given_up.clone().or_else(|| {
            (results.is_some() && meta.is_none() && meta_error.is_none()).then(|| "it has no Meta".to_owned())
        }),
        installed_error.map(|error| format!("the installed op failed: {error}")),
    ];
    let differences =
        [Code::MetaDiffers, Code::AdapterDiffers].into_iter().flat_map(|code| call.judgement.messages(code));
    let differences = differences.map(|difference| format!("DIFFERS: {difference}"));
    notes.into_iter().flatten().chain(differences).for_each(|note| _ = writeln!(text, "  {note}"));
}
