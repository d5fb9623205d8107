//! Items of `allow`, and lines of the baseline, that silence nothing, and so would hide a warning's return.

use opgen_model::{Settings, is_named};
use opgen_syntax::{Code, Diagnostic, Fix, Span};

use super::evidence::{Evidence, Searched};
use crate::baseline::{Baseline, KnownWarning, Line};
use crate::report::Report;

pub(super) fn in_allow(settings: &Settings, report: &Report, searched: &Searched) -> Vec<Diagnostic> {
    let mut stale = Vec::new();
    let items = settings.allow.0.iter();
    for item in items.filter(|item| !matches!(item.code, Code::StaleAllow | Code::StaleBaseline)) {
        let is_needless = |op: Option<&str>| {
            let is_about = |found: &Diagnostic| {
                op.is_none_or(|name| is_named(found.op.as_deref().unwrap_or_default(), name))
            };
            searched.covers(item.code, op)
                && !report.raised().any(|found| found.code == item.code && is_about(found))
        };
        let code = item.code.name();
        if item.ops.is_none() && is_needless(None) {
            let message = format!("`{code}` is allowed, and nothing raises it");
            stale.push(Diagnostic::new(Code::StaleAllow, item.span, message).help("remove it"));
        }
        // A misspelt name has already been reported.
        let names =
            item.ops.iter().flatten().filter(|name| !report.raised().any(|found| found.span == name.span()));
        for name in names.filter(|name| is_needless(Some(name))) {
            let message = format!("`{code}` is allowed for `{name}`, which does not raise it");
            stale.push(Diagnostic::new(Code::StaleAllow, name.span(), message).help("remove it").about(name));
        }
    }
    stale
}

pub(super) fn in_baseline(baseline: &Baseline, report: &Report, searched: &Searched) -> Vec<Diagnostic> {
    // A new fault, as in a Meta function, may be hiding the old one, so the line is not reported as stale.
    let is_overshadowed = |warning: &KnownWarning| {
        report.diagnostics.iter().any(|found| {
            Evidence::of(found.code) == Evidence::of(warning.code)
                && KnownWarning::of(found, &report.sources, None).subject == warning.subject
        })
    };
    let stale = |line: &Line| match &line.warning {
        None => Some(
            Diagnostic::new(Code::StaleBaseline, line.span, "this line is not `OP CODE: MESSAGE`")
                .help("delete it; after a merge conflict, keep the lines of both sides"),
        ),
        Some(warning)
            if line.met_by.is_none() && was_searched_for(warning, searched) && !is_overshadowed(warning) =>
        {
            let KnownWarning { subject, code, .. } = warning;
            let start = line.span.range().start;
            let span =
                Span::new(line.span.file, start..start + subject.len() + " ".len() + code.name().len());
            let message = format!("`{subject}` no longer raises this `{}`", code.name());
            let gone = Diagnostic::new(Code::StaleBaseline, span, message).help("delete the line");
            Some(gone.fix(Fix::certain(line.span, "")).certain_if(!baseline.is_foreign).about(subject))
        }
        Some(_) => None,
    };
    baseline.lines.iter().filter_map(stale).collect()
}

/// Whether this run has looked for the warning.
pub(super) fn was_searched_for(warning: &KnownWarning, searched: &Searched) -> bool {
    let allowed = warning.quoted().find_map(Code::from_name).filter(|_| warning.code == Code::StaleAllow);
    searched.covers(allowed.unwrap_or(warning.code), Some(&warning.subject))
}
