//! Writes a file set to disk and leaves everything else there alone. A [`Plan`] is worked out by reading alone, so
//! `--check` and a real run can't disagree, and a refusal comes before the first write.

mod apply;
mod diff;
mod journal;
mod lock;
mod record;
mod survey;
#[cfg(test)]
mod tests;
mod tree;

use std::cell::Cell;
use std::path::Path;

use lock::Lock;
use survey::Changes;
pub use survey::LeftAlone;
use tree::Tree;

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Write,
    /// Creates and changes nothing, not even the output folder or what a killed run left.
    Check,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
}

pub struct Plan<'a> {
    tree: Tree,
    changes: Changes<'a>,
    /// It is held for as long as the plan may be applied.
    lock: Cell<Option<Lock>>,
}

impl Plan<'_> {
    /// Waits for any other run that is writing to `out`. In write mode, a killed run is then repaired, and
    /// other runs wait in turn until this plan is applied or dropped.
    pub fn new(out: &Path, mode: Mode) -> Result<Self> {
        let out = if out.as_os_str().is_empty() { Path::new(".") } else { out };
        let lock = Lock::acquire(out, mode)?;
        let tree = Tree::new(out)?;
        if mode == Mode::Write {
            journal::recover(&tree)?;
        }
        Ok(Plan { tree, changes: Changes::default(), lock: Cell::new((mode == Mode::Write).then_some(lock)) })
    }

    /// Gives one of the user's files a new text. It keeps its mode and its encoding, and is never recorded.
    pub fn edit(&mut self, path: &str, text: &str) -> Result<()> {
        self.rewrite(path, |encoded| encoded.with_text(text))
    }

    /// Works like [`Plan::edit`], for a text that is already in the file's encoding.
    pub fn edit_bytes(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.rewrite(path, |_| Some(bytes.to_vec()))
    }

    /// The record doesn't count: no build reads it, and a project may choose not to commit it.
    pub fn is_current(&self) -> bool {
        self.changes.writes.is_empty()
            && self.changes.removals.is_empty()
            && !journal::is_unfinished(self.tree.root())
    }

    /// What applying the plan changes, as a unified diff with paths relative to the output folder.
    pub fn diff(&self) -> String {
        self.diff_from(Path::new(""))
    }

    /// Works like [`Plan::diff`], with paths that start at `folder`.
    pub fn diff_from(&self, folder: &Path) -> String {
        diff::unified(&self.changes, folder)
    }

    /// Does nothing in check mode, or when called again.
    pub fn apply(&self) -> Result<()> {
        match self.lock.take() {
            Some(_held) => apply::run(&self.tree, &self.changes),
            None => Ok(()),
        }
    }

    /// Files that are left alone are in none of the counts.
    pub fn counts(&self) -> Counts {
        let Changes { writes, unchanged, removals, .. } = &self.changes;
        Counts { written: writes.len(), unchanged: *unchanged, removed: removals.len() }
    }

    pub fn left_alone(&self) -> &[LeftAlone] {
        &self.changes.left_alone
    }
}

/// Finishes a run that was killed halfway through its changes to `folder`, which is about to be read.
pub fn finish_killed_run(folder: &Path) -> Result<()> {
    if journal::is_unfinished(folder) { Plan::new(folder, Mode::Write).map(drop) } else { Ok(()) }
}
