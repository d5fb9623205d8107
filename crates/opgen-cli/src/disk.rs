//! Reading files and folders that may not be there.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use opgen_syntax::{Saved, limits};

use crate::failure::Failure;

/// `None` if there is no such file. Reading stops just past the size limit, which the reader of the
/// bytes then reports.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    let bytes = fs::File::open(path).and_then(|file| {
        let most = limits::FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
        file.take(most).read_to_end(&mut bytes).map(|_| bytes)
    });
    unless_absent(bytes, path)
}

/// The whole text, with its own line breaks, so that it can be edited.
pub fn read_text(path: &Path) -> Result<Option<String>, Failure> {
    Ok(unless_absent(fs::read(path), path)?.map(|bytes| Saved::read(&bytes).text().to_owned()))
}

/// What a folder holds, in order; `None` if there is no such folder.
pub fn list(folder: &Path) -> Result<Option<Vec<PathBuf>>, Failure> {
    let paths = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
    let mut paths = unless_absent(paths, folder)?;
    paths.iter_mut().for_each(|paths| paths.sort());
    Ok(paths)
}

fn unless_absent<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>, Failure> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(Failure::unreadable(path, &error)),
    }
}
