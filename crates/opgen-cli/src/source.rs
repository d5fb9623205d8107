//! Where a spec folder's files are read from: the disk, edits that are not on it yet, or a revision.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::disk;
use crate::failure::Failure;

pub trait SpecSource {
    /// `None` if there is no such file.
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, Failure>;

    /// The path from `folder`, with `/`, of each file at any depth beneath it, in order. `None` if
    /// there is no such folder.
    fn files_in(&self, folder: &Path) -> Result<Option<Vec<String>>, Failure>;

    /// For a file that [`SpecSource::files_in`] gave.
    fn read_listed(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let lost = || format!("cannot read {}: it is gone, or its name is not UTF-8", path.display());
        self.read(path)?.ok_or_else(|| Failure::Trouble(lost()))
    }
}

pub struct Disk;

impl SpecSource for Disk {
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, Failure> {
        disk::read(path)
    }

    fn files_in(&self, folder: &Path) -> Result<Option<Vec<String>>, Failure> {
        walk(folder, &mut Vec::new())
    }
}

/// Hidden files are editors' and tools'. Links are followed, except back to one of the `open` folders,
/// which are being listed, or to above one.
fn walk(folder: &Path, open: &mut Vec<PathBuf>) -> Result<Option<Vec<String>>, Failure> {
    let Some(paths) = disk::list(folder)? else { return Ok(None) };
    let real = folder.canonicalize().map_err(|error| Failure::unreadable(folder, &error))?;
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

/// The disk as it will be once these files have these texts. A new file is not listed in its folder.
pub struct Edited(pub BTreeMap<PathBuf, String>);

impl SpecSource for Edited {
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, Failure> {
        self.0.get(path).map_or_else(|| Disk.read(path), |text| Ok(Some(text.clone().into_bytes())))
    }

    fn files_in(&self, folder: &Path) -> Result<Option<Vec<String>>, Failure> {
        Disk.files_in(folder)
    }
}
