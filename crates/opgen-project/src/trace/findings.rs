//! The differences of a run, gathered into one finding for each op, result and kind.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use opgen_syntax::Code;
use serde::Serialize;

use super::difference::{Kind, Topic};
use super::request::Origin;
use super::trust::{Evidence, Reason};
use super::verdict::Traced;

pub struct Finding<'a> {
    pub topic: Topic,
    /// Why a legal call very probably shows it, if one does.
    pub likely: Option<Reason>,
    /// The smallest call that shows it for that reason.
    pub call: &'a Traced,
    /// A call that differs from that one in one thing, and does not show it.
    pub neighbour: Option<&'a Traced>,
    /// How many calls show it.
    pub count: usize,
}

/// How many ops were chosen, took a call, and had a call compared.
#[derive(Serialize)]
pub struct Coverage {
    pub ops: usize,
    pub ran: usize,
    pub compared: usize,
}

pub fn findings(run: &[Traced]) -> Vec<Finding<'_>> {
    findings_among(run, |_, _| true)
}

/// Only the calls for whose index and topic `counts` holds can show a finding. The others are still evidence.
pub(super) fn findings_among(run: &[Traced], counts: impl Fn(usize, Topic) -> bool) -> Vec<Finding<'_>> {
    let mut by_op: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, call) in run.iter().enumerate() {
        by_op.entry(&call.request.op).or_default().push(index);
    }
    let mut found = Vec::new();
    for calls in by_op.values() {
        let topics: BTreeSet<Topic> = calls.iter().flat_map(|&index| run[index].judgement.topics()).collect();
        found.extend(
            topics.into_iter().filter_map(|topic| Finding::of(&Evidence { run, calls, topic }, &counts)),
        );
    }
    found.sort_by_key(Finding::rank);
    found
}

impl<'a> Finding<'a> {
    fn of(evidence: &Evidence<'a, '_>, counts: impl Fn(usize, Topic) -> bool) -> Option<Self> {
        let showing = evidence.showing().filter(|&index| counts(index, evidence.topic));
        let showing = showing.map(|index| (evidence.reason(index), index)).collect_vec();
        let &(likely, index) = showing
            .iter()
            .min_by_key(|&&(reason, index)| (reason.is_none(), reason, evidence.size(index)))?;
        Some(Self {
            topic: evidence.topic,
            likely,
            call: &evidence.run[index],
            neighbour: evidence.agreeing_neighbours(index).next().map(|(other, _)| &evidence.run[other]),
            count: showing.len(),
        })
    }

    /// Likely findings come first. Among them, crashes on made-up calls come late, and strides last.
    pub(super) fn rank(&self) -> (bool, bool, bool) {
        (self.likely.is_none(), self.is_of_strides(), self.likely == Some(Reason::Crash))
    }

    pub fn op(&self) -> &'a str {
        &self.call.request.op
    }

    pub(super) fn code(&self) -> Code {
        match self.topic.kind.code() {
            Code::MetaDiffers if self.call.request.is_official => Code::CpuDiffers,
            code => code,
        }
    }

    pub fn is_of_strides(&self) -> bool {
        self.topic.kind == Kind::Strides
    }

    pub fn is_made_up(&self) -> bool {
        matches!(self.call.request.origin, Origin::MadeUp { .. })
    }

    pub fn message(&self) -> String {
        self.call.judgement.about(self.topic).join("; ")
    }
}

impl Coverage {
    pub fn of(run: &[Traced], uncalled: &[String]) -> Self {
        let ops = |counts: fn(&Traced) -> bool| {
            run.iter().filter(|call| counts(call)).map(|call| &call.request.op).unique().count()
        };
        Self {
            ops: ops(|_| true) + uncalled.len(),
            ran: ops(|call| call.outcome.results.is_some()),
            compared: ops(|call| call.judgement.was_compared()),
        }
    }
}
