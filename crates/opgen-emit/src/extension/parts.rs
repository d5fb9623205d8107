//! A large package's C++ is in parts, a folder each. A part is one translation unit, so an edit to an op
//! compiles only its few neighbours again, and a full build runs in parallel.

use crate::context::Selected;
use crate::cpp::Code;
use crate::output::Build;
use crate::shards::Shards;
use crate::{File, Result};

/// The start of the path of each part's folder.
pub(super) const PREFIX: &str = "csrc/part_";

/// The files of each part whose paths end in `name`, which starts with `/`.
///
/// A part has up to about eight ops. Each part spends some seconds on torch's headers, so once there are sixteen they
/// grow to 32 ops first. The count only ever doubles, since a change to it moves ops.
pub(super) fn named(build: &Build<'_, '_>, name: &'static str) -> Shards {
    let ops = build.ops.len();
    let count = if ops <= 16 { 1 } else { ops.div_ceil(8).min(16).max(ops.div_ceil(32)).next_power_of_two() };
    Shards { count, around: ["csrc", name], numbered: "/part_" }
}

/// Makes such a file in each part for whose ops `render` has code. If there are several parts, empty ones get none.
pub(super) fn files<'a>(
    build: &Build<'_, 'a>,
    name: &'static str,
    render: impl Fn(&[&Selected<'a>]) -> Result<Option<Code>> + Sync,
) -> Result<Vec<File>> {
    let parts = named(build, name);
    parts.files(build.ops.iter().copied(), |ops| {
        if parts.count > 1 && ops.is_empty() { Ok(None) } else { render(ops) }
    })
}
