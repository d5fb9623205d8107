//! Sets of versions as the compatibility test spells them: `all_version`, or tags such as `v2.7`, of
//! which the last may be followed by `newest` for every later version.

use crate::{Timeline, Version, VersionSet};

pub const ALL: &str = "all_version";
const NEWEST: &str = "newest";

pub fn exact(versions: VersionSet, timeline: &Timeline) -> Vec<String> {
    timeline.members(versions).map(Version::tag).collect()
}

pub fn open_ended(versions: VersionSet, timeline: &Timeline) -> Vec<String> {
    let last_absent = timeline.members(timeline.all() - versions).last();
    let (open, closed): (Vec<Version>, Vec<Version>) =
        timeline.members(versions).partition(|&version| Some(version) > last_absent);
    let tags = closed.iter().chain(open.first()).map(|version| version.tag());
    tags.chain(open.first().map(|_| NEWEST.to_owned())).collect()
}

pub fn read(tags: &[impl AsRef<str>], timeline: &Timeline) -> VersionSet {
    let mut previous = None;
    let mut versions = VersionSet::default();
    for tag in tags.iter().map(AsRef::as_ref) {
        let named = Version::parse(tag);
        versions = versions
            | timeline.select(|version| match tag {
                ALL => true,
                NEWEST => previous.is_some_and(|first| version >= first),
                _ => Some(version) == named,
            });
        previous = named;
    }
    versions
}

/// Whether the tag is for a version that the specs do not serve, such as `v1.11`.
pub fn is_foreign(tag: &str, timeline: &Timeline) -> bool {
    tag != NEWEST && read(&[tag], timeline).is_empty()
}
