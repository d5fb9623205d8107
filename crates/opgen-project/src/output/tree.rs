//! The output folder as a boundary: every relative path passes through here before it is acted on.

use std::collections::HashMap;
use std::io::ErrorKind::AlreadyExists;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use opgen_emit::has_banner;
use walkdir::{DirEntry, WalkDir};

use super::record;
use crate::error::{Error, Result};
use crate::source::{Disk, SpecSource, is_absent};

/// This much of a file shows whether it has the banner.
const FIRST_BYTES: u64 = 256;

pub struct Tree {
    /// It has no symbolic links, like every path that `locate` returns, so that paths can be compared.
    root: PathBuf,
}

impl Tree {
    pub fn new(out: &Path) -> Result<Tree> {
        let root = real(out).map_err(Error::io("open", out))?;
        Ok(Tree { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where `path` is on disk, provided that is inside the folder. Its last part is not followed.
    pub fn locate(&self, path: &str) -> io::Result<PathBuf> {
        let relative = Path::new(path);
        let is_plain = relative.components().all(|part| matches!(part, Component::Normal(_)));
        if is_plain && let (Some(folder), Some(name)) = (relative.parent(), relative.file_name()) {
            let mut place = self.root.clone();
            for part in folder {
                place.push(part);
                if place.is_symlink() {
                    place = resolve(&place)?;
                }
            }
            if place.starts_with(&self.root) {
                return Ok(place.join(name));
            }
        }
        let through = if is_plain { " through a symbolic link" } else { "" };
        Err(io::Error::other(format!("the path leads out of the output folder{through}")))
    }

    /// The files that have the banner, at the top and under each folder there that `is_searched`. It leaves out what is
    /// hidden or built, and any folder that has a record of its own.
    pub fn bannered(&self, is_searched: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_ours = || {
                (entry.depth() > 1 || is_searched(&name))
                    && !matches!(&*name, "build" | "dist")
                    && !entry.path().join(record::NAME).exists()
            };
            !name.starts_with('.') && (!entry.file_type().is_dir() || is_ours())
        };
        let walk =
            WalkDir::new(&self.root).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted);
        let files = walk.flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
        let starts_with_banner = |file: &PathBuf| {
            Disk.read_up_to(file, FIRST_BYTES)
                .is_ok_and(|start| start.is_some_and(|start| has_banner(&start)))
        };
        files.filter(starts_with_banner).collect()
    }

    /// Removes the folders above a removed file for as long as they are empty.
    pub fn prune(&self, removed: &Path) {
        for folder in removed.ancestors().skip(1).take_while(|folder| *folder != self.root) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
}

/// The files and folders that a run reads, by where they really are.
pub struct Inputs<'a>(HashMap<PathBuf, &'a Path>);

impl<'a> Inputs<'a> {
    pub fn new(paths: &'a [PathBuf]) -> Self {
        let placed = |path: &'a PathBuf| Some((real(path).ok()?, path.as_path()));
        Self(paths.iter().filter_map(placed).collect())
    }

    /// The input that is, or holds, a path that [`Tree::locate`] gave.
    pub fn holding(&self, target: &Path) -> Option<&'a Path> {
        target.ancestors().find_map(|place| self.0.get(place).copied())
    }
}

fn real(path: &Path) -> io::Result<PathBuf> {
    resolve(&std::path::absolute(path)?)
}

/// Works like `canonicalize`, for a path whose last parts may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.parent(), path.components().next_back()) {
        (Err(error), Some(parent), Some(last)) if is_absent(&error) => {
            let parent = resolve(parent)?;
            Ok(match (last, parent.parent()) {
                (Component::ParentDir, Some(above)) => above.to_owned(),
                _ => parent.join(last),
            })
        }
        (resolved, ..) => resolved,
    }
}

/// What stands at a path.
pub enum Occupant {
    Missing,
    File(Vec<u8>),
    /// A folder, a link or the like, none of which opgen makes in a file's place.
    Other,
}

impl Occupant {
    pub fn read(path: &Path) -> Result<Occupant> {
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_file() => fs::read(path).map(Occupant::File),
            Ok(_) => Ok(Occupant::Other),
            Err(error) if is_absent(&error) => Ok(Occupant::Missing),
            Err(error) => Err(error),
        }
        .map_err(Error::io("read", path))
    }
}

/// The names of the regular files in a folder that may not exist.
pub fn file_names(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if is_absent(&error) => return Ok(Vec::new()),
        entries => {
            entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(Error::io("list", folder))?
        }
    };
    let files = entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    Ok(files.filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

/// The folders that this run created. Those still empty when it is dropped are removed again.
#[derive(Default)]
pub struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    pub fn ensure(&mut self, folder: &Path) -> Result<()> {
        let missing: Vec<_> = folder
            .ancestors()
            .take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
            .collect();
        for folder in missing.into_iter().rev() {
            match fs::create_dir(folder) {
                Ok(()) => self.0.push(folder.to_owned()),
                Err(error) if error.kind() == AlreadyExists && folder.is_dir() => {}
                Err(error) => return Err(Error::io("create the folder", folder)(error)),
            }
        }
        Ok(())
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}
