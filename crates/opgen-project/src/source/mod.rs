//! Where a project's files are read from: the disk, memory, or unsaved text laid over either.

mod disk;
mod memory;
mod overlay;

use std::io;
use std::path::{Component, Path, PathBuf};

pub use disk::Disk;
pub(crate) use disk::is_absent;
pub use memory::Memory;
use opgen_syntax::{EncodedText, limits};
pub use overlay::Overlay;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}

/// Judges the name of a file or a folder.
pub type Skips = fn(&str) -> bool;

/// A tree of files. The first two methods are enough; a source that has links or hidden files, or that
/// knows a quicker way, also replaces the next three.
pub trait SpecSource {
    /// Returns `None` if there is no such file. Reading may stop after `most` bytes.
    fn read_up_to(&self, path: &Path, most: u64) -> Result<Option<Vec<u8>>>;

    /// Lists each file at any depth beneath `folder`, in order, by its path from there with `/`. It leaves out the files
    /// and folders whose names it `skips`. Returns `None` if there is no such folder.
    fn files_except(&self, folder: &Path, skips: Skips) -> Result<Option<Vec<String>>>;

    /// Lists the files and folders directly in `folder`, in order. Returns `None` if there is no such folder.
    fn list(&self, folder: &Path) -> Result<Option<Vec<PathBuf>>> {
        let Some(files) = self.files_in(folder)? else { return Ok(None) };
        let names = files.iter().filter_map(|file| file.split('/').next());
        let mut paths: Vec<PathBuf> = names.map(|name| folder.join(name)).collect();
        paths.dedup();
        Ok(Some(paths))
    }

    /// Fails if nothing is there.
    fn kind(&self, path: &Path) -> Result<Kind> {
        if self.read_up_to(path, 0)?.is_some() {
            return Ok(Kind::File);
        }
        let absent = || Error::unreadable(path, &io::ErrorKind::NotFound.into());
        self.files_in(path)?.map(|_| Kind::Folder).ok_or_else(absent)
    }

    /// The one spelling that all paths to a file or folder share. `None` if it cannot be told.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(without_dots(path))
    }

    /// Hidden files are mostly editors' and tools', and are left out.
    fn files_in(&self, folder: &Path) -> Result<Option<Vec<String>>> {
        self.files_except(folder, |name| name.starts_with('.'))
    }

    /// The folder above, in as few words as the user gave, since it appears in messages.
    fn parent(&self, path: &Path) -> PathBuf {
        match (path.components().next_back(), path.parent()) {
            (Some(Component::Normal(_)), Some(parent)) if parent.as_os_str().is_empty() => PathBuf::from("."),
            (Some(Component::Normal(_)), Some(parent)) => parent.to_owned(),
            (Some(Component::CurDir), _) => PathBuf::from(".."),
            _ => path.join(".."),
        }
    }

    /// Reading may stop just past the size limit, which the reader of the bytes then reports.
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        self.read_up_to(path, limits::FILE_BYTES as u64 + 1)
    }

    /// Reads a file that [`SpecSource::files_in`] listed, and fails if it is gone.
    fn read_listed(&self, path: &Path) -> Result<Vec<u8>> {
        let lost = || format!("cannot read {}: it is gone, or its name is not UTF-8", path.display());
        self.read(path)?.ok_or_else(|| Error::CannotRun(lost()))
    }

    /// The whole text, with its own line breaks, so that it can be edited.
    fn read_text(&self, path: &Path) -> Result<Option<String>> {
        Ok(self.read_up_to(path, u64::MAX)?.map(|bytes| EncodedText::read(&bytes).text().to_owned()))
    }

    fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_ok()
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(Kind::File))
    }

    fn is_folder(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(Kind::Folder))
    }
}

/// Where `path` leads if no part of it is a link.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
