//! The files of an existing operator project, and where each goes under `kernels/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use opgen_model::KERNELS;
use opgen_scan::kernel::{CodeFile, plain_path};
use opgen_syntax::{EncodedText, FileId};

use crate::error::{Error, Result};
use crate::project::is_cpp;
use crate::source::SpecSource;

/// If a project has these folders, its others hold only its build, its tests and its plugins.
const CODE_FOLDERS: [&str; 2] = ["op_host/", "op_kernel/"];

/// These folders describe, test or stand in for an operator, and are no part of it.
const SIDE_FOLDERS: [&str; 9] =
    ["doc", "docs", "examples", "figures", "stub", "template", "templates", "test", "tests"];

pub struct OperatorProject {
    /// The project's path within the copy. It is empty unless the project includes headers from above its own folder.
    inner: String,
    /// The keys are paths within the copy.
    files: BTreeMap<String, (PathBuf, Vec<u8>)>,
    /// Its path from the spec folder, if it is in `kernels/` already.
    pub in_place: Option<String>,
    /// Its other files that may have a part in the operator, by their paths from its folder.
    pub left_out: Vec<String>,
}

impl OperatorProject {
    /// Headers that the project includes by a relative path are copied too, and keep their places around it.
    pub fn read(source: &dyn SpecSource, folder: &Path, specs: &Path) -> Result<Self> {
        let real = source.real_path(folder).unwrap_or_else(|| folder.to_owned());
        let mut left_out = source.files_in(folder)?.unwrap_or_default();
        let mut pending = left_out.clone();
        let is_code = |name: &String| CODE_FOLDERS.iter().any(|start| name.starts_with(start));
        let has_layout = pending.iter().any(is_code);
        pending.retain(|name| is_cpp(name) && (is_code(name) || !has_layout));
        let mut found = BTreeMap::new();
        while let Some(name) = pending.pop() {
            let path = folder.join(&name);
            if found.contains_key(&name) || !source.is_file(&path) {
                continue;
            }
            let bytes = source.read_listed(&path)?;
            let code = CodeFile::new(FileId::default(), &EncodedText::read(&bytes).code());
            let beside = code.includes.iter().flat_map(|include| include.places(&name, &[]));
            pending.extend(beside.filter(|place| !place.starts_with('/')));
            found.insert(name, (path, bytes));
        }
        if found.is_empty() {
            let shown = folder.display();
            return Err(Error::Failed(format!(
                "{shown} has no C++; give the folder that holds op_host and op_kernel"
            )));
        }

        left_out.retain(|name| !found.contains_key(name) && !is_aside(name));
        left_out.sort();

        let levels = found.keys().map(|name| name.matches("../").count()).max().unwrap_or(0);
        let parts: Vec<_> = real.iter().map(|part| part.to_string_lossy()).collect();
        let inner = parts[parts.len().saturating_sub(levels)..].join("/");
        let files =
            found.into_iter().map(|(name, file)| (plain_path(&format!("./{inner}/{name}")), file)).collect();
        let in_place = in_kernels(source, folder, specs);
        Ok(Self { inner, files, in_place, left_out })
    }

    /// Returns the project's path from the spec folder, if the copy goes to `kernels/NAME`.
    pub fn folder(&self, name: &str) -> String {
        plain_path(&format!("{KERNELS}/{name}/{}", self.inner))
    }

    /// Each file's path from `kernels/`, its present path, and its bytes.
    pub fn files(&self, name: &str) -> impl Iterator<Item = (String, &Path, &[u8])> {
        self.files
            .iter()
            .map(move |(inner, (path, bytes))| (format!("{name}/{inner}"), path.as_path(), &bytes[..]))
    }
}

/// A folder's path from the spec folder, if it is in `kernels/` already.
pub(super) fn in_kernels(source: &dyn SpecSource, folder: &Path, specs: &Path) -> Option<String> {
    let (real, kernels) = (source.real_path(folder)?, source.real_path(&specs.join(KERNELS))?);
    let inside = real.strip_prefix(kernels).ok()?.to_str().filter(|path| !path.is_empty())?;
    Some(plain_path(&format!("{KERNELS}/{inside}")))
}

pub(super) fn is_aside(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_prose = name.ends_with(".md") || name.starts_with("README") || name.starts_with("LICENSE");
    let is_hidden = path.split('/').any(|part| part.starts_with('.'));
    is_prose || is_hidden || path.rsplit('/').skip(1).any(|folder| SIDE_FOLDERS.contains(&folder))
}
