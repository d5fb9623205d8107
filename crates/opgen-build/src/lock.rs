//! Makes runs of opgen take turns.

use std::fs::{File, TryLockError};
use std::path::Path;

use opgen_project::{Error, Result};

/// Takes a lock, which is held until the file is closed. Gives `None` on a file system that has no locks.
pub fn wait_for_lock(path: &Path, holder: &str) -> Result<Option<File>> {
    let opened = File::options().read(true).append(true).create(true).open(path);
    let file = opened.map_err(Error::unwritable(path))?;
    let locked = match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            log::info!("Waiting for {holder}");
            file.lock().is_ok()
        }
        tried => tried.is_ok(),
    };
    Ok(locked.then_some(file))
}
