//! A trace, for programs.

use opgen_project::trace::{Finding, Outcome, Request, Traced, Verdict};
use opgen_syntax::Code;
use serde::Serialize;
use serde_json::{Value, json};

use super::Summary;
use crate::report;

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
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    accepted: &'a [&'a str],
}

pub(super) fn describe(Summary { run, coverage, findings, report, .. }: &Summary<'_>) -> Value {
    let calls = run.calls.iter().map(|Traced { request, outcome, installed, judgement }| JsonCall {
        request,
        outcome,
        installed,
        verdict: judgement.verdict(),
        reason: judgement.reason(),
        agrees: judgement.agrees(),
        meta_differences: judgement.messages(Code::MetaDiffers),
        installed_differences: judgement.messages(Code::AdapterDiffers),
        accepted: &judgement.accepted,
    });
    json!({
        "dry": true,
        "findings": findings.iter().map(finding).collect::<Vec<_>>(),
        "coverage": coverage,
        "calls": calls.collect::<Vec<_>>(),
        "uncalled": run.uncalled,
        "diagnostics": report::json(report)["diagnostics"],
    })
}

pub(super) fn finding(finding: &Finding<'_>) -> Value {
    let request = &finding.call.request;
    json!({
        "op": request.op,
        "kind": finding.topic.kind,
        "result": finding.topic.result,
        "likely": finding.likely.is_some(),
        "reason": finding.likely.map(|reason| reason.to_string()),
        "with": request.arguments(),
        "neighbour": finding.neighbour.map(|call| call.request.arguments()),
        "soc": request.machine.soc.to_string(),
        "cann": request.machine.cann,
        "without": request.machine.without,
        "count": finding.count,
        "message": finding.message(),
    })
}
