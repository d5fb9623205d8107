//! Takes a file set to disk without harming anything else there. A [`Plan`] is worked out by reading
//! alone, so `--check` and a real run can't disagree, and a refusal comes before the first write.

mod apply;
mod diff;
mod error;
mod lock;
mod record;
mod survey;
#[cfg(test)]
mod tests;
mod tree;

use std::cell::Cell;
use std::path::Path;

use opgen_emit::File;

pub use error::Error;
use lock::Lock;
use survey::Changes;
use tree::Tree;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Write,
    /// Creates and changes nothing, not even the output folder.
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
    /// Present for as long as the plan may be applied.
    lock: Cell<Option<Lock>>,
}

impl<'a> Plan<'a> {
    /// Waits for any other run that is writing to `out`. In write mode, other runs then wait in turn
    /// until this plan is applied or dropped.
    pub fn new(out: &Path, files: &'a [File], mode: Mode) -> Result<Self, Error> {
        let mut plan = Self::empty(out, mode)?;
        plan.changes = survey::compare(&plan.tree, files)?;
        Ok(plan)
    }

    /// A plan that leaves generated files and their record as they are.
    pub fn empty(out: &Path, mode: Mode) -> Result<Self, Error> {
        let out = if out.as_os_str().is_empty() { Path::new(".") } else { out };
        let lock = Lock::acquire(out, mode)?;
        let tree = Tree::new(out)?;
        Ok(Plan { tree, changes: Changes::default(), lock: Cell::new((mode == Mode::Write).then_some(lock)) })
    }

    /// Gives one of the fork's own files a new text. It keeps its mode, and is never recorded as opgen's.
    pub fn edit(&mut self, file: File) -> Result<(), Error> {
        survey::edit(&self.tree, file, &mut self.changes)
    }

    /// The record doesn't count: no build reads it, and a project may choose not to commit it.
    pub fn is_current(&self) -> bool {
        self.changes.writes.is_empty() && self.changes.removals.is_empty()
    }

    /// What applying the plan changes, as a unified diff with paths relative to the output folder.
    pub fn diff(&self) -> String {
        diff::unified(&self.changes)
    }

    /// Does nothing in check mode, or when called again.
    pub fn apply(&self) -> Result<(), Error> {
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

    /// The hand-kept files that exist and aren't opgen's.
    pub fn left_alone(&self) -> Vec<&str> {
        self.changes.left_alone.clone()
    }
}
