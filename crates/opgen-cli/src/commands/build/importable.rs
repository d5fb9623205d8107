//! Builds ops so that a Python can import them, for the commands that go on to run them.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use opgen_emit::{EXTENSION_TESTS, FORK_TESTS};
use opgen_project::Project;

use super::{Build, Turn, checkout, source, wheel};
use crate::error::CommandError;
use crate::host::Python;
use crate::terminal;

pub struct Built {
    /// The folder to put on `PYTHONPATH`.
    pub site: PathBuf,
    /// Importing it registers the ops.
    pub module: String,
    /// `torch.ops.<namespace>.<op>` is the op that was built.
    pub namespace: String,
    /// The folder of the generated tests of those ops, if they have any.
    pub tests: PathBuf,
    /// Each op that was asked for and could not be built, with the reason.
    pub unbuilt: Vec<(String, String)>,
}

/// How much of an op is going to be run. In a checkout, each derivative is one more file to compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passes {
    Forward,
    Both,
}

/// Builds the ops of `project`, which [`Build::start`] gives. Progress goes to standard error.
pub fn importable(
    arguments: &Build,
    project: &Project,
    python: &Python,
    passes: Passes,
    turn: &Turn,
) -> Result<Built, CommandError> {
    let torch = arguments.settle_version(project, python);
    if let Some(root) = &project.checkout {
        return checkout::build(arguments, root, torch, python, passes, turn);
    }
    let (source, site) = turn.guard(|| {
        let source = source(arguments, project, torch)?;
        wheel(&source, arguments.soc, arguments.host, project, python, turn).map(|site| (source, site))
    })?;
    let (module, namespace) = opgen_emit::python_names(&project.context());
    let tests = match project.spec.target.is_fork() {
        true if arguments.ops.is_empty() && torch == project.torch => project.out.join(FORK_TESTS),
        true => source.join(FORK_TESTS),
        false => source.join(EXTENSION_TESTS),
    };
    Ok(Built { site, module: module.to_owned(), namespace: namespace.to_owned(), tests, unbuilt: Vec::new() })
}

impl Built {
    /// Names each op that was not built, and fails if there is one.
    pub fn require_all(&self) -> Result<(), CommandError> {
        for (op, reason) in &self.unbuilt {
            terminal::error(&format!("`{op}` was not built: {reason}"));
        }
        if self.unbuilt.is_empty() { Ok(()) } else { Err(CommandError::Reported) }
    }

    /// Lets `command` import the ops.
    pub fn apply(&self, command: &mut Command) -> Result<(), CommandError> {
        let set = command.get_envs().find(|(name, _)| *name == "PYTHONPATH");
        let inherited = set.map_or_else(|| env::var_os("PYTHONPATH"), |(_, paths)| paths.map(Into::into));
        let inherited = inherited.iter().filter(|paths| !paths.is_empty()).flat_map(env::split_paths);
        let paths = env::join_paths([self.site.clone()].into_iter().chain(inherited)).map_err(|error| {
            CommandError::CannotRun(format!("cannot put the build on PYTHONPATH: {error}"))
        })?;
        command.env("PYTHONPATH", paths);
        Ok(())
    }
}
