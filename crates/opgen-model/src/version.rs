//! Torch versions, and the sets of them in which a part of a spec holds.

use std::fmt;

pub use opgen_syntax::VersionSet;

/// A minor release of torch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// What a spec says of earlier versions is read and ignored.
    pub const OLDEST: Self = Self { major: 2, minor: 1 };
    /// The last version that opgen's C++ is known to compile against. Specs may list later ones.
    pub const NEWEST: Self = Self { major: 2, minor: 14 };

    /// Reads a version as people give it: `2.7`, `v2.7`, `2.7.1` or `2.7.1.post4+git1a2b`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().trim_start_matches(['v', 'V']).split(['.', '+']);
        Some(Self { major: parts.next()?.parse().ok()?, minor: parts.next()?.parse().ok()? })
    }

    /// Spells it as a spec does, as in `v2.7`.
    pub fn tag(self) -> String {
        format!("v{self}")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The versions of `all_version` that opgen serves, oldest first.
#[derive(Clone, Debug)]
pub struct Timeline {
    versions: Vec<Version>,
    /// The versions that `warn_for` leaves out.
    ignored: VersionSet,
}

impl Timeline {
    /// Returns `None` if there is no version to serve, or more than a [`VersionSet`] holds.
    pub(crate) fn new(listed: &[Version]) -> Option<Self> {
        let served: Vec<Version> =
            listed.iter().copied().filter(|&version| version >= Version::OLDEST).collect();
        (1..=u128::BITS as usize)
            .contains(&served.len())
            .then_some(Self { versions: served, ignored: VersionSet::default() })
    }

    pub(crate) fn oldest() -> Self {
        Self { versions: vec![Version::OLDEST], ignored: VersionSet::default() }
    }

    pub(crate) fn warn_only_for(&mut self, versions: VersionSet) {
        self.ignored = self.all() - versions;
    }

    /// Narrows `versions` to those for which warnings are wanted.
    pub fn watched(&self, versions: VersionSet) -> VersionSet {
        versions - self.ignored
    }

    pub fn versions(&self) -> &[Version] {
        &self.versions
    }

    pub fn newest(&self) -> Version {
        self.versions[self.versions.len() - 1]
    }

    /// The last version that is not after `version`, or else the first.
    pub fn nearest(&self, version: Version) -> Version {
        self.versions.iter().copied().rfind(|&listed| listed <= version).unwrap_or(self.versions[0])
    }

    pub fn all(&self) -> VersionSet {
        VersionSet(u128::MAX >> (u128::BITS as usize - self.versions.len()))
    }

    /// The set of one version, which is empty if the version is not served.
    pub fn only(&self, version: Version) -> VersionSet {
        VersionSet(self.versions.iter().position(|&other| other == version).map_or(0, |bit| 1 << bit))
    }

    pub fn select(&self, holds: impl Fn(Version) -> bool) -> VersionSet {
        self.versions
            .iter()
            .enumerate()
            .filter(|&(_, &version)| holds(version))
            .map(|(bit, _)| VersionSet(1 << bit))
            .collect()
    }

    pub fn members(&self, set: VersionSet) -> impl Iterator<Item = Version> {
        self.versions
            .iter()
            .enumerate()
            .filter(move |(bit, _)| set.0 >> bit & 1 == 1)
            .map(|(_, &version)| version)
    }

    /// Words a set for a message, as in `v2.1 to v2.4, v2.7`.
    pub fn describe(&self, set: VersionSet) -> String {
        let marked: Vec<(Version, bool)> =
            self.versions.iter().map(|&version| (version, self.only(version).meets(set))).collect();
        let run = |run: &[(Version, bool)]| match run {
            [(only, true)] => Some(only.tag()),
            [(first, true), .., (last, _)] => Some(format!("{} to {}", first.tag(), last.tag())),
            _ => None,
        };
        marked.chunk_by(|a, b| a.1 == b.1).filter_map(run).collect::<Vec<_>>().join(", ")
    }
}
