//! `opgen host`: runs any command with the host runtime standing in for the NPU.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;

use crate::failure::Failure;
use crate::host::{Python, Runtime};

#[derive(Args)]
pub struct Host {
    /// The Python that has torch and torch-npu; its folder goes first on PATH [default: python3]
    #[arg(long, value_name = "PY")]
    pub python: Option<PathBuf>,
    /// The command and its arguments; opgen exits with its status
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

pub fn run(arguments: &Host) -> Result<(), Failure> {
    let Some((program, rest)) = arguments.command.split_first() else {
        return Err(Failure::Trouble("name a command to run after `--`".to_owned()));
    };
    let python = Python::find(arguments.python.as_deref())?;
    let mut command = Command::new(program);
    command.args(rest);
    Runtime::ensure(&python)?.apply(&mut command);
    // So that `python` and `pytest` are the ones that the runtime was built for.
    let inherited = env::var_os("PATH");
    let folders = python.folder().map(Path::to_owned).into_iter();
    if let Ok(path) = env::join_paths(folders.chain(inherited.iter().flat_map(env::split_paths))) {
        command.env("PATH", path);
    }
    let error = hand_over(&mut command);
    Err(Failure::Trouble(format!("cannot run {}: {error}", program.display())))
}

/// Becomes the command, so that its exit status and its signals need no forwarding.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn hand_over(_: &mut Command) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "the host runtime needs Linux")
}
