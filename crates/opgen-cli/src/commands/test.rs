//! `opgen test`: builds, and runs the generated tests and those in the spec folder's `tests/`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use opgen_emit::{EXTENSION_TESTS, FORK_TESTS, HOST_PACKAGE};

use super::build::{self, Build, Wheel, succeed};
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
    let project = arguments.generate()?;
    let is_fork = project.spec.target.is_fork();
    // On an NPU, a fork's ops are those of the installed torch_npu.
    let source = (!is_fork || arguments.host).then(|| build::source(arguments, &project)).transpose()?;
    let generated = match &source {
        Some(source) if !is_fork => source.join(EXTENSION_TESTS),
        _ => project.out.join(FORK_TESTS),
    };
    let hand_written = arguments.ops.is_empty().then(|| arguments.selection.specs.join("tests"));
    let folders: Vec<PathBuf> =
        [generated].into_iter().chain(hand_written).filter(|folder| folder.is_dir()).collect();
    if folders.is_empty() {
        return Err(Failure::Fault(
            "there is nothing to test; give an op `samples`, and a `reference` to check its values against"
                .to_owned(),
        ));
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
    pytest
        .args([
            "-B",
            "-m",
            "pytest",
            "-q",
            "-ra",
            "-p",
            "no:cacheprovider",
            "--config-file=/dev/null",
            "--rootdir=.",
        ])
        .args(&folders);
    if arguments.host {
        Runtime::ensure(&python)?.apply(&mut pytest);
        let soc = arguments.soc.or_else(|| project.context().socs().first().copied());
        pytest.envs(soc.map(|soc| ("OPGEN_HOST_SOC", soc.chip)));
    }
    if let Some(source) = source {
        let site =
            install(&build::wheel(&source, arguments.soc, arguments.host, &project, &python)?, &python)?;
        let inherited = env::var_os("PYTHONPATH").filter(|paths| !paths.is_empty());
        let paths = env::join_paths([site].into_iter().chain(inherited.iter().flat_map(env::split_paths)));
        pytest.env(
            "PYTHONPATH",
            paths
                .map_err(|error| Failure::Trouble(format!("cannot put the build on PYTHONPATH: {error}")))?,
        );
        pytest.args(is_fork.then_some(["-p", HOST_PACKAGE]).into_iter().flatten());
    }
    succeed(pytest.args(pytest_arguments), "the tests failed")
}

/// Into a folder of the build's, so that the user's environment stays as it is.
fn install(wheel: &Wheel, python: &Python) -> Result<PathBuf, Failure> {
    let site = wheel.scratch.join("site");
    build::remove(&site)?;
    let mut pip = python.command();
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--disable-pip-version-check",
        "--target",
    ]);
    succeed(
        pip.arg(&site).arg(&wheel.path).env("PIP_ROOT_USER_ACTION", "ignore"),
        "the wheel could not be installed",
    )?;
    Ok(site)
}
