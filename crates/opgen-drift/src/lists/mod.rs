//! The two JSON files that op-plugin's compatibility test reads.

mod allowlist;
mod json;
mod schemas;

use opgen_model::{Timeline, Version, VersionSet};
use opgen_syntax::FileId;

pub use allowlist::Allowlist;
pub use schemas::check as check_schemas;

/// One of the two files.
#[derive(Clone, Copy, Debug)]
pub struct List {
    pub file: FileId,
    /// What `generate` will make of it, in an adopted fork. Nothing that this has is missing.
    pub merged: Option<FileId>,
}

/// `all_version`, or tags such as `v2.7`, where a `newest` continues the one before it.
fn versions(tags: &[String], timeline: &Timeline) -> VersionSet {
    let names = |at: usize, version| match tags[at].as_str() {
        "all_version" => true,
        "newest" => {
            tags[..at].last().and_then(|tag| Version::parse(tag)).is_some_and(|first| version >= first)
        }
        tag => Version::parse(tag) == Some(version),
    };
    timeline.select(|version| (0..tags.len()).any(|at| names(at, version)))
}
