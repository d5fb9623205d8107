//! Carries out a plan so that a failure changes nothing and a kill is repaired by the next run. Whatever
//! is likely to fail happens under staging names, where it can be undone; only renames are left after.
//!
//! Nothing is synced: that would take longer than the rest of the run, and output can be generated again.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::survey::Changes;
use super::tree::{NewFolders, Tree};
use super::{Error, record};

/// Matches no glob of a build.
const SUFFIX: &str = ".opgen-tmp";

pub fn staged_path(target: &Path) -> PathBuf {
    target.with_file_name(format!(".{}{SUFFIX}", target.file_name().unwrap_or_default().display()))
}

pub fn is_staged_name(name: &str) -> bool {
    name.starts_with('.') && name.ends_with(SUFFIX)
}

pub fn run(tree: &Tree, changes: &Changes<'_>) -> Result<(), Error> {
    for leftover in &changes.leftovers {
        remove(tree, leftover)?;
    }

    let record_path = tree.root().join(record::NAME);
    let mut staging = Staging::default();
    // The record goes first, so that no JSON file of opgen's ever exists unrecorded and is taken for a
    // hand-kept one.
    if let Some(text) = &changes.record {
        staging.add(&record_path, text)?;
    }
    for write in &changes.writes {
        staging.add(&write.target, &write.file.text)?;
    }
    for removal in &changes.removals {
        staging.set_aside(&removal.target)?;
    }
    staging.commit(tree)
}

fn remove(tree: &Tree, path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::io("remove", path)(error)),
        _ => tree.prune(path),
    }
    Ok(())
}

/// The targets of changes not yet committed. Dropping it undoes them.
#[derive(Default)]
struct Staging<'a> {
    added: Vec<&'a Path>,
    set_aside: Vec<&'a Path>,
    folders: NewFolders,
}

impl<'a> Staging<'a> {
    fn add(&mut self, target: &'a Path, text: &str) -> Result<(), Error> {
        if let Some(folder) = target.parent() {
            self.folders.ensure(folder)?;
        }
        let mut file = fs::File::create_new(staged_path(target)).map_err(Error::io("write", target))?;
        self.added.push(target);
        file.write_all(text.as_bytes()).map_err(Error::io("write", target))
    }

    fn set_aside(&mut self, target: &'a Path) -> Result<(), Error> {
        fs::rename(target, staged_path(target)).map_err(Error::io("remove", target))?;
        self.set_aside.push(target);
        Ok(())
    }

    fn commit(mut self, tree: &Tree) -> Result<(), Error> {
        // Stale files go while the old record still names them.
        for target in &self.set_aside {
            remove(tree, &staged_path(target))?;
        }
        self.set_aside.clear();
        for target in &self.added {
            fs::rename(staged_path(target), target).map_err(Error::io("replace", target))?;
        }
        self.added.clear();
        Ok(())
    }
}

impl Drop for Staging<'_> {
    /// Failures are ignored: an error is already on its way, and the next run clears what remains.
    fn drop(&mut self) {
        for target in &self.set_aside {
            let _ = fs::rename(staged_path(target), target);
        }
        for target in self.added.iter().rev() {
            let _ = fs::remove_file(staged_path(target));
        }
    }
}
