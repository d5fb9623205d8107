//! A project that is on no disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Skips, SpecSource, without_dots};
use crate::error::Result;

/// Files by path. A folder exists for as long as it holds a file.
#[derive(Clone, Debug, Default)]
pub struct Memory(BTreeMap<PathBuf, Vec<u8>>);

impl Memory {
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(without_dots(path.as_ref()), bytes.into());
    }
}

impl SpecSource for Memory {
    fn read_up_to(&self, path: &Path, _most: u64) -> Result<Option<Vec<u8>>> {
        Ok(self.0.get(&without_dots(path)).cloned())
    }

    fn files_except(&self, folder: &Path, skips: Skips) -> Result<Option<Vec<String>>> {
        let folder = without_dots(folder);
        let beneath = self.0.keys().filter_map(|path| path.strip_prefix(&folder).ok());
        let files: Vec<Vec<_>> = beneath
            .map(|file| file.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>())
            .filter(|names| !names.is_empty())
            .collect();
        let kept = files.iter().filter(|names| !names.iter().any(|name| skips(name)));
        Ok((!files.is_empty()).then(|| kept.map(|names| names.join("/")).collect()))
    }
}
