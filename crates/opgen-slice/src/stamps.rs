//! The state of every file that the slices came from. It is compared before each compile, which is quick enough
//! since no file is opened.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::disk::about;

/// A file's inode, size, and the time of its last change, which unlike its mtime cannot be set back.
type Stamp = Option<(u64, u64, i64, i64)>;

pub struct Stamps(HashMap<PathBuf, Stamp>);

impl Stamps {
    pub fn path(folder: &Path) -> PathBuf {
        folder.join("record.json")
    }

    pub fn is_current(folder: &Path) -> bool {
        let bytes = fs::read(Self::path(folder)).unwrap_or_default();
        serde_json::from_slice::<Vec<(PathBuf, Stamp)>>(&bytes)
            .is_ok_and(|stamps| stamps.iter().all(|(path, old)| stamp(path) == *old))
    }

    /// Removes the last run's stamps, so that what a killed run leaves behind is not taken to be current.
    pub fn start(folder: &Path) -> io::Result<Self> {
        let path = Self::path(folder);
        if path.exists() {
            fs::remove_file(&path).map_err(about(&path))?;
        }
        let mut stamps = Self(HashMap::new());
        // Another version of opgen may cut other slices.
        stamps.watch(&env::current_exe()?);
        Ok(stamps)
    }

    /// Call this before reading the file, so that an edit in between is noticed. Gives whether it exists.
    pub fn watch(&mut self, path: &Path) -> bool {
        self.0.entry(path.to_owned()).or_insert_with(|| stamp(path)).is_some()
    }

    /// Whether a file is at `path`. Its folder is watched too, so that a file which appears there later is noticed.
    pub fn has_file(&mut self, path: &Path) -> bool {
        path.ancestors().skip(1).position(|folder| self.watch(folder)) == Some(0) && path.is_file()
    }

    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        Ok(serde_json::to_vec(&self.0.iter().collect::<Vec<_>>())?)
    }
}

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|found| (found.ino(), found.size(), found.ctime(), found.ctime_nsec()))
}
