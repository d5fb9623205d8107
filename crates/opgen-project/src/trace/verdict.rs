//! What the outcome of a call means. Every rule that makes a call pass, fail or go unchecked is here.

use itertools::Itertools;
use opgen_syntax::Code;
use serde::Serialize;

use super::difference::{Difference, Kind, Topic};
use super::outcome::{Outcome, Value};
use super::request::Request;
use super::{accepted, compare};

/// One call, and what came of it.
pub struct Traced {
    pub request: Request,
    pub outcome: Outcome,
    /// The same call of the installed op.
    pub installed: Option<Outcome>,
    pub judgement: Judgement,
}

impl Traced {
    pub fn judge(request: Request, outcome: Outcome, installed: Option<Outcome>) -> Self {
        let judgement = match request.is_official {
            true => Judgement::of_official(&request.op, &outcome, installed.as_ref()),
            false => Judgement::of(&outcome, installed.as_ref()),
        };
        Self { request, outcome, installed, judgement }
    }

    /// Whether the call got far enough to show the topic, and did not show it.
    pub(super) fn is_clear_of(&self, topic: Topic) -> bool {
        let is_tried = match topic.kind {
            Kind::Crash => self.outcome.results.is_some(),
            _ => self.judgement.was_compared(),
        };
        is_tried && !self.judgement.topics().contains(&topic)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Every comparison that was asked for was made, and found nothing.
    Passed,
    Failed,
    NotChecked,
}

/// The faults that one call shows, and what it leaves open.
#[derive(Default)]
pub struct Judgement {
    differences: Vec<Difference>,
    /// Why a comparison was not made, or not in full.
    unchecked: Option<String>,
    /// The reason for each difference from the CPU that is no fault.
    pub accepted: Vec<&'static str>,
}

impl Judgement {
    /// With `installed`, the call is compared with that, and with Meta only if the op has one.
    pub fn of(outcome: &Outcome, installed: Option<&Outcome>) -> Self {
        let mut judgement = Self::default();
        judgement.add(Kind::Crash, outcome.error.clone().filter(|_| outcome.crashed));
        judgement.add(Kind::Crash, outcome.meta_error.clone().filter(|_| outcome.meta_crashed));
        let left_by_meta = judgement.compare_with_meta(outcome);
        judgement.finished(outcome, installed, left_by_meta)
    }

    /// The outcome's `meta` is what the CPU returned. A call that the CPU does not take is illegal, and shows nothing.
    fn of_official(op: &str, outcome: &Outcome, installed: Option<&Outcome>) -> Self {
        let mut judgement = Self::default();
        let left_by_cpu = match (&outcome.results, &outcome.meta) {
            (_, None) => Some(format!(
                "the CPU refused the call with {}",
                outcome.meta_error.as_deref().unwrap_or_default()
            )),
            (None, Some(_)) => {
                judgement.add(Kind::Crash, outcome.error.clone().filter(|_| outcome.crashed));
                Some(refusal("the adapter", outcome))
            }
            (Some(results), Some(expected)) => {
                for difference in compare::with_cpu(results, expected) {
                    match accepted::reason(op, difference.topic, outcome) {
                        Some(reason) => judgement.accepted.push(reason),
                        None => judgement.differences.push(difference),
                    }
                }
                has_only_unknowns(expected)
                    .then(|| "the op returns only a number that its kernel computes".to_owned())
            }
        };
        judgement.finished(outcome, installed, left_by_cpu)
    }

    /// `left` says why the results could not be compared with those of Meta or the CPU.
    fn finished(mut self, outcome: &Outcome, installed: Option<&Outcome>, left: Option<String>) -> Self {
        let unchecked = match installed {
            _ if !outcome.was_run => outcome.error.clone(),
            _ if outcome.given_up.is_some() => outcome.given_up.clone(),
            Some(installed) => self.compare_with_installed(outcome, installed),
            None => left,
        };
        Self { unchecked: unchecked.or_else(|| outcome.doubt.clone()), ..self }
    }

    pub fn verdict(&self) -> Verdict {
        match (self.differences.is_empty(), &self.unchecked) {
            (false, _) => Verdict::Failed,
            (true, Some(_)) => Verdict::NotChecked,
            (true, None) => Verdict::Passed,
        }
    }

    /// Why the call was not checked, if that is its verdict.
    pub fn reason(&self) -> Option<&str> {
        self.unchecked.as_deref().filter(|_| self.differences.is_empty())
    }

    /// Whether the two sides of each comparison agree. A crash leaves nothing to compare.
    pub fn agrees(&self) -> Option<bool> {
        let differs = self.topics().any(|topic| topic.kind != Kind::Crash);
        (differs || self.verdict() == Verdict::Passed).then_some(!differs)
    }

    /// Whether both sides gave results, which were then held against each other.
    pub fn was_compared(&self) -> bool {
        self.verdict() == Verdict::Passed
            || self.topics().any(|topic| !matches!(topic.kind, Kind::Crash | Kind::MetaRaises))
    }

    pub fn messages(&self, code: Code) -> Vec<&str> {
        let found = self.differences.iter().filter(|difference| difference.topic.kind.code() == code);
        found.map(|difference| difference.message.as_str()).dedup().collect()
    }

    pub(super) fn topics(&self) -> impl Iterator<Item = Topic> {
        self.differences.iter().map(|difference| difference.topic)
    }

    pub(super) fn about(&self, topic: Topic) -> impl Iterator<Item = &str> {
        let found = self.differences.iter().filter(move |difference| difference.topic == topic);
        found.map(|difference| difference.message.as_str())
    }

    fn add(&mut self, kind: Kind, messages: impl IntoIterator<Item = String>) {
        self.differences.extend(messages.into_iter().map(|message| Difference::of(kind, message)));
    }

    /// If the comparison cannot be made, this returns the reason.
    fn compare_with_meta(&mut self, outcome: &Outcome) -> Option<String> {
        let Some(results) = &outcome.results else { return Some(refusal("the adapter", outcome)) };
        let Some(meta) = &outcome.meta else {
            self.add(Kind::MetaRaises, outcome.meta_error.clone().filter(|_| !outcome.meta_crashed));
            return Some("the op has no Meta".to_owned());
        };
        self.differences.extend(compare::with_meta(results, meta));
        // Where a result is wrong, its traits would only say so again.
        if self.topics().all(|topic| topic.kind == Kind::Strides) {
            self.differences.extend(compare::traits_with_meta(outcome));
        }
        if outcome.has_unused_meta {
            return Some(
                "the fork has no Meta for it; after `opgen adopt` it has the one that opgen derives"
                    .to_owned(),
            );
        }
        has_only_unknowns(meta)
            .then(|| "the op returns no tensor, and Meta cannot know its values".to_owned())
    }

    /// If the comparison cannot be made in full, this returns the reason.
    fn compare_with_installed(&mut self, ours: &Outcome, theirs: &Outcome) -> Option<String> {
        if !theirs.was_run {
            return Some("the installed torch_npu has no such op".to_owned());
        }
        if ours.results.is_none() && theirs.results.is_none() {
            return Some(refusal("the adapter, like the installed op,", ours));
        }
        self.add(Kind::Behaviour, compare::adapters(["this op", "the installed op"], ours, theirs));
        compare::unseen(ours, theirs)
    }
}

fn has_only_unknowns(results: &[Option<Value>]) -> bool {
    let is_unknown =
        |result: &Option<Value>| matches!(result, Some(Value::Other { value }) if value.is_null());
    !results.is_empty() && results.iter().all(is_unknown)
}

/// An adapter is right to refuse a bad call, so that is no fault.
fn refusal(who: &str, outcome: &Outcome) -> String {
    format!("{who} refused the call with {}", outcome.error.as_deref().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Verdict::{Failed, NotChecked, Passed};
    use super::*;

    fn ran(fields: serde_json::Value) -> Outcome {
        Outcome { was_run: true, ..serde_json::from_value(fields).unwrap() }
    }

    fn rows(count: i64) -> serde_json::Value {
        json!([{ "size": [count], "dtype": "float32", "stride": [1] }])
    }

    #[test]
    fn a_call_passes_only_if_meta_was_compared() {
        for (fields, verdict) in [
            (json!({ "results": rows(2), "meta": rows(2) }), Passed),
            (json!({ "results": [], "meta": [] }), Passed),
            (json!({ "results": rows(2), "meta": rows(3) }), Failed),
            (json!({ "results": rows(2), "meta_error": "TypeError" }), Failed),
            (json!({ "error": "SIGSEGV", "crashed": true, "meta": rows(2) }), Failed),
            (json!({ "error": "ValueError", "meta_error": "SIGSEGV", "meta_crashed": true }), Failed),
            (json!({ "error": "ValueError", "meta_error": "ValueError" }), NotChecked),
            (json!({ "error": "ValueError", "meta": rows(2) }), NotChecked),
            (json!({ "results": rows(2) }), NotChecked),
            (json!({ "results": [{ "value": 1 }], "meta": [{ "value": null }] }), NotChecked),
            (json!({ "results": [{ "value": 1 }], "meta": [{ "value": 1 }] }), Passed),
            (json!({ "results": [{ "value": 1 << 30 }], "meta": [{ "value": (1 << 30) + 1 }] }), Failed),
            (json!({ "results": [{ "value": true }], "meta": [{ "value": false }] }), Failed),
            (json!({ "results": [{ "value": 0.1_f32 }], "meta": [{ "value": 0.1 }] }), Passed),
            (json!({ "results": [{ "value": 0.1 }], "meta": [{ "value": 0.11 }] }), Failed),
            (json!({ "results": [{ "value": 1 }], "meta": [null] }), Failed),
        ] {
            assert_eq!(Judgement::of(&ran(fields.clone()), None).verdict(), verdict, "{fields}");
        }
    }

    #[test]
    fn a_call_passes_only_if_the_installed_op_was_compared() {
        let sound = || ran(json!({ "results": rows(2), "meta": rows(2) }));
        let refused = || ran(json!({ "error": "ValueError" }));
        let absent = || Outcome::failed("no such op".to_owned());
        let number = |value: i64| ran(json!({ "results": [{ "value": value }] }));
        let launch =
            |arguments| ran(json!({ "results": [], "kernels": [{ "name": "k", "arguments": arguments }] }));
        let untyped = || launch(json!([{ "type": null, "value": 1 }]));
        let integer = |value: i64| json!({ "type": "int64_t", "value": value });
        for (row, (ours, theirs, verdict)) in [
            (sound(), sound(), Passed),
            (ran(json!({ "results": rows(2) })), sound(), Passed),
            (sound(), absent(), NotChecked),
            (absent(), sound(), NotChecked),
            (ran(json!({ "results": rows(2), "meta": rows(3) })), absent(), Failed),
            (refused(), refused(), NotChecked),
            (refused(), sound(), Failed),
            (sound(), refused(), Failed),
            (number(1), number(1), Passed),
            (number(1), number(2), Failed),
            (launch(json!([integer(1)])), untyped(), Passed),
            (launch(json!([integer((1 << 32) + 1)])), untyped(), NotChecked),
            (launch(json!([integer(1), { "type": "double", "value": 0.5 }])), untyped(), NotChecked),
        ]
        .into_iter()
        .enumerate()
        {
            assert_eq!(Judgement::of(&ours, Some(&theirs)).verdict(), verdict, "row {row}");
        }
    }
}
