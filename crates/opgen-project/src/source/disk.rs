//! Reads a project's files from the disk.

use std::fs;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Kind, Skips, SpecSource};
use crate::error::{Error, Result};

pub struct Disk;

impl SpecSource for Disk {
    fn read_up_to(&self, path: &Path, most: u64) -> Result<Option<Vec<u8>>> {
        let bytes = fs::File::open(path).and_then(|file| {
            let mut bytes = Vec::new();
            bytes.try_reserve(usize::try_from(file.metadata()?.len().min(most)).unwrap_or_default())?;
            file.take(most).read_to_end(&mut bytes).map(|_| bytes)
        });
        unless_absent(bytes, path)
    }

    /// Links are followed, except one that leads to a folder which is being listed, or to above one.
    fn files_except(&self, folder: &Path, skips: Skips) -> Result<Option<Vec<String>>> {
        let Some(_) = unless_absent(fs::read_dir(folder), folder)? else { return Ok(None) };
        let leads_up = |link: &Path| {
            let Some(target) = self.real_path(link) else { return false };
            let open = link.ancestors().skip(1).take_while(|above| above.starts_with(folder));
            open.filter_map(|above| self.real_path(above)).any(|above| above.starts_with(&target))
        };
        let is_wanted = |entry: &DirEntry| {
            let is_skipped = skips(&entry.file_name().to_string_lossy());
            !(is_skipped || entry.path_is_symlink() && leads_up(entry.path()))
        };
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        let mut files = Vec::new();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) => {
                    let name = entry.path().strip_prefix(folder).ok().filter(|_| entry.file_type().is_file());
                    files.extend(name.map(|name| name.to_string_lossy().replace(MAIN_SEPARATOR, "/")));
                }
                // A link that leads nowhere, or in a circle, is passed over.
                Err(error) => match (error.path().unwrap_or(folder), error.io_error()) {
                    (path, Some(cause)) if path.is_dir() => return Err(Error::unreadable(path, cause)),
                    _ => {}
                },
            }
        }
        Ok(Some(files))
    }

    fn list(&self, folder: &Path) -> Result<Option<Vec<PathBuf>>> {
        let paths = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
        let mut paths = unless_absent(paths, folder)?;
        paths.iter_mut().for_each(|paths| paths.sort());
        Ok(paths)
    }

    fn kind(&self, path: &Path) -> Result<Kind> {
        let found = path.metadata().map_err(|error| Error::unreadable(path, &error))?;
        Ok(if found.is_dir() { Kind::Folder } else { Kind::File })
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }
}

fn unless_absent<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(Error::unreadable(path, &error)),
    }
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
