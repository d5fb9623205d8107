//! Carries out a plan so that a failure changes nothing and a kill is repaired by the next run. Whatever
//! is likely to fail happens under staging names, where it can be undone; only renames are left after.
//!
//! Nothing is synced: that would take longer than the rest of the run, and output can be generated again.

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::survey::{Changes, Write};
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
    staging.add_all(&changes.writes)?;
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

/// Leaves nothing behind if it fails.
fn stage(target: &Path, text: &str, permissions: Option<fs::Permissions>) -> Result<(), Error> {
    let path = staged_path(target);
    let mut file = fs::File::create_new(&path).map_err(Error::io("write", target))?;
    file.write_all(text.as_bytes())
        .and_then(|()| permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions)))
        .inspect_err(|_| _ = fs::remove_file(&path))
        .map_err(Error::io("write", target))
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
        stage(target, text, None)?;
        self.added.push(target);
        Ok(())
    }

    /// Every file is tried, so that the error is that of the first to fail, whichever thread is faster.
    fn add_all(&mut self, writes: &'a [Write<'_>]) -> Result<(), Error> {
        let folders: BTreeSet<&Path> = writes.iter().filter_map(|write| write.target.parent()).collect();
        folders.into_iter().try_for_each(|folder| self.folders.ensure(folder))?;
        let outcomes: Vec<_> = writes
            .par_iter()
            .map(|write| stage(&write.target, &write.file.text, write.permissions.clone()))
            .collect();
        let staged = writes.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok());
        self.added.extend(staged.map(|(write, _)| write.target.as_path()));
        outcomes.into_iter().collect()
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
