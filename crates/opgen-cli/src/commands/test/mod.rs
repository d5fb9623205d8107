//! `opgen test`: builds, and runs the generated tests and those in the spec folder's `tests/`.

mod pytest;
mod remarks;
mod watch;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use clap::Args;
use opgen_build::{Built, HostRuntime, Passes, Python};
use opgen_emit::FORK_TESTS;
use opgen_project::{Error, Project, Result};
use serde_json::json;

use super::build::Build;
use super::generate;
use crate::cann;
use pytest::Pytest;
use remarks::Remarks;

/// The folder, in the spec folder, of hand-written tests.
const OWN_TESTS: &str = "tests";
/// A fork's pytest settings are meant for its own tests, so they are not read.
const PYTEST_FLAGS: [&str; 6] =
    ["-q", "-rfExX", "-p", "no:cacheprovider", "--config-file=/dev/null", "--rootdir=."];

#[derive(Args)]
#[command(mut_arg("soc", |soc| soc.help("The SoC to build for, and with --host to stand in for [default: build for all, stand in for the first]")))]
pub struct Test {
    #[command(flatten)]
    pub build: Build,
    /// Run again after each change to the specs or their sources
    #[arg(long)]
    pub watch: bool,
    /// Further arguments for pytest
    #[arg(last = true)]
    pub pytest_arguments: Vec<OsString>,
}

pub fn run(arguments: &Test) -> Result<()> {
    match arguments.watch {
        true => watch::repeat(&arguments.build.request().options, || once(arguments)),
        false => once(arguments),
    }
}

fn once(Test { build: arguments, pytest_arguments, .. }: &Test) -> Result<()> {
    let request = arguments.request();
    cann::require_matching_calls(&request)?;
    let build = opgen_build::Build::start(&request, generate::before_build)?;
    let project = &build.project;
    let is_fork = project.spec.target.is_fork();
    let hand_written = arguments.selection.specs.join(OWN_TESTS);
    let hand_written = (arguments.ops.is_empty() && hand_written.is_dir()).then_some(hand_written);
    // A path may have a test's name after it, as in `test/test_npu_gelu.py::TestGelu`.
    let is_path = |word: &OsString| {
        word.to_string_lossy().split("::").next().is_some_and(|path| Path::new(path).exists())
    };
    let names_tests = pytest_arguments.iter().any(is_path);
    let has_own_tests = hand_written.is_some() || names_tests;
    if !has_own_tests && project.spec.ops.iter().all(|op| op.samples.is_empty()) {
        return Err(nothing_to_test());
    }
    let python = Python::find(arguments.python.as_deref())?;
    if !python.has_module("pytest") {
        let executable = python.command().get_program().display().to_string();
        return Err(Error::CannotRun(format!(
            "{executable} has no pytest. Run this:\n  {}",
            python.pip_install("pytest")
        )));
    }

    let (pytest, built) = thread::scope(|scope| {
        // A test of the user's may set variables that torch reads as it is imported.
        let pytest = scope.spawn(|| Pytest::start(command(arguments, project, &python)?, !has_own_tests));
        let built = request.builds_ops(project).then(|| build.importable(&python, Passes::Both));
        (pytest.join().expect("starting pytest does not panic"), built.transpose())
    });
    let (pytest, built) = (pytest?, built?);

    let generated = built.as_ref().map_or_else(|| project.out.join(FORK_TESTS), |built| built.tests.clone());
    let folders: Vec<PathBuf> =
        generated.is_dir().then_some(generated).into_iter().chain(hand_written).collect();
    let plugin = python.runtime.module_of("verdicts");
    let plugins = built.iter().filter(|_| is_fork).map(|built| &built.module).chain([&plugin]);
    let flags = PYTEST_FLAGS.into_iter().chain(plugins.flat_map(|plugin| ["-p", plugin])).map(OsStr::new);
    let paths = folders.iter().map(|folder| folder.as_os_str());
    let words: Vec<&OsStr> =
        flags.chain(paths).chain(pytest_arguments.iter().map(OsString::as_os_str)).collect();
    let tested = match folders.is_empty() && !names_tests {
        true => Err(nothing_to_test()),
        false => pytest.run(built.as_ref().map(|built| built.site.as_path()), &words),
    };
    built.as_ref().map_or(Ok(()), Built::require_all).and(tested)
}

/// The command that runs the tests, with all that is known before the build.
fn command(arguments: &Build, project: &Project, python: &Python) -> Result<Command> {
    let (mut command, remarks) = (python.command(), Remarks { project, chosen: &arguments.ops });
    command.args(["-B", "-m", &python.runtime.module_of("run_tests")]);
    let leaves_own = !arguments.ops.is_empty() && arguments.selection.specs.join(OWN_TESTS).is_dir();
    let mut untested = remarks.untested();
    untested
        .extend(leaves_own.then(|| {
            format!("with --ops, the spec folder's {OWN_TESTS}/ runs only if it is named after --")
        }));
    command.env("OPGEN_UNTESTED", json!(untested).to_string());
    if arguments.host {
        HostRuntime::ensure(python)?.apply(&mut command);
        let soc = arguments.soc.or_else(|| project.context().socs().first().copied());
        command.envs(soc.map(|soc| ("OPGEN_HOST_SOC", soc.chip)));
        command.env("OPGEN_HOST_LIMITS", json!(remarks.host_limits()).to_string());
    }
    python.runtime.add_test_helpers(&mut command)?;
    python.runtime.add_tools(&mut command)?;
    Ok(command)
}

fn nothing_to_test() -> Error {
    let message =
        "there is nothing to test; give an op `samples`, and a `reference` to check its values against";
    Error::Failed(message.to_owned())
}
