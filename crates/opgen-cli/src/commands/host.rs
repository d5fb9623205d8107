//! `opgen host`: runs any command with the host runtime standing in for the NPU.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;
use opgen_build::{HostRuntime, Python, prepend_path};
use opgen_project::{Error, Result};

#[derive(Args)]
pub struct Host {
    /// The Python that has torch and torch-npu; its folder goes first on PATH [default: python3]
    #[arg(long, value_name = "PY")]
    pub python: Option<PathBuf>,
    /// The command and its arguments; opgen exits with its status
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

pub fn run(arguments: &Host) -> Result<()> {
    Err(hand_over(&mut command(&arguments.command, arguments.python.as_deref(), true)?))
}

/// A user's command, in which `python` and `pytest` are those of the Python that has torch.
pub fn command(words: &[OsString], python: Option<&Path>, on_host: bool) -> Result<Command> {
    let Some((program, rest)) = words.split_first() else {
        return Err(Error::CannotRun("name a command to run after `--`".to_owned()));
    };
    let mut command = Command::new(program);
    command.args(rest);
    if on_host || python.is_some() {
        let python = Python::find(python)?;
        if on_host {
            HostRuntime::ensure(&python)?.apply(&mut command);
            python.runtime.add_test_helpers(&mut command)?;
        }
        // A folder with a colon in its name cannot be on PATH, and the command may not need it there.
        _ = python.folder().map(|folder| prepend_path(&mut command, "PATH", folder));
    }
    Ok(command)
}

/// Replaces this process by the command, so that its exit status and its signals need no forwarding. It returns only
/// if the command cannot be started.
pub fn hand_over(command: &mut Command) -> Error {
    #[cfg(unix)]
    let error = std::os::unix::process::CommandExt::exec(command);
    #[cfg(not(unix))]
    let error = std::io::Error::new(std::io::ErrorKind::Unsupported, "the host runtime needs Linux");
    Error::cannot_start(command.get_program(), &error)
}
