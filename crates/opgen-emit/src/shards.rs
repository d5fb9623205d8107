//! Spreads functions over files, so that they compile in parallel. An op's file depends on its name
//! alone, so no edit moves a function.

use rayon::prelude::*;

use crate::context::Selected;
use crate::{File, Result};

/// `render` is given the ops of one file.
pub(crate) fn files<'a, 'b>(
    stem: &str,
    count: usize,
    ops: impl IntoIterator<Item = &'a Selected<'b>>,
    render: impl Fn(&[&Selected<'b>]) -> Result<String> + Sync,
) -> Result<Vec<File>>
where
    'b: 'a,
{
    let mut shards = vec![Vec::new(); count.max(1)];
    for selected in ops {
        shards[shard(selected.op.schema.base_name(), count)].push(selected);
    }
    let file = |(index, ops): (usize, &Vec<_>)| Ok(File::new(path(stem, index, count), &render(ops)?));
    shards.par_iter().enumerate().map(file).collect::<Vec<_>>().into_iter().collect()
}

pub(crate) fn path_of(stem: &str, count: usize, selected: &Selected<'_>) -> String {
    path(stem, shard(selected.op.schema.base_name(), count), count)
}

fn path(stem: &str, index: usize, count: usize) -> String {
    if count > 1 { format!("{stem}_{index}.cpp") } else { format!("{stem}.cpp") }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
pub(crate) fn shard(name: &str, count: usize) -> usize {
    let hash =
        name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ hash >> 16) as usize % count.max(1)
}
