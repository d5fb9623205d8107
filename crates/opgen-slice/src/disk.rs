//! Writing files, and errors that name them.

use std::path::Path;
use std::{fs, io};

/// Replaces a file in one step, so that a compiler, or a run after a killed one, never sees half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let unfinished = path.with_extension("tmp");
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(&unfinished, bytes))
        .and_then(|()| fs::rename(&unfinished, path))
        .map_err(about(path))
}

/// Leaves a file that is already right with its time, and gives whether it wrote.
pub fn replace_if_changed(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let is_changed = fs::read(path).ok().as_deref() != Some(bytes);
    if is_changed {
        replace(path, bytes)?;
    }
    Ok(is_changed)
}

pub fn about<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> io::Error {
    move |error| io::Error::other(format!("{}: {error}", path.display()))
}
