//! An installed torch or torch-npu, as `probe.py` describes it.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Deserialize, Hash)]
pub(super) struct Package {
    pub folder: PathBuf,
    pub version: String,
    pub pybind_tag: Option<String>,
    /// Of torch, this means that it is the CUDA build.
    pub claims_allocator_settings: bool,
    /// Changes when the package is reinstalled.
    build: String,
}

impl Package {
    /// `2.7.1` of `2.7.1.post11`, `2.7.1rc1` or `2.7.1+cpu`.
    pub fn release(&self) -> &str {
        let end = self.version.find(|c: char| !c.is_ascii_digit() && c != '.');
        self.version[..end.unwrap_or(self.version.len())].trim_end_matches('.')
    }
}
