//! Makes runs on one output folder take turns, as two targets of a parallel build must. The lock is on
//! the folder itself, so there is no lock file to ignore or to clean up after a kill.

use std::path::Path;
use std::{fs, io};

use super::Mode;
use super::tree::NewFolders;
use crate::error::{Error, Result};

/// Bounds the retries after a run that created the folder has failed and removed it again.
const ATTEMPTS: usize = 64;

pub struct Lock {
    // It is dropped first, so that the folder is removed before the next run is let in.
    _created: NewFolders,
    _folder: Option<fs::File>,
}

impl Lock {
    pub fn acquire(out: &Path, mode: Mode) -> Result<Lock> {
        let mut created = NewFolders::default();
        if fs::metadata(out).is_ok_and(|found| !found.is_dir()) {
            return Err(Error::io("write into", out)(io::ErrorKind::NotADirectory.into()));
        }
        for _ in 0..ATTEMPTS {
            if mode == Mode::Write {
                created.ensure(out)?;
            }
            let lock = if mode == Mode::Write { fs::File::lock } else { fs::File::lock_shared };
            let locked = fs::File::open(out).and_then(|folder| lock(&folder).map(|()| folder));
            match locked {
                Ok(folder) if !is_still_at(&folder, out) => {}
                Err(error) if error.kind() == io::ErrorKind::NotFound && mode == Mode::Write => {}
                // NFS and Windows can't lock a folder. Running unlocked there beats not running.
                locked => return Ok(Lock { _created: created, _folder: locked.ok() }),
            }
        }
        Err(Error::io("open", out)(io::ErrorKind::NotFound.into()))
    }
}

#[cfg(unix)]
fn is_still_at(folder: &fs::File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |found: fs::Metadata| (found.dev(), found.ino());
    folder.metadata().map(identity).ok() == fs::metadata(path).map(identity).ok()
}

#[cfg(not(unix))]
fn is_still_at(_: &fs::File, path: &Path) -> bool {
    path.is_dir()
}
