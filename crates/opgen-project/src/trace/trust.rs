//! Which findings are likely. A kernel that does nothing accepts illegal calls, so most differences on made-up calls
//! are no fault. Every rule that tells them apart is here.

use std::fmt;

use itertools::Itertools;

use super::difference::{Kind, Topic};
use super::request::{Change, Origin};
use super::verdict::Traced;

/// Why a legal call very probably shows a finding. The strongest reason comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Written,
    Slip,
    Option,
    NearlyAll,
    Crash,
    Layout,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Written => "a person wrote the call",
            Self::Slip => "the error is a slip in Meta's Python, and no refusal",
            Self::Option => "it comes and goes with one option",
            Self::NearlyAll => "nearly all calls show it",
            Self::Crash => "the call ends a fresh process too",
            Self::Layout => "only the layout of the inputs changed",
        })
    }
}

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
        }
        let by = |changes: &[Change]| {
            self.is_plain(index)
                && self.agreeing_neighbours(index).any(|(_, change)| changes.contains(&change))
        };
        let reasons = match self.topic.kind {
            Kind::Behaviour => vec![(Reason::Option, true)],
            Kind::MetaRaises => vec![(Reason::Slip, call.outcome.meta_error.as_deref().is_some_and(is_slip))],
            Kind::Crash => {
                vec![(Reason::Crash, call.outcome.meta_error.is_none() || call.outcome.meta_crashed)]
            }
            Kind::Presence | Kind::Size | Kind::Dtype | Kind::Strides => vec![
                (Reason::Option, by(&[Change::Flag, Change::Optional])),
                (Reason::NearlyAll, self.is_on_nearly_all()),
                (Reason::Layout, by(&[Change::Strides])),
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

    /// How many changes the call is from a start.
    pub fn distance(&self, index: usize) -> usize {
        self.changes(index).count()
    }

    fn shows(&self, index: usize) -> bool {
        self.run[index].judgement.topics().contains(&self.topic)
    }

    fn agrees(&self, index: usize) -> bool {
        let call = &self.run[index];
        let is_tried = if self.topic.kind == Kind::Crash {
            call.outcome.results.is_some()
        } else {
            call.judgement.was_compared()
        };
        is_tried && !self.shows(index)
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

    /// Whether only changes that keep a legal call legal lead to the call.
    fn is_plain(&self, index: usize) -> bool {
        self.changes(index).all(|change| matches!(change, Change::Flag | Change::Optional | Change::Strides))
    }

    fn is_on_nearly_all(&self) -> bool {
        self.showing().count() >= 9 * self.calls.iter().filter(|&&index| self.agrees(index)).count()
    }
}

/// Whether Meta died of a mistake in its own code. An `AttributeError` on `None` is no such thing, since it often means
/// that two optionals belong together.
fn is_slip(error: &str) -> bool {
    let is_of_parameters =
        error.starts_with("TypeError") && error.contains(" argument") && error.contains("() ");
    is_of_parameters || error.starts_with("NameError") || error.starts_with("UnboundLocalError")
}
