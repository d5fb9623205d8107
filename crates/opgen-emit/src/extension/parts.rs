//! A large package's C++ is in parts, a folder each. A part is one translation unit, so an edit to an op
//! compiles only its few neighbours again, and a full build runs in parallel.

use rayon::prelude::*;

use crate::context::Selected;
use crate::output::Build;
use crate::{File, Result, shards};

/// The start of the path of each part's folder.
pub(super) const PREFIX: &str = "csrc/part_";

/// A part has up to about eight ops. Each pays some seconds for torch's headers, so past sixteen parts they
/// grow to 32 ops first. The count only ever doubles, since a change to it moves ops.
fn count(build: &Build<'_, '_>) -> usize {
    let ops = build.ops.len();
    if ops <= 16 { 1 } else { ops.div_ceil(8).min(16).max(ops.div_ceil(32)).next_power_of_two() }
}

fn path(index: usize, count: usize, name: &str) -> String {
    if count == 1 { format!("csrc/{name}") } else { format!("{PREFIX}{index}/{name}") }
}

/// Of the file called `name` in the op's part.
pub(super) fn path_of(build: &Build<'_, '_>, selected: &Selected<'_>, name: &str) -> String {
    let count = count(build);
    path(shards::shard(selected.op.schema.base_name(), count), count, name)
}

/// A file called `name` in each part for whose ops `render` has a text.
pub(super) fn files<'a>(
    build: &Build<'_, 'a>,
    name: &str,
    render: impl Fn(&[&Selected<'a>]) -> Result<Option<String>> + Sync,
) -> Result<Vec<File>> {
    let count = count(build);
    let mut parts = vec![Vec::new(); count];
    for selected in &build.ops {
        parts[shards::shard(selected.op.schema.base_name(), count)].push(*selected);
    }
    let used = parts.par_iter().enumerate().filter(|(_, ops)| count == 1 || !ops.is_empty());
    let file = |(index, ops): (usize, &Vec<_>)| {
        Ok(render(ops)?.map(|text| File::new(path(index, count, name), &text)))
    };
    used.map(file).collect::<Vec<Result<_>>>().into_iter().filter_map(Result::transpose).collect()
}
