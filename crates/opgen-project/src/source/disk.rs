//! The files as they are saved.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Kind, SpecSource};
use crate::error::{Error, Result};

pub struct Disk;

impl SpecSource for Disk {
    fn read_up_to(&self, path: &Path, most: u64) -> Result<Option<Vec<u8>>> {
        let bytes = fs::File::open(path).and_then(|file| {
            let mut bytes = Vec::new();
            file.take(most).read_to_end(&mut bytes).map(|_| bytes)
        });
        unless_absent(bytes, path)
    }

    fn files_in(&self, folder: &Path) -> Result<Option<Vec<String>>> {
        walk(folder, &mut Vec::new())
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

/// Links are followed, except back to one of the `open` folders, which are being listed, or to above one.
fn walk(folder: &Path, open: &mut Vec<PathBuf>) -> Result<Option<Vec<String>>> {
    let Some(paths) = Disk.list(folder)? else { return Ok(None) };
    let real = folder.canonicalize().map_err(|error| Error::unreadable(folder, &error))?;
    if open.iter().any(|listed| listed.starts_with(&real)) {
        return Ok(None);
    }
    open.push(real);
    let mut files = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') {
            continue;
        }
        if path.is_file() {
            files.push(name.into_owned());
        } else if path.is_dir() {
            files.extend(walk(&path, open)?.into_iter().flatten().map(|file| format!("{name}/{file}")));
        }
    }
    open.pop();
    Ok(Some(files))
}

fn unless_absent<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(Error::unreadable(path, &error)),
    }
}
