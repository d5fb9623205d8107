//! Finds a Python whose torch and torch-npu work together, or says what to install. A bad pair would
//! otherwise show up as a missing symbol or a crash on import.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use opgen_model::Version;
use serde::Deserialize;

use super::compiler;
use crate::failure::Failure;

/// The pair to suggest to someone who has neither.
const TORCH: &str = "torch==2.7.1";
const TORCH_NPU: &str = "torch-npu==2.7.1.post11";

pub struct Python {
    executable: PathBuf,
    pub(super) torch: Package,
    pub(super) torch_npu: Package,
    pub(super) compiler: Vec<String>,
}

/// What `probe.py` prints.
#[derive(Deserialize)]
struct Probe {
    executable: PathBuf,
    torch: Option<Package>,
    torch_npu: Option<Package>,
    /// The modules that torch_npu imports and that are not installed.
    absent: Vec<String>,
}

#[derive(Deserialize, Hash)]
pub(super) struct Package {
    pub folder: PathBuf,
    pub version: String,
    pybind_tag: Option<String>,
    /// Changes when the package is reinstalled.
    build: String,
}

impl Python {
    /// Examines `given`, or else `python3` on PATH.
    pub fn find(given: Option<&Path>) -> Result<Python, Failure> {
        let Probe { executable, torch, torch_npu, absent } = probe(given.unwrap_or(Path::new("python3")))?;
        let python = executable.display();
        let pip = format!("{python} -m pip install");
        let advise = |problem: String, commands: String| {
            Failure::Trouble(format!(
                "{problem}. Run this, or name another Python with --python:\n  {commands}"
            ))
        };
        // torch-npu pins a `+cpu` build of torch that PyPI lacks, hence --no-deps.
        let (torch, torch_npu) = match (torch, torch_npu) {
            (Some(torch), Some(torch_npu)) => (torch, torch_npu),
            (None, None) => {
                let commands = format!("{pip} {TORCH} numpy pyyaml\n  {pip} --no-deps {TORCH_NPU}");
                return Err(advise(format!("{python} has neither torch nor torch-npu"), commands));
            }
            (None, Some(torch_npu)) => {
                let command = format!("{pip} torch=={}", torch_npu.release());
                return Err(advise(format!("{python} has no torch"), command));
            }
            (Some(torch), None) => {
                let command = format!("{pip} --no-deps 'torch-npu=={}.*'", torch.release());
                return Err(advise(format!("{python} has no torch-npu"), command));
            }
        };
        let pair = format!("torch {} and torch-npu {}", torch.version, torch_npu.version);
        if torch.release() != torch_npu.release() {
            let command = format!("{pip} --no-deps 'torch-npu=={}.*'", torch.release());
            return Err(advise(format!("{pair} are for different releases of torch"), command));
        }
        if let (Some(ours), Some(theirs)) = (&torch.pybind_tag, &torch_npu.pybind_tag)
            && ours != theirs
        {
            let problem = format!(
                "{pair} were built with different pybind11 ABIs ({ours} and {theirs}), and would crash on \
                 import; torch-npu needs torch's official build"
            );
            return Err(advise(problem, format!("{pip} --force-reinstall torch=={}", torch.release())));
        }
        if !absent.is_empty() {
            let packages = absent.join(" ").replace("yaml", "pyyaml");
            let problem = format!("torch-npu needs {}, which {python} lacks", packages.replace(' ', " and "));
            return Err(advise(problem, format!("{pip} {packages}")));
        }
        Ok(Python { executable, torch, torch_npu, compiler: compiler::find()? })
    }

    pub fn command(&self) -> Command {
        Command::new(&self.executable)
    }

    /// Changes when torch or torch-npu is installed again, or elsewhere.
    pub fn identity(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (&self.torch, &self.torch_npu).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    pub fn torch_version(&self) -> Option<Version> {
        Version::parse(self.torch.release())
    }

    /// The words of the command that runs the C++ compiler.
    pub fn compiler(&self) -> &[String] {
        &self.compiler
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

impl Package {
    /// `2.7.1` of `2.7.1.post11`, `2.7.1rc1` or `2.7.1+cpu`.
    fn release(&self) -> &str {
        let end = self.version.find(|c: char| !c.is_ascii_digit() && c != '.');
        self.version[..end.unwrap_or(self.version.len())].trim_end_matches('.')
    }
}

fn probe(python: &Path) -> Result<Probe, Failure> {
    let name = python.display();
    let done = Command::new(python)
        .args(["-c", opgen_emit::runtime_file("host/probe.py")])
        .output()
        .map_err(|error| {
            Failure::Trouble(format!(
                "cannot run {name}: {error}; install Python 3, or name one with --python"
            ))
        })?;
    // A site's start-up hooks may print before the probe does.
    let output = String::from_utf8_lossy(&done.stdout);
    output.lines().rev().find_map(|line| serde_json::from_str(line).ok()).ok_or_else(|| {
        let said = String::from_utf8_lossy(&done.stderr);
        let reason = if said.trim().is_empty() { "it does not seem to be Python 3" } else { said.trim() };
        Failure::Trouble(format!("cannot use {name}: {reason}"))
    })
}
