//! Which findings are likely. A kernel that does nothing accepts illegal calls, so most differences on made-up calls
//! are no fault. Every rule that tells them apart is here.

use std::collections::HashSet;
use std::fmt;

use itertools::Itertools;
use opgen_model::SampleValue;
use opgen_syntax::is_word_character;

use super::difference::{Kind, Topic};
use super::request::{Change, Origin};
use super::verdict::{Traced, Verdict};

/// Why a legal call very probably shows a finding. The strongest reason comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Written,
    CpuAccepts,
    Slip,
    Option,
    NearlyAll,
    NeverAgrees,
    Contiguous,
    Crash,
    Harmless,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Written => "a person wrote the call",
            Self::CpuAccepts => "the CPU accepts the call",
            Self::Slip => "the error is a slip in Meta's Python, and no refusal",
            Self::Option => "it comes and goes with one option",
            Self::NearlyAll => "it shows on nearly all tensors that were tried",
            Self::NeverAgrees => "Meta was right on no call at all",
            Self::Contiguous => "the strides differ on the plainest call, whose sizes agree",
            Self::Crash => "even a bad call has to raise an error",
            Self::Harmless => "it comes with a change to the tensors that few kernels mind",
        })
    }
}

/// A schema allows each of these, whatever the other arguments are.
const OPTIONS: [Change; 3] = [Change::Flag, Change::Optional, Change::Mode];

/// What the calls of one op say about one topic.
pub(super) struct Evidence<'a, 'b> {
    pub run: &'a [Traced],
    /// The indices in `run` of the op's calls.
    pub calls: &'b [usize],
    pub topic: Topic,
}

impl Evidence<'_, '_> {
    pub fn showing(&self) -> impl Iterator<Item = usize> {
        self.calls.iter().copied().filter(|&index| self.shows(index))
    }

    /// Why the call at `index`, which shows the topic, is to be believed.
    pub fn reason(&self, index: usize) -> Option<Reason> {
        let call = &self.run[index];
        if call.request.origin.is_written() {
            return Some(Reason::Written);
        } else if call.request.is_official {
            // Most kernels refuse complex numbers, whatever the adapter has allocated for them.
            let is_complex =
                call.request.sample.0.iter().any(|(_, value)| value.to_string().contains("complex"));
            return (!is_complex || self.distance(index) == 0).then_some(Reason::CpuAccepts);
        }
        let is_plain = self.changes(index).all(is_harmless);
        let by_option =
            || is_plain && self.agreeing_neighbours(index).any(|(_, change)| OPTIONS.contains(&change));
        let by_tensors = || is_plain && self.parent(index).is_some_and(|(from, _)| self.agrees(from));
        let error = call.outcome.meta_error.as_deref().unwrap_or_default();
        let reasons = match self.topic.kind {
            Kind::Behaviour => vec![(Reason::Option, true)],
            Kind::Crash => vec![(Reason::Crash, !self.changes(index).contains(&Change::OneTensor))],
            Kind::MetaRaises => vec![
                (Reason::Slip, is_slip(error)),
                (Reason::Option, error.starts_with("TypeError") && by_option()),
                // Beside other optionals, this error often means that two of them belong together.
                (Reason::Option, error.contains("'NoneType'") && is_plain && self.is_barest(index)),
                (
                    Reason::NeverAgrees,
                    self.distance(index) == 0
                        && self.never_agrees()
                        && (is_unmeant(error) || self.is_blind(error)),
                ),
            ],
            Kind::Presence | Kind::Size | Kind::Dtype | Kind::Strides => vec![
                (Reason::Option, by_option()),
                (Reason::NearlyAll, self.is_on_nearly_all(index)),
                (Reason::Contiguous, self.topic.kind == Kind::Strides && self.distance(index) == 0),
                (Reason::Harmless, by_tensors()),
            ],
        };
        reasons.into_iter().find_map(|(reason, holds)| holds.then_some(reason))
    }

    /// The calls one change away from that at `index` which were compared and do not show the topic.
    pub fn agreeing_neighbours(&self, index: usize) -> impl Iterator<Item = (usize, Change)> {
        let children = self.calls.iter().filter_map(move |&other| {
            self.parent(other).filter(|(from, _)| *from == index).map(|(_, change)| (other, change))
        });
        self.parent(index).into_iter().chain(children).filter(|&(other, _)| self.agrees(other))
    }

    /// Orders the calls that could be shown. A start counts as smallest, since it is the likeliest to be legal, and the
    /// earliest is the search's best.
    pub fn size(&self, index: usize) -> Option<(usize, usize, bool, u64)> {
        let sample = &self.run[index].request.sample;
        let count =
            |shape: &[u32]| shape.iter().fold(1, |count: u64, &size| count.saturating_mul(size.into()));
        let elements = sample.shapes().into_iter().map(count).fold(0, u64::saturating_add);
        // A call with an empty tensor would suggest that the fault needs one.
        let has_empty = sample.shapes().iter().any(|shape| shape.contains(&0));
        Some((self.distance(index), sample.0.len(), has_empty, elements))
            .filter(|(distance, ..)| *distance > 0)
    }

    /// How many changes the call is from a start.
    fn distance(&self, index: usize) -> usize {
        self.changes(index).count()
    }

    fn shows(&self, index: usize) -> bool {
        self.run[index].judgement.topics().contains(&self.topic)
    }

    /// A result that is wrong in another way does not count as right.
    fn agrees(&self, index: usize) -> bool {
        let call = &self.run[index];
        let is_of_result = |other: Topic| {
            other.kind != Kind::Strides && other.result.is_some() && other.result == self.topic.result
        };
        call.is_clear_of(self.topic) && !call.judgement.topics().any(is_of_result)
    }

    fn parent(&self, index: usize) -> Option<(usize, Change)> {
        match self.run[index].request.origin {
            Origin::MadeUp { from, change } => from.zip(change),
            Origin::Written(_) => None,
        }
    }

    fn changes(&self, index: usize) -> impl Iterator<Item = Change> {
        std::iter::successors(self.parent(index), |&(from, _)| self.parent(from)).map(|(_, change)| change)
    }

    /// Whether no call of the op gives fewer arguments.
    fn is_barest(&self, index: usize) -> bool {
        let given = |&index: &usize| {
            self.run[index].request.sample.0.iter().filter(|(_, value)| *value != SampleValue::None).count()
        };
        self.calls.iter().map(given).min() == Some(given(&index))
    }

    /// Whether Meta raised that same error on every call, and blamed none of its arguments.
    fn is_blind(&self, error: &str) -> bool {
        let words: HashSet<&str> = error.split(|c| !is_word_character(c)).collect();
        let mut calls =
            self.calls.iter().map(|&index| &self.run[index]).filter(|call| call.outcome.results.is_some());
        calls.all(|Traced { request, outcome, .. }| {
            outcome.meta_error.as_deref() == Some(error)
                && request.sample.0.iter().all(|(name, _)| !words.contains(name.as_str()))
        })
    }

    fn never_agrees(&self) -> bool {
        self.calls.iter().all(|&index| self.run[index].judgement.verdict() != Verdict::Passed)
    }

    /// Whether the call is a start, and nine in ten of the calls with a start's options show the topic too.
    fn is_on_nearly_all(&self, index: usize) -> bool {
        let keeps_options = |index: &usize| {
            let is_of_arguments = |change| matches!(change, Change::DtypeCode | Change::Number);
            !self.changes(*index).any(|change| OPTIONS.contains(&change) || is_of_arguments(change))
        };
        let agreeing =
            || self.calls.iter().copied().filter(keeps_options).filter(|&other| self.agrees(other));
        self.distance(index) == 0 && self.showing().filter(keeps_options).count() >= 9 * agreeing().count()
    }
}

/// Whether a legal call very probably stays legal.
fn is_harmless(change: Change) -> bool {
    OPTIONS.contains(&change) || matches!(change, Change::Precision | Change::Strides)
}

/// Whether Meta died of a mistake in its own code, which no call can be blamed for.
fn is_slip(error: &str) -> bool {
    let is_of_parameters =
        error.starts_with("TypeError") && error.contains(" argument") && error.contains("() ");
    is_of_parameters || error.starts_with("NameError") || error.starts_with("UnboundLocalError")
}

/// Whether Python raised the error, and not a check that Meta's author wrote.
fn is_unmeant(error: &str) -> bool {
    ["AttributeError", "IndexError", "KeyError"].iter().any(|name| error.starts_with(name))
}
