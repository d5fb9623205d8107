//! Carries out a plan so that a failure changes nothing. Whatever is likely to fail happens under staging
//! names, where it can be undone; only renames are left after.
//!
//! Nothing is synced: that would take longer than the rest of the run, and output can be generated again.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write as _};
use std::path::Path;

use rayon::prelude::*;

use super::journal::{Journal, staged_path};
use super::survey::{Changes, Removal, Write};
use super::tree::{NewFolders, Tree};
use crate::error::{Error, Result};

pub fn run(tree: &Tree, changes: &Changes<'_>) -> Result<()> {
    let writes: Vec<_> = changes.all_writes().collect();
    if writes.is_empty() && changes.removals.is_empty() {
        return Ok(());
    }
    let journal = Journal::begin(tree, changes)?;
    let mut folders = NewFolders::default();
    match stage_all(&writes, &mut folders).and_then(|()| set_aside(&changes.removals)) {
        Ok(()) => journal.commit(tree),
        Err(error) => {
            // If this fails too, the next run clears what remains.
            _ = journal.abandon(tree);
            Err(error)
        }
    }
}

fn stage_all(writes: &[&Write<'_>], created: &mut NewFolders) -> Result<()> {
    let folders: BTreeSet<&Path> = writes.iter().filter_map(|write| write.target.parent()).collect();
    folders.into_iter().try_for_each(|folder| created.ensure(folder))?;
    let fault = |write: &&Write<'_>| stage(write).map_err(Error::io("write", &write.target)).err();
    writes.par_iter().find_map_first(fault).map_or(Ok(()), Err)
}

fn stage(write: &Write<'_>) -> io::Result<()> {
    let path = staged_path(&write.target);
    let mut file = fs::File::create_new(&path).or_else(|error| match error.kind() {
        // A killed run's journal can be lost, as when `git clean` runs in its folder.
        io::ErrorKind::AlreadyExists => fs::remove_file(&path).and_then(|()| fs::File::create_new(&path)),
        _ => Err(error),
    })?;
    file.write_all(&write.bytes)?;
    write.permissions.clone().map_or(Ok(()), |permissions| file.set_permissions(permissions))
}

/// Sets aside all of the files, or none.
fn set_aside(removals: &[Removal]) -> Result<()> {
    for (done, Removal { target, .. }) in removals.iter().enumerate() {
        if let Err(error) = fs::rename(target, staged_path(target)) {
            for earlier in &removals[..done] {
                _ = fs::rename(staged_path(&earlier.target), &earlier.target);
            }
            return Err(Error::io("remove", target)(error));
        }
    }
    Ok(())
}
