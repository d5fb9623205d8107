//! `opgen test`: builds, and runs the generated tests and those in the spec folder's `tests/`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use opgen_emit::FORK_TESTS;

use super::build::{self, Build, Built, Passes, succeed};
use crate::failure::Failure;
use crate::host::{Python, Runtime};

#[derive(Args)]
#[command(mut_arg("soc", |soc| soc.help("The SoC to build for, and with --host to stand in for [default: build for all, stand in for the first]")))]
pub struct Test {
    #[command(flatten)]
    pub build: Build,
    /// Further arguments for pytest
    #[arg(last = true)]
    pub pytest_arguments: Vec<OsString>,
}

pub fn run(Test { build: arguments, pytest_arguments }: &Test) -> Result<(), Failure> {
    let project = arguments.project()?;
    let is_fork = project.spec.target.is_fork();
    let hand_written = arguments.selection.specs.join("tests");
    let hand_written = (arguments.ops.is_empty() && hand_written.is_dir()).then_some(hand_written);
    // As in `test/test_npu_gelu.py::TestGelu`.
    let is_path = |word: &OsString| {
        word.to_string_lossy().split("::").next().is_some_and(|path| Path::new(path).exists())
    };
    let names_tests = pytest_arguments.iter().any(is_path);
    if hand_written.is_none() && !names_tests && project.spec.ops.iter().all(|op| op.samples.is_empty()) {
        return Err(nothing_to_test());
    }
    let python = Python::find(arguments.python.as_deref())?;
    if !python.has_module("pytest") {
        let executable = python.command().get_program().display().to_string();
        return Err(Failure::Trouble(format!(
            "{executable} has no pytest. Run this:\n  {}",
            python.pip_install("pytest")
        )));
    }

    let mut pytest = python.command();
    // A fork's own pytest settings are for its own tests.
    pytest.args([
        "-B",
        "-m",
        "pytest",
        "-q",
        "-ra",
        "-p",
        "no:cacheprovider",
        "--config-file=/dev/null",
        "--rootdir=.",
    ]);
    if arguments.host {
        Runtime::ensure(&python)?.apply(&mut pytest);
        let soc = arguments.soc.or_else(|| project.context().socs().first().copied());
        pytest.envs(soc.map(|soc| ("OPGEN_HOST_SOC", soc.chip)));
    }
    let built =
        arguments.builds_ops(&project).then(|| build::importable(arguments, &project, &python, Passes::Both));
    let built = built.transpose()?;
    if let Some(built) = &built {
        built.apply(&mut pytest)?;
        pytest.args(is_fork.then_some(["-p", &built.module]).into_iter().flatten());
    }
    let generated = built.as_ref().map_or_else(|| project.out.join(FORK_TESTS), |built| built.tests.clone());
    let folders: Vec<PathBuf> =
        generated.is_dir().then_some(generated).into_iter().chain(hand_written).collect();
    let tested = match folders.is_empty() && !names_tests {
        true => Err(nothing_to_test()),
        false => succeed(pytest.args(folders).args(pytest_arguments), "the tests failed"),
    };
    built.as_ref().map_or(Ok(()), Built::require_all).and(tested)
}

fn nothing_to_test() -> Failure {
    let message =
        "there is nothing to test; give an op `samples`, and a `reference` to check its values against";
    Failure::Fault(message.to_owned())
}
