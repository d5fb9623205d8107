//! The host runtime: stand-ins for CANN's libraries, on which the real torch-npu wheel runs with no NPU.
//!
//! It is built once for each torch and compiler, in a scratch folder that is renamed when it is complete. So a folder
//! in the cache is always whole, however runs overlap or die. When a fork of torch_npu is linked again, so is this.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::time::Instant;
use std::{fs, io};

use opgen_project::{Error, Result};

use crate::environment;
use crate::lock::wait_for_lock;
use crate::python::Python;
use crate::unpacked::{Unpacked, cache, digest_of};

/// The file that names the installation, and lists the size of each library. torch_npu would take a damaged library for
/// one with no kernels.
const SUMMARY: &str = "summary";

/// The paths in `runtime/` from which it is built. The build sees no others, so none can be missing from its key.
const SOURCES: &[&str] = &[
    "__main__.py",
    "emulator/chips.h",
    "emulator/libraries/",
    "emulator/support/opgen/dry.h",
    "project/build/dependencies.py",
    "project/build/find_torch.py",
    "project/support/acl_dtypes.h",
    "tools/host_runtime.py",
];

pub struct HostRuntime {
    folder: PathBuf,
}

impl HostRuntime {
    /// Returns the cached runtime for `python`'s torch, building it first if there is none.
    pub fn ensure(python: &Python) -> Result<HostRuntime> {
        Self::ensure_for("running", python)
    }

    /// The same with kernels that do nothing, which take some seconds more.
    pub fn ensure_for_tracing(python: &Python) -> Result<HostRuntime> {
        Self::ensure_for("tracing", python)
    }

    fn ensure_for(purpose: &str, python: &Python) -> Result<HostRuntime> {
        let sources = Unpacked::part(SOURCES)?;
        let key = digest_of(&(&sources.digest, &python.folders, &python.compiler));
        let objects = cache("host-objects")?.join(&key);
        let cache = cache("host")?;
        let runtime = HostRuntime { folder: cache.join(format!("{key}-{purpose}")) };
        if runtime.is_current(python) {
            return Ok(runtime);
        }
        fs::create_dir_all(&cache).map_err(Error::unwritable(&cache))?;
        // Where files cannot be locked, each run builds its own, and the first to finish wins.
        let holder = "another opgen to build the host runtime";
        let lock = wait_for_lock(&cache.join(format!("{key}.lock")), holder)?;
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
        let outcome = build(python, &sources, &scratch, &objects, purpose).and_then(|()| {
            // Another command may be running from the outdated one, so it goes only now.
            _ = fs::rename(&runtime.folder, &outdated);
            match fs::rename(&scratch, &runtime.folder) {
                Err(error) if !runtime.is_current(python) => Err(Error::unwritable(&runtime.folder)(error)),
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

    /// Whether it is whole, and the compiler and every header that it read are as they were then.
    fn is_current(&self, python: &Python) -> bool {
        let mut check = python.command();
        check
            .arg(python.runtime.folder.join("project/build/dependencies.py"))
            .arg("check")
            .arg(self.folder.join("runtime.inputs"));
        fs::read_to_string(self.folder.join(SUMMARY))
            .is_ok_and(|recorded| recorded == summary(python, &self.folder))
            && check.output().is_ok_and(|done| done.status.success())
    }
}

fn summary(python: &Python, folder: &Path) -> String {
    let files =
        ["lib", "dry"].into_iter().flat_map(|name| fs::read_dir(folder.join(name))).flatten().flatten();
    let sizes: BTreeSet<_> =
        files.filter_map(|file| Some((file.file_name(), file.metadata().ok()?.len()))).collect();
    format!("{} {sizes:?}", python.identity)
}

fn remove_leftovers(cache: &Path, prefix: &str) {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn build(python: &Python, sources: &Unpacked, folder: &Path, objects: &Path, purpose: &str) -> Result<()> {
    let version = &python.torch.version;
    log::info!("Building the host runtime for torch {version}, once; this can take a minute");
    let start = Instant::now();
    // Standard input and output belong to the command that the user is about to run.
    let status = sources
        .tool(&python.executable, "host_runtime")
        .args([folder, objects])
        .arg(purpose)
        .args(&python.compiler)
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .status();
    match status {
        Ok(status) if status.success() => {
            log::info!("Built the host runtime in {} s", start.elapsed().as_secs());
            fs::write(folder.join(SUMMARY), summary(python, folder)).map_err(Error::unwritable(folder))
        }
        Ok(status) => Err(Error::CannotRun(format!(
            "the host runtime did not build ({status}); it needs binutils, torch's headers, and a compiler \
             for torch's C++ standard (C++20 from torch 2.12)"
        ))),
        Err(error) => Err(Error::CannotRun(format!("cannot start the host runtime's build: {error}"))),
    }
}
