//! The diagnostics of a run, for people and for programs.

mod json;
pub mod markdown;
mod sarif;

use std::cmp::Reverse;

pub use json::json;
use opgen_project::{Error, Report};
use opgen_syntax::{Code, Diagnostic, Severity, Sources};
pub use sarif::sarif;

use crate::terminal;

/// A report with this many diagnostics no longer fits a screen.
const LONG: usize = 6;

/// This is more than anyone reads, and few enough to draw quickly. The JSON forms have no limit.
const MOST_DRAWN: usize = 200;

/// Draws the diagnostics of these severities. If some have to be left out, errors are kept first.
pub fn draw(report: &Report, severities: &[Severity]) {
    draw_those(report, |diagnostic| severities.contains(&diagnostic.severity));
}

/// Draws the warnings about what is being written or deleted. The others can wait for `check`.
pub fn draw_urgent(report: &Report) {
    draw_those(report, |diagnostic| matches!(diagnostic.code, Code::LegacyEncoding | Code::StaleAdoption));
}

fn draw_those(report: &Report, is_drawn: impl Fn(&Diagnostic) -> bool) {
    draw_all(&report.sources, report.diagnostics.iter().filter(|diagnostic| is_drawn(diagnostic)));
}

pub fn draw_all<'a>(sources: &Sources, diagnostics: impl Iterator<Item = &'a Diagnostic>) {
    let mut drawn: Vec<&Diagnostic> = diagnostics.collect();
    let left_out = drawn.len().saturating_sub(MOST_DRAWN);
    if left_out > 0 {
        drawn.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
    }
    let colour = terminal::has_colour();
    for diagnostic in drawn.into_iter().take(MOST_DRAWN) {
        terminal::say(&format!("{}\n", diagnostic.render(sources, colour)));
    }
    if left_out > 0 {
        terminal::say(&format!("and {left_out} more; `--format json` lists them all"));
    }
}

/// Ends a long report with a count for each code, the commonest first.
pub fn draw_counts(report: &Report) {
    if report.diagnostics.len() < LONG {
        return;
    }
    terminal::say("`--select CODE` shows one kind, and `--write-baseline` sets today's warnings aside:");
    let count = |code: Code| report.diagnostics.iter().filter(|found| found.code == code).count();
    let mut counts: Vec<_> = Code::ALL.iter().map(|&code| (count(code), code)).collect();
    counts.sort_by_key(|&(count, code)| (Reverse(count), code.name()));
    for (count, code) in counts.into_iter().filter(|&(count, _)| count > 0) {
        terminal::say(&format!("{count:5}  {:22} {}", code.name(), code.summary()));
    }
}

/// Draws the reasons why a command other than `check` wrote nothing.
fn draw_refusal(report: &Report) {
    draw_those(report, |found| found.severity == Severity::Error || found.code == Code::LegacyEncoding);
}

/// Says why a command failed, unless it has said so itself.
pub fn failure(error: &Error) {
    match error {
        Error::Reported => return,
        Error::Refused(faults) => draw_refusal(faults),
        Error::Incomparable { report: faults, .. } => draw(faults, &[Severity::Error]),
        Error::Failed(_) | Error::CannotRun(_) => {}
    }
    terminal::error(&error.to_string());
}
