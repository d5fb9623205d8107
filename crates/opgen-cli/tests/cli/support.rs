//! A temporary project, and the binary run inside it with nothing inherited that changes its output.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const OPGEN: &str = env!("CARGO_BIN_EXE_opgen");
pub const FUNCTIONS: &str = "op_plugin_functions.yaml";
pub const ADAPTERS: &str = "op_plugin/ops/opapi/StructKernelNpuOpApi";

/// A spec folder with no diagnostics, which uses most keys.
pub const BASE: [(&str, &str); 5] = [
    (FUNCTIONS, include_str!("base/op_plugin_functions.yaml")),
    ("derivatives.yaml", include_str!("base/derivatives.yaml")),
    ("deprecated.yaml", include_str!("base/deprecated.yaml")),
    ("rules.yaml", include_str!("base/rules.yaml")),
    ("opgen.yaml", include_str!("base/opgen.yaml")),
];

/// The example extension, without its `csrc/`.
pub const EXTENSION: [(&str, &str); 3] = [
    (FUNCTIONS, include_str!("../../../../examples/extension/specs/op_plugin_functions.yaml")),
    ("derivatives.yaml", include_str!("../../../../examples/extension/specs/derivatives.yaml")),
    ("opgen.yaml", include_str!("../../../../examples/extension/specs/opgen.yaml")),
];

pub type Files = BTreeMap<String, String>;

pub struct Project {
    root: TempDir,
    specs: &'static str,
}

impl Project {
    pub fn empty() -> Self {
        Self { root: TempDir::new().unwrap(), specs: "specs" }
    }

    pub fn base() -> Self {
        Self::base_in("specs")
    }

    pub fn base_in(specs: &'static str) -> Self {
        let project = Self { specs, ..Self::empty() };
        BASE.iter().for_each(|(name, text)| project.spec(name, text));
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn spec(&self, name: &str, bytes: impl AsRef<[u8]>) {
        self.write(&format!("{}/{name}", self.specs), bytes);
    }

    /// Replaces the first `old` in a spec file.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(&format!("{}/{name}", self.specs));
        assert!(text.contains(old), "{name} has no {old:?}");
        self.spec(name, text.replacen(old, new, 1));
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for name in ["PYTORCH_VERSION", "_TORCH_NPU_ENABLE_DVM", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command.current_dir(self.root.path());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(OPGEN);
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    pub fn diagnostics(&self, flags: &str) -> Vec<Value> {
        let report = self.run(&format!("check {} --format json {flags}", self.specs)).json();
        report["diagnostics"].as_array().unwrap().clone()
    }

    /// Generates into the default folder, and reads it back.
    pub fn generate(&self, flags: &str) -> Files {
        self.run(&format!("generate specs {flags}")).exits(0);
        self.files("generated")
    }

    pub fn files(&self, folder: &str) -> Files {
        let (root, mut files) = (self.path(folder), Files::new());
        let mut pending = vec![root.clone()];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else if let Ok(text) = fs::read_to_string(&path) {
                files.insert(path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/"), text);
            }
        }
        files
    }
}

/// The text of all files whose paths start with `stem`, such as the shards of one output.
pub fn joined(files: &Files, stem: &str) -> String {
    files.iter().filter(|(path, _)| path.starts_with(stem)).map(|(_, text)| text.as_str()).collect()
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
