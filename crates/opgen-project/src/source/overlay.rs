//! Edits that are not saved yet.

use std::path::{Path, PathBuf};

use super::{Kind, Memory, Skips, SpecSource};
use crate::error::Result;

/// A source as it will be once some files, new or old, have been given these texts.
pub struct Overlay<'a> {
    saved: &'a dyn SpecSource,
    /// Files are kept by their real paths, since an editor and a spec folder may spell one file in two ways.
    unsaved: Memory,
}

impl<'a> Overlay<'a> {
    pub fn new(saved: &'a dyn SpecSource) -> Self {
        Self { saved, unsaved: Memory::default() }
    }

    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.unsaved.insert(self.resolve(path.as_ref()), bytes);
    }

    /// The real path of something whose last parts may not be saved.
    fn resolve(&self, path: &Path) -> PathBuf {
        let through = |above: &Path| {
            let real =
                self.saved.real_path(if above.as_os_str().is_empty() { Path::new(".") } else { above })?;
            Some(real.join(path.strip_prefix(above).ok()?))
        };
        path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
    }
}

impl SpecSource for Overlay<'_> {
    fn read_up_to(&self, path: &Path, most: u64) -> Result<Option<Vec<u8>>> {
        match self.unsaved.read_up_to(&self.resolve(path), most)? {
            None => self.saved.read_up_to(path, most),
            unsaved => Ok(unsaved),
        }
    }

    fn files_except(&self, folder: &Path, skips: Skips) -> Result<Option<Vec<String>>> {
        let unsaved = self.unsaved.files_except(&self.resolve(folder), skips)?;
        Ok(union(self.saved.files_except(folder, skips)?, unsaved))
    }

    fn list(&self, folder: &Path) -> Result<Option<Vec<PathBuf>>> {
        let respelt = |path: &PathBuf| folder.join(path.file_name().unwrap_or_default());
        let unsaved = self.unsaved.list(&self.resolve(folder))?;
        Ok(union(self.saved.list(folder)?, unsaved.map(|paths| paths.iter().map(respelt).collect())))
    }

    fn kind(&self, path: &Path) -> Result<Kind> {
        self.unsaved.kind(&self.resolve(path)).or_else(|_| self.saved.kind(path))
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.unsaved.real_path(&self.resolve(path))
    }
}

fn union<P: AsRef<Path> + PartialEq>(saved: Option<Vec<P>>, unsaved: Option<Vec<P>>) -> Option<Vec<P>> {
    let Some(mut paths) = unsaved else { return saved };
    paths.extend(saved.into_iter().flatten());
    paths.sort_by(|one, other| one.as_ref().cmp(other.as_ref()));
    paths.dedup();
    Some(paths)
}
