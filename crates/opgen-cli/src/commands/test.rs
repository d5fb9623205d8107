//! `opgen test`: builds, and runs the generated tests and those in the spec folder's `tests/`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use opgen_emit::FORK_TESTS;

use super::build::{self, Build, succeed};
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
    if hand_written.is_none() && project.spec.ops.iter().all(|op| op.samples.is_empty()) {
        return Err(nothing_to_test());
    }
    let python = Python::find(arguments.python.as_deref())?;
    if !python.has_module("pytest") {
        let executable = python.command().get_program().display().to_string();
        return Err(Failure::Trouble(format!(
            "{executable} has no pytest. Run this:\n  {executable} -m pip install pytest"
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
    // On an NPU, a fork's ops are those of the installed torch_npu.
    let generated = if !is_fork || arguments.host {
        let built = build::importable(arguments, &project, &python)?;
        built.apply(&mut pytest)?;
        pytest.args(is_fork.then_some(["-p", &built.module]).into_iter().flatten());
        built.tests
    } else {
        project.out.join(FORK_TESTS)
    };
    let folders: Vec<PathBuf> =
        generated.is_dir().then_some(generated).into_iter().chain(hand_written).collect();
    if folders.is_empty() {
        return Err(nothing_to_test());
    }
    succeed(pytest.args(folders).args(pytest_arguments), "the tests failed")
}

fn nothing_to_test() -> Failure {
    let message =
        "there is nothing to test; give an op `samples`, and a `reference` to check its values against";
    Failure::Fault(message.to_owned())
}
