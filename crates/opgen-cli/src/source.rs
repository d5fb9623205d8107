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
}

pub struct Disk;

impl SpecSource for Disk {
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, Failure> {
        disk::read(path)
    }

    /// Hidden files are editors' and tools'. A link to a folder is not followed, since it may be a loop.
    fn files_in(&self, folder: &Path) -> Result<Option<Vec<String>>, Failure> {
        let Some(paths) = disk::list(folder)? else { return Ok(None) };
        let mut files = Vec::new();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.') {
                continue;
            }
            if path.is_file() {
                files.push(name.into_owned());
            } else if !path.is_symlink() {
                files
                    .extend(self.files_in(&path)?.into_iter().flatten().map(|file| format!("{name}/{file}")));
            }
        }
        Ok(Some(files))
    }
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
