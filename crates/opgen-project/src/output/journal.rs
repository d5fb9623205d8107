//! What a run is about to change, kept on disk until it is done, so that the next run can undo or finish a
//! killed one. Files that belong together, such as a fork's JSON files and their ledger, then stay in step.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::record;
use super::survey::Changes;
use super::tree::{Occupant, Tree};
use crate::error::{Error, Result};

/// No glob of a build matches this ending.
const SUFFIX: &str = ".opgen-tmp";
/// The journal's name while files are being staged, and the run can only be undone.
const BEGUN: &str = ".opgen-begun.opgen-tmp";
/// Its name once all are staged, and the run can only be finished.
const COMMITTED: &str = ".opgen-committed.opgen-tmp";

#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    removals: Vec<String>,
    /// Each path, with the hash of the file that is replaced, if there is one.
    writes: Vec<(String, Option<String>)>,
}

/// Where a file's next bytes wait, or a stale file is set aside.
pub fn staged_path(target: &Path) -> PathBuf {
    target.with_file_name(format!(".{}{SUFFIX}", target.file_name().unwrap_or_default().display()))
}

impl Journal {
    pub fn begin(tree: &Tree, changes: &Changes<'_>) -> Result<Self> {
        let journal = Self {
            removals: changes.removals.iter().map(|removal| removal.path.clone()).collect(),
            writes: changes
                .all_writes()
                .map(|write| (write.path.clone(), write.old.as_deref().map(record::hash)))
                .collect(),
        };
        let path = tree.root().join(BEGUN);
        fs::write(&path, serde_json::json!(journal).to_string())
            .inspect_err(|_| _ = fs::remove_file(&path))
            .map_err(Error::io("write", &path))?;
        Ok(journal)
    }

    /// Puts the staged files in place. If that fails, the next run goes on with it.
    pub fn commit(&self, tree: &Tree) -> Result<()> {
        let path = tree.root().join(COMMITTED);
        fs::rename(tree.root().join(BEGUN), &path).map_err(Error::io("write", &path))?;
        self.settle(tree, COMMITTED, |_, _| Ok(true))
    }

    pub fn abandon(&self, tree: &Tree) -> Result<()> {
        self.settle(tree, BEGUN, |_, _| Ok(false))
    }

    /// Renames each staged file that `is_due`, and removes the others. The journal goes last.
    fn settle(
        &self,
        tree: &Tree,
        name: &str,
        is_due: impl Fn(&Path, Option<&str>) -> Result<bool> + Sync,
    ) -> Result<()> {
        for target in self.removals.iter().flat_map(|path| tree.locate(path)) {
            remove(tree, &staged_path(&target))?;
        }
        // Removing a file can remove its folder, so that waits until the renames are done.
        let rename = |(path, old_hash): &(String, Option<String>)| {
            let Ok(target) = tree.locate(path) else { return Ok(None) };
            let staged = staged_path(&target);
            match staged.is_file() && is_due(&target, old_hash.as_deref())? {
                true => fs::rename(staged, &target).map(|()| None).map_err(Error::io("replace", &target)),
                false => Ok(Some(staged)),
            }
        };
        for left in self.writes.par_iter().map(rename).collect::<Vec<_>>() {
            left?.map_or(Ok(()), |staged| remove(tree, &staged))?;
        }
        remove(tree, &tree.root().join(name))
    }

    /// A journal that was cut short is read as empty, since nothing had been staged yet.
    fn read(tree: &Tree, name: &str) -> Result<Option<Self>> {
        Ok(match Occupant::read(&tree.root().join(name))? {
            Occupant::File(bytes) => Some(serde_json::from_slice(&bytes).unwrap_or_default()),
            Occupant::Missing | Occupant::Other => None,
        })
    }
}

/// Whether a run was killed when some of its files may have been in place, and others not.
pub fn is_unfinished(folder: &Path) -> bool {
    folder.join(COMMITTED).is_file()
}

/// Undoes or finishes a killed run. A file that someone has changed since then stays as it is.
pub fn recover(tree: &Tree) -> Result<()> {
    if let Some(journal) = Journal::read(tree, BEGUN)? {
        journal.abandon(tree)?;
    }
    let is_untouched = |target: &Path, old_hash: Option<&str>| {
        Ok(match Occupant::read(target)? {
            Occupant::Missing => true,
            Occupant::File(bytes) => Some(record::hash(&bytes).as_str()) == old_hash,
            Occupant::Other => false,
        })
    };
    Journal::read(tree, COMMITTED)?.map_or(Ok(()), |journal| journal.settle(tree, COMMITTED, is_untouched))
}

fn remove(tree: &Tree, path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok()
        && let Err(error) = fs::remove_file(path)
        && error.kind() != ErrorKind::NotFound
    {
        return Err(Error::io("remove", path)(error));
    }
    tree.prune(path);
    Ok(())
}
