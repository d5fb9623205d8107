//! The `runtime/` folder, which is part of the binary, as files in opgen's cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use opgen_emit::Embedded;
use opgen_project::{Error, Result};
use tempfile::TempDir;

use crate::environment::prepend_path;

/// The name under which Python imports the folder.
const PACKAGE: &str = "opgen_runtime";

pub struct Unpacked {
    pub folder: PathBuf,
    /// A hash of the contents of all the files.
    pub(crate) digest: String,
    _temporary: Option<TempDir>,
}

impl Unpacked {
    pub fn ensure() -> Result<Self> {
        Self::part(&[""])
    }

    /// Unpacks the files under `paths` into the cache. A build for a device also has to work in a container with no
    /// home, so a temporary folder can take the cache's place.
    pub(crate) fn part(paths: &[&str]) -> Result<Self> {
        let mut files = opgen_emit::runtime_folder("");
        files.retain(|(name, _)| paths.iter().any(|path| name.starts_with(path)));
        let digest = digest_of(&files);
        if let Ok(folder) = cache("runtime").and_then(|cache| unpack(&files, &cache.join(&digest))) {
            return Ok(Self { folder, digest, _temporary: None });
        }
        let temporary = tempfile::tempdir().map_err(Error::unwritable(&env::temp_dir()))?;
        Ok(Self { folder: unpack(&files, temporary.path())?, digest, _temporary: Some(temporary) })
    }

    pub(crate) fn tool(&self, python: &Path, name: &str) -> Command {
        let mut command = Command::new(python);
        command.arg("-B").arg(&self.folder).arg(name);
        command
    }

    /// Lets `command` import what generated tests use.
    pub fn add_test_helpers(&self, command: &mut Command) -> Result<()> {
        prepend_path(command, "PYTHONPATH", &self.folder.join("project/tests"))
    }

    /// Lets `command` import the tools, by the names of [`Self::module_of`].
    pub fn add_tools(&self, command: &mut Command) -> Result<()> {
        prepend_path(command, "PYTHONPATH", self.folder.parent().unwrap_or(&self.folder))
    }

    pub fn module_of(&self, tool: &str) -> String {
        format!("{PACKAGE}.tools.{tool}")
    }
}

/// Writes each file that is missing or damaged. Runs that overlap write the same, so they need no lock.
fn unpack(files: &[Embedded], parent: &Path) -> Result<PathBuf> {
    let folder = parent.join(PACKAGE);
    for (name, text) in files {
        let (path, unfinished) = (folder.join(name), folder.join(format!(".unfinished-{}", process::id())));
        if !fs::read(&path).is_ok_and(|found| found == text.as_bytes()) {
            fs::create_dir_all(path.parent().unwrap_or(&folder))
                .and_then(|()| fs::write(&unfinished, text))
                .and_then(|()| fs::rename(&unfinished, &path))
                .map_err(Error::unwritable(&path))?;
        }
    }
    Ok(folder)
}

pub(crate) fn digest_of(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The path of a folder in the cache that all projects share.
pub(crate) fn cache(name: &str) -> Result<PathBuf> {
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let root = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
    let root = root.ok_or_else(|| {
        Error::CannotRun("opgen needs a cache folder; set XDG_CACHE_HOME or HOME".to_owned())
    })?;
    if root.to_string_lossy().contains([':', ';']) {
        return Err(Error::CannotRun(format!(
            "a search path cannot name {}; set XDG_CACHE_HOME to a path with no `:` or `;`",
            root.display()
        )));
    }
    Ok(root.join("opgen").join(name))
}
