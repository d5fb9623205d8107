//! The same calls, made in the work tree and at a revision: what each op now does differently, and which findings came
//! or went.

use std::collections::{HashMap, HashSet};
use std::ptr;

use opgen_syntax::Span;

use super::compare;
use super::findings::{Finding, findings, findings_among};
use super::outcome::Outcome;
use super::request::{Origin, Request};
use super::verdict::Traced;

/// Both lists have the same calls, in the same order.
pub struct Against<'a> {
    pub revision: &'a str,
    pub now: &'a [Traced],
    pub before: &'a [Traced],
}

/// One way in which an op's two sides differ.
pub struct Behaviour<'a> {
    /// The first call that shows it.
    pub call: &'a Request,
    pub message: String,
}

/// Adds the calls of another run that `run` lacks. `entry` gives the place of an op that the work tree has.
pub fn merge(run: &mut Vec<Request>, others: Vec<Request>, entry: impl Fn(&str) -> Option<Span>) {
    let key = |call: &Request| (call.line(), call.machine.to_string(), call.origin.is_written());
    let mut places: HashMap<_, usize> = run.iter().map(key).zip(0..).collect();
    let mut moved: Vec<Option<usize>> = Vec::new();
    for call in others {
        let entry = entry(&call.op).filter(|_| call.obstacle.is_none());
        let place = entry.map(|entry| {
            *places.entry(key(&call)).or_insert_with(|| {
                // The other run's places are in files that this one has not read.
                let origin = match call.origin {
                    Origin::Written(_) => Origin::Written(entry),
                    Origin::MadeUp { from, change } => {
                        Origin::MadeUp { from: from.and_then(|from| *moved.get(from)?), change }
                    }
                };
                run.push(Request { origin, entry: Some(entry), ..call });
                run.len() - 1
            })
        });
        moved.push(place);
    }
}

impl<'a> Against<'a> {
    /// A fault that the revision has too is new if it now shows on a call that was right there.
    pub fn new_findings(&self) -> Vec<Finding<'a>> {
        let earlier = findings(self.before);
        let mut spread = findings_among(self.now, |index, topic| self.before[index].is_clear_of(topic));
        let new = findings(self.now).into_iter().filter_map(|finding| {
            if !earlier.iter().any(|other| covers(other, &finding)) {
                return Some(finding);
            }
            let place = spread.iter().position(|other| is_same(other, &finding))?;
            Some(spread.swap_remove(place))
        });
        let mut new: Vec<_> = new.collect();
        new.sort_by_key(Finding::rank);
        new
    }

    /// The revision's findings that are gone. One whose call could not be judged again is not among them.
    pub fn mended_findings(&self) -> Vec<Finding<'a>> {
        let (mut mended, left) = (findings(self.before), findings(self.now));
        mended.retain(|finding| {
            let is_cured = |(now, _): (&Traced, _)| {
                let Outcome { was_run, results, crashed, .. } = &now.outcome;
                now.is_clear_of(finding.topic) || *was_run && results.is_none() && !crashed
            };
            !left.iter().any(|other| covers(other, finding))
                && self
                    .pairs(finding.op())
                    .find(|(_, before)| ptr::eq(*before, finding.call))
                    .is_some_and(is_cured)
        });
        mended
    }

    /// Each distinct difference. Those on calls that both sides take come first.
    pub fn behaviour(&self, op: &str) -> Vec<Behaviour<'a>> {
        let mut pairs: Vec<_> = self.comparable(op).collect();
        pairs.sort_by_key(|(now, before)| now.outcome.results.is_none() || before.outcome.results.is_none());
        let (sides, mut seen, mut found) = (["the work tree", self.revision], HashSet::new(), Vec::new());
        for (Traced { request, outcome: now, .. }, Traced { outcome: before, .. }) in pairs {
            let has_meta =
                |side: &Outcome| (side.meta.is_some() && !side.has_unused_meta) || side.meta_error.is_some();
            let of_meta =
                (now.results.is_some() && before.results.is_some() && has_meta(now) != has_meta(before))
                    .then(|| format!("only {} has a Meta", sides[usize::from(has_meta(before))]));
            for message in compare::adapters(sides, now, before).into_iter().chain(of_meta) {
                // Other calls say the same of the same argument or result, with their own sizes and dtypes.
                let subject = match message.split_once(" is ") {
                    Some((subject, _)) => subject.to_owned(),
                    None => message.replace(|c: char| c.is_ascii_digit(), ""),
                };
                found.extend(seen.insert(subject).then_some(Behaviour { call: request, message }));
            }
        }
        found
    }

    /// How many calls of the op were compared: between the sides, or with Meta if the op `is_new`. If none was, why.
    pub fn compared(&self, op: &str, is_new: bool) -> Result<usize, String> {
        let count = match is_new {
            true => self.pairs(op).filter(|(now, _)| now.judgement.was_compared()).count(),
            false => self.comparable(op).count(),
        };
        let best = self.pairs(op).min_by_key(|(now, _)| now.outcome.results.is_none());
        match best {
            _ if count > 0 => Ok(count),
            Some((now, before)) if !is_new && now.outcome.was_run && !before.outcome.was_run => {
                Err(format!("at {}, {}", self.revision, before.outcome.error.as_deref().unwrap_or_default()))
            }
            Some((Traced { judgement, outcome, .. }, _)) => {
                let errors = outcome.error.as_deref().or(outcome.meta_error.as_deref());
                Err(judgement.reason().or(errors).unwrap_or_default().to_owned())
            }
            None => Err("no call of it could be made".to_owned()),
        }
    }

    /// Whether the work tree cannot build the op, though the revision could, or it is a custom op that `is_new`.
    pub fn is_broken(&self, op: &str, is_new: bool) -> bool {
        let was_sound =
            |(now, before): (&Traced, &Traced)| before.outcome.was_run || is_new && !now.request.is_official;
        self.pairs(op).all(|(now, _)| !now.outcome.was_run) && self.pairs(op).any(was_sound)
    }

    fn pairs(&self, op: &str) -> impl Iterator<Item = (&'a Traced, &'a Traced)> {
        self.now.iter().zip(self.before).filter(move |(now, _)| now.request.op == op)
    }

    /// Two refusals say nothing, since nobody relies on their words.
    fn comparable(&self, op: &str) -> impl Iterator<Item = (&'a Traced, &'a Traced)> {
        self.pairs(op).filter(|(now, before)| {
            let sides = [&now.outcome, &before.outcome];
            sides.iter().all(|side| side.was_run) && sides.iter().any(|side| side.results.is_some())
        })
    }
}

fn is_same(one: &Finding<'_>, other: &Finding<'_>) -> bool {
    one.op() == other.op() && one.topic == other.topic
}

/// As in a baseline, a doubtful finding does not stand for a likely one.
fn covers(one: &Finding<'_>, other: &Finding<'_>) -> bool {
    is_same(one, other) && (one.likely.is_some() || other.likely.is_none())
}

#[cfg(test)]
mod tests {
    use opgen_model::{Sample, SampleValue, Soc};
    use serde_json::{Value, json};

    use super::*;
    use crate::trace::Machine;

    fn request(n: i64, origin: Origin) -> Request {
        let machine = Machine::new(Soc::DEFAULT, None);
        let sample = Sample(vec![("n".to_owned(), SampleValue::Int(n))]);
        Request {
            op: "f".to_owned(),
            sample,
            obstacle: None,
            machine,
            origin,
            entry: None,
            is_official: false,
        }
    }

    /// Each letter is a written call: `r` is right, `w` has a wrong Meta, `m` has none, `x` is refused, `-` is unbuilt.
    fn run(letters: &str) -> Vec<Traced> {
        let rows = |count: i64| json!([{ "size": [count], "dtype": "float32", "stride": [1] }]);
        let call = |(letter, n)| {
            let fields: Value = match letter {
                'r' => json!({ "results": rows(2), "meta": rows(2) }),
                'w' => json!({ "results": rows(2), "meta": rows(3) }),
                'm' => json!({ "results": rows(2) }),
                _ => json!({ "error": "no" }),
            };
            let outcome = Outcome { was_run: letter != '-', ..serde_json::from_value(fields).unwrap() };
            Traced::judge(request(n, Origin::Written(Span::default())), outcome, None)
        };
        letters.chars().zip(0..).map(call).collect()
    }

    #[test]
    fn a_finding_is_new_or_mended_only_on_evidence() {
        // The counts are of new findings, mended ones and behaviours.
        for (before, now, counts, is_checked) in [
            ("rr", "rr", [0, 0, 0], true),
            ("rr", "rw", [1, 0, 0], true),
            ("wr", "wr", [0, 0, 0], true),
            ("wr", "ww", [1, 0, 0], true),
            ("wx", "ww", [0, 0, 1], true),
            ("ww", "rw", [0, 0, 0], true),
            ("wr", "rr", [0, 1, 0], true),
            ("wr", "xr", [0, 1, 1], true),
            ("ww", "mm", [0, 0, 1], true),
            ("ww", "--", [0, 0, 0], false),
            ("--", "rw", [1, 0, 0], false),
            ("xx", "xx", [0, 0, 0], false),
        ] {
            let against = Against { revision: "HEAD", now: &run(now), before: &run(before) };
            let found =
                [against.new_findings().len(), against.mended_findings().len(), against.behaviour("f").len()];
            assert_eq!(
                (found, against.compared("f", false).is_ok()),
                (counts, is_checked),
                "{before} to {now}"
            );
        }
    }

    #[test]
    fn an_op_is_broken_only_if_it_was_sound_or_is_new() {
        for (before, now, is_new, is_broken) in [
            ("rx", "--", false, true),
            ("--", "--", true, true),
            ("--", "--", false, false),
            ("rr", "x-", false, false),
        ] {
            let against = Against { revision: "HEAD", now: &run(now), before: &run(before) };
            assert_eq!(against.is_broken("f", is_new), is_broken, "{before} to {now}");
        }
    }

    #[test]
    fn a_merged_call_keeps_the_call_that_it_came_from() {
        let from = |from| Origin::MadeUp { from, change: None };
        let mut run = vec![request(1, from(None)), request(2, from(Some(0)))];
        merge(&mut run, vec![request(2, from(None)), request(3, from(Some(0)))], |_| Some(Span::default()));
        assert!(matches!(run[..], [_, _, Request { origin: Origin::MadeUp { from: Some(1), .. }, .. }]));
    }
}
