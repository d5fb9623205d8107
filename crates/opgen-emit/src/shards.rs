//! Spreads functions over files, so that they compile in parallel. An op's file depends on its name
//! alone, so no edit moves a function.

use rayon::prelude::*;

use crate::context::Selected;
use crate::cpp::Code;
use crate::{File, Result};

/// The files of one kind.
pub(crate) struct Shards {
    pub count: usize,
    /// The path of a file is these two, with `numbered` and its index between them if there are several.
    pub around: [&'static str; 2],
    pub numbered: &'static str,
}

impl Shards {
    /// `STEM_0.cpp` and so on, as a fork has them.
    pub fn of_stem(stem: &'static str, count: usize) -> Self {
        Self { count, around: [stem, ".cpp"], numbered: "_" }
    }

    /// `render` is given the ops of one file, and may leave that file out.
    pub fn files<'a, 'b: 'a>(
        &self,
        ops: impl IntoIterator<Item = &'a Selected<'b>>,
        render: impl Fn(&[&Selected<'b>]) -> Result<Option<Code>> + Sync,
    ) -> Result<Vec<File>> {
        let mut shards = vec![Vec::new(); self.count.max(1)];
        ops.into_iter().for_each(|selected| shards[self.index(selected)].push(selected));
        let file = |(index, ops): (usize, &Vec<_>)| {
            Ok(render(ops)?.map(|code| File::of_code(self.path(index), code)))
        };
        let files: Vec<Result<_>> = shards.par_iter().enumerate().map(file).collect();
        files.into_iter().filter_map(Result::transpose).collect()
    }

    pub fn path_of(&self, selected: &Selected<'_>) -> String {
        self.path(self.index(selected))
    }

    fn path(&self, index: usize) -> String {
        self.around.join(&if self.count > 1 { format!("{}{index}", self.numbered) } else { String::new() })
    }

    fn index(&self, selected: &Selected<'_>) -> usize {
        hash(selected.op.schema.base_name()) % self.count.max(1)
    }
}

/// Chooses the file for a name. The hash is FNV-1a, which unlike the standard library's is the same in every release.
fn hash(name: &str) -> usize {
    let hash =
        name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ hash >> 16) as usize
}
