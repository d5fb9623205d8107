//! Finds a Python whose torch and torch-npu work together, or says what to install.

mod compiler;
mod pairing;
mod torch_ops;

use std::path::{Path, PathBuf};
use std::process::Command;

use opgen_model::Version;
use opgen_project::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
pub use torch_ops::torch_ops;

use crate::unpacked::Unpacked;
use pairing::{Mismatch, Package};

pub struct Python {
    pub(crate) executable: PathBuf,
    /// The unpacked `runtime/` folder, which has the tools that this Python runs for opgen.
    pub runtime: Unpacked,
    pub(crate) torch: Package,
    /// Where torch and torch-npu are.
    pub(crate) folders: [PathBuf; 2],
    /// This text changes when torch or torch-npu is installed again, or elsewhere.
    pub(crate) identity: String,
    /// The words of the command that runs the C++ compiler.
    pub compiler: Vec<String>,
}

/// What `probe.py` prints.
#[derive(Deserialize)]
struct Probe {
    executable: PathBuf,
    torch: Option<Package>,
    torch_npu: Option<Package>,
    identity: String,
    /// The packages that torch_npu needs and that are not installed, by pip's names.
    absent: Vec<String>,
}

impl Python {
    /// Examines `given`, or else `python3` on PATH.
    pub fn find(given: Option<&Path>) -> Result<Python> {
        let runtime = Unpacked::ensure()?;
        let Probe { executable, torch, torch_npu, identity, absent } = answer(given, &runtime, "probe")?;
        torch.iter().for_each(warn_if_newer);
        let python = executable.display().to_string();
        let lacking = absent.join(" ");
        let Mismatch { problem, mut installs } = match pairing::pair(&python, torch, torch_npu) {
            Ok((torch, torch_npu)) if absent.is_empty() => {
                let folders = [torch.folder.clone(), torch_npu.folder];
                return Ok(Python {
                    executable,
                    runtime,
                    torch,
                    folders,
                    identity,
                    compiler: compiler::find()?,
                });
            }
            Ok(_) => {
                let problem = format!("torch-npu needs {}, which {python} lacks", absent.join(" and "));
                Mismatch { problem, installs: Vec::new() }
            }
            Err(mismatch) => mismatch,
        };
        installs.extend((!lacking.is_empty()).then_some(lacking));
        let commands: String =
            installs.iter().map(|what| format!("\n  {}", pip_install(&executable, what))).collect();
        Err(Error::CannotRun(format!("{problem}. Run this, or name another Python with --python:{commands}")))
    }

    /// The shell command that installs `what` for this Python.
    pub fn pip_install(&self, what: &str) -> String {
        pip_install(&self.executable, what)
    }

    pub fn command(&self) -> Command {
        Command::new(&self.executable)
    }

    /// Runs one of the modules in `runtime/tools`.
    pub fn tool(&self, name: &str) -> Command {
        self.runtime.tool(&self.executable, name)
    }

    pub fn torch_version(&self) -> Option<Version> {
        Version::parse(self.torch.release())
    }

    /// Whether the top-level module `name` is installed. It is not imported.
    pub fn has_module(&self, name: &str) -> bool {
        let script = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)";
        self.command().args(["-c", script, name]).output().is_ok_and(|done| done.status.success())
    }

    /// The folder of the interpreter, which in a virtual environment has its other programs too.
    pub fn folder(&self) -> Option<&Path> {
        self.executable.parent()
    }
}

fn pip_install(python: &Path, what: &str) -> String {
    let python = python.to_string_lossy();
    format!("{} -m pip install {what}", shlex::try_quote(&python).as_deref().unwrap_or(&python))
}

fn warn_if_newer(torch: &Package) {
    if Version::parse(torch.release()) > Some(Version::NEWEST) {
        let (version, newest) = (&torch.version, Version::NEWEST);
        log::warn!("torch {version} is newer than opgen knows ({newest}), so the build may fail");
    }
}

/// Runs a tool that prints a line of JSON, in `given` or else in `python3` on PATH.
fn answer<T: DeserializeOwned>(given: Option<&Path>, runtime: &Unpacked, tool: &str) -> Result<T> {
    let python = given.unwrap_or(Path::new("python3"));
    let name = python.display();
    let done = runtime.tool(python, tool).output().map_err(|error| {
        Error::CannotRun(format!("cannot run {name}: {error}; install Python 3, or name one with --python"))
    })?;
    // A site's start-up hooks may print before the tool does.
    let output = String::from_utf8_lossy(&done.stdout);
    output.lines().rev().find_map(|line| serde_json::from_str(line).ok()).ok_or_else(|| {
        let said = String::from_utf8_lossy(&done.stderr);
        let reason = if said.trim().is_empty() { "it does not seem to be Python 3" } else { said.trim() };
        Error::CannotRun(format!("cannot use {name}: {reason}"))
    })
}
