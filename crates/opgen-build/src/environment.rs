//! The environment in which torch_npu loads the stand-in. What a real CANN's `set_env.sh` added is taken out
//! again: its kernels would be handed the stand-in's handles, and crash.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use opgen_project::{Error, Result};

/// These name a CANN installation.
const HOMES: [&str; 3] = ["ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH"];

/// These lead to a real CANN's kernels, or turn on allocators that the stand-in lacks.
const DEVICE_ONLY: [&str; 4] =
    ["ASCEND_CUSTOM_OPP_PATH", "ASCEND_OPP_KERNEL_PATH", "ATB_HOME_PATH", "PYTORCH_NPU_ALLOC_CONF"];

pub fn apply(runtime: &Path, command: &mut Command) {
    let is_cann = |folder: &Path| {
        ["libascendcl.so", "libopapi.so", "libcust_opapi.so", "libascend_hal.so"]
            .iter()
            .any(|library| folder.join(library).exists())
    };
    let homes: Vec<PathBuf> = HOMES
        .iter()
        .filter_map(|name| value(command, name).map(PathBuf::from))
        .filter(|home| home.is_absolute() && home.parent().is_some())
        .collect();
    for (name, first) in [("LD_LIBRARY_PATH", Some(runtime.join("lib"))), ("PYTHONPATH", None)] {
        let old = value(command, name);
        let kept = old
            .iter()
            .flat_map(env::split_paths)
            .filter(|folder| !is_cann(folder) && !homes.iter().any(|home| folder.starts_with(home)));
        match env::join_paths(first.into_iter().chain(kept)) {
            Ok(new) if !new.is_empty() => command.env(name, new),
            _ => command.env_remove(name),
        };
    }
    for name in HOMES.iter().chain(&DEVICE_ONLY) {
        command.env_remove(name);
    }
    command
        .env("ASCEND_HOME_PATH", runtime)
        .env("ASCEND_OPP_PATH", runtime.join("opp"))
        .env("OPGEN_HOST_RUNTIME", "1");
}

/// Puts `folder` first in one of `command`'s lists of folders.
pub fn prepend_path(command: &mut Command, name: &str, folder: &Path) -> Result<()> {
    let old = value(command, name);
    let new = env::join_paths([folder.to_owned()].into_iter().chain(old.iter().flat_map(env::split_paths)));
    command.env(
        name,
        new.map_err(|error| Error::CannotRun(format!("cannot put {} on {name}: {error}", folder.display())))?,
    );
    Ok(())
}

/// The value of a variable as `command` would see it, unless that is empty.
fn value(command: &Command, name: &str) -> Option<OsString> {
    let set = command.get_envs().find(|(key, _)| *key == name);
    set.map_or_else(|| env::var_os(name), |(_, value)| value.map(OsString::from))
        .filter(|text| !text.is_empty())
}
