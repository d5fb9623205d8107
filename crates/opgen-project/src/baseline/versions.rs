//! Torch versions as the baseline spells them. They keep their meaning when `all_version` changes.

use std::fmt;

use opgen_model::Version;

/// The first and the last version of each run.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Versions(Vec<(Version, Version)>);

impl Versions {
    /// Returns `None` if there are no versions. A run skips no release, so it never covers one that is listed later.
    pub fn new(ascending: impl Iterator<Item = Version>) -> Option<Self> {
        let versions: Vec<Version> = ascending.collect();
        let runs = versions.chunk_by(|one, next| one.major == next.major && one.minor + 1 == next.minor);
        (!versions.is_empty()).then(|| Self(runs.map(|run| (run[0], run[run.len() - 1])).collect()))
    }

    /// Reads `v2.1 to v2.4, v2.7`.
    pub fn parse(text: &str) -> Option<Self> {
        let run = |text: &str| {
            let (first, last) = text.split_once(" to ").unwrap_or((text, text));
            tag(first).zip(tag(last))
        };
        text.split(", ").map(run).collect::<Option<_>>().map(Self)
    }

    pub fn add(&mut self, first: Version, last: Version) {
        self.0.push((first, last));
    }

    /// A message's run, unlike a line's, may skip releases that the specs do not list. `listed` tells which.
    pub fn covers(&self, other: &Self, listed: Option<&Self>) -> bool {
        let is_within = |&(first, last): &(Version, Version)| {
            self.0.iter().any(|&(from, to)| from <= first && last <= to)
        };
        other.0.iter().all(|run @ &(first, last)| {
            let pieces = listed.iter().flat_map(|listed| &listed.0);
            let pieces: Vec<_> = pieces
                .map(|&(from, to)| (from.max(first), to.min(last)))
                .filter(|(from, to)| from <= to)
                .collect();
            is_within(run) || (!pieces.is_empty() && pieces.iter().all(is_within))
        })
    }
}

/// A version in the one spelling that opgen writes.
pub(super) fn tag(word: &str) -> Option<Version> {
    Version::parse(word).filter(|version| version.tag() == word)
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = |&(first, last): &(Version, Version)| match first == last {
            true => first.tag(),
            false => format!("{} to {}", first.tag(), last.tag()),
        };
        f.write_str(&self.0.iter().map(run).collect::<Vec<_>>().join(", "))
    }
}
