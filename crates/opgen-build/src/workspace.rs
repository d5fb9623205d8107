//! A folder in opgen's cache, for what is built of a project and does not belong in its work tree.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use opgen_project::{Error, Result};

use crate::lock::wait_for_lock;
use crate::unpacked::{cache, digest_of};

/// Other runs for the same specs wait until this is dropped.
pub struct Workspace {
    pub folder: PathBuf,
    _lock: Option<File>,
}

impl Workspace {
    /// `purpose` names the folder in the cache that has one such folder for each spec folder.
    pub fn take(purpose: &str, specs: &Path) -> Result<Self> {
        let specs = specs.canonicalize().map_err(|error| Error::unreadable(specs, &error))?;
        let folder = cache(purpose)?.join(digest_of(&specs));
        fs::create_dir_all(&folder).map_err(Error::unwritable(&folder))?;
        let lock = wait_for_lock(&folder.join("lock"), &format!("another run in {}", folder.display()))?;
        Ok(Self { folder, _lock: lock })
    }
}
