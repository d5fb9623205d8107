//! Builds the runtime once for each torch and compiler, and keeps it. A build happens in a scratch folder that is renamed
//! when it is complete, so a folder in the cache is always whole, however runs overlap or die.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::time::Instant;
use std::{env, fs, io};

use tempfile::TempDir;

use super::{Python, environment, wait_for_lock};
use crate::error::CommandError;
use crate::terminal;

pub struct Runtime {
    folder: PathBuf,
}

impl Runtime {
    /// Returns the cached runtime for `python`'s torch, building it first if there is none.
    pub fn ensure(python: &Python) -> Result<Runtime, CommandError> {
        let mut hasher = DefaultHasher::new();
        (opgen_emit::runtime_folder("emulator/libraries"), helpers(), python.identity(), &python.compiler)
            .hash(&mut hasher);
        let key = format!("{:016x}", hasher.finish());
        let cache = cache("host")?;
        let runtime = Runtime { folder: cache.join(&key) };
        if runtime.is_current(python) {
            return Ok(runtime);
        }
        fs::create_dir_all(&cache).map_err(CommandError::unwritable(&cache))?;
        // Where files cannot be locked, each run builds its own, and the first to finish wins.
        let holder = "another opgen to build the host runtime";
        let lock = wait_for_lock(&runtime.folder.with_extension("lock"), holder)?;
        if runtime.is_current(python) {
            return Ok(runtime);
        }
        let scratch_prefix = format!("{key}.building-");
        if lock.is_some() {
            remove_leftovers(&cache, &scratch_prefix);
        }
        // A killed run's compiler may still be writing, so no two runs share a scratch folder.
        let scratch = cache.join(format!("{scratch_prefix}{}", process::id()));
        let outdated = cache.join(format!("{scratch_prefix}{}-old", process::id()));
        let outcome = build(python, &scratch).and_then(|()| {
            // Another command may be running from the outdated one, so it goes only now.
            _ = fs::rename(&runtime.folder, &outdated);
            match fs::rename(&scratch, &runtime.folder) {
                Err(error) if !runtime.is_current(python) => {
                    Err(CommandError::unwritable(&runtime.folder)(error))
                }
                _ => Ok(()),
            }
        });
        for folder in [scratch, outdated] {
            _ = fs::remove_dir_all(folder);
        }
        outcome.map(|()| runtime)
    }

    /// Makes `command` load this runtime, and no real CANN.
    pub fn apply(&self, command: &mut Command) {
        environment::apply(&self.folder, command);
    }

    /// The library whose kernels do nothing. It is on no search path, so only what names it gets it.
    pub fn dry_kernels(&self) -> PathBuf {
        self.folder.join("dry/libopapi.so")
    }

    /// Whether it is built, and the compiler and every header that it read are as they were then.
    fn is_current(&self, python: &Python) -> bool {
        let mut check = python.command();
        check.arg(self.folder.join("dependencies.py")).arg("check").arg(self.folder.join("runtime.inputs"));
        self.folder.join("lib/libopapi.so").is_file()
            && check.output().is_ok_and(|done| done.status.success())
    }
}

/// A folder of what all projects share.
pub fn cache(name: &str) -> Result<PathBuf, CommandError> {
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let root =
        absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache"))).ok_or_else(|| {
            CommandError::CannotRun(
                "the host runtime needs a cache folder; set XDG_CACHE_HOME or HOME".to_owned(),
            )
        })?;
    if root.to_string_lossy().contains([':', ';']) {
        return Err(CommandError::CannotRun(format!(
            "LD_LIBRARY_PATH cannot name {}; set XDG_CACHE_HOME to a path with no `:` or `;`",
            root.display()
        )));
    }
    Ok(root.join("opgen").join(name))
}

fn remove_leftovers(cache: &Path, prefix: &str) {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// The scripts that the runtime's build shares with every other.
fn helpers() -> [(&'static str, &'static str); 2] {
    [
        ("find_torch.py", opgen_emit::runtime_file("project/build/find_torch.py")),
        ("dependencies.py", opgen_emit::runtime_file("project/build/dependencies.py")),
    ]
}

fn build(python: &Python, folder: &Path) -> Result<(), CommandError> {
    let version = &python.torch.version;
    terminal::say(&format!("Building the host runtime for torch {version}, once; this can take a minute"));
    let start = Instant::now();
    write_folder("emulator/libraries", folder)?;
    for (name, text) in helpers() {
        fs::write(folder.join(name), text).map_err(CommandError::unwritable(folder))?;
    }
    // Standard input and output belong to the command that the user is about to run.
    let status = python
        .command()
        .arg(folder.join("build.py"))
        .args(&python.compiler)
        .env("TORCH_DEVICE_BACKEND_AUTOLOAD", "0")
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .status();
    match status {
        Ok(status) if status.success() => {
            terminal::say(&format!("Built the host runtime in {} s", start.elapsed().as_secs()));
            Ok(())
        }
        Ok(status) => Err(CommandError::CannotRun(format!(
            "the host runtime did not build ({status}); it needs binutils, torch's headers, and a compiler \
             for torch's C++ standard (C++20 from torch 2.12)"
        ))),
        Err(error) => Err(CommandError::CannotRun(format!("cannot start the host runtime's build: {error}"))),
    }
}

/// A folder of `runtime/`, on disk for as long as the result lives.
pub fn unpack(name: &str) -> Result<TempDir, CommandError> {
    let folder = tempfile::tempdir().map_err(CommandError::unwritable(&env::temp_dir()))?;
    write_folder(name, folder.path()).map(|()| folder)
}

fn write_folder(name: &str, folder: &Path) -> Result<(), CommandError> {
    for (name, text) in opgen_emit::runtime_folder(name) {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text))
            .map_err(CommandError::unwritable(&path))?;
    }
    Ok(())
}
