//! `opgen test`: builds, and runs the generated tests and those in the spec folder's `tests/`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;
use opgen_build::{Built, HostRuntime, Passes, Python, prepend_path};
use opgen_emit::FORK_TESTS;
use opgen_model::cann::Operator;
use opgen_model::{Body, Op, Variant};
use opgen_project::{Error, Project, Result};
use opgen_syntax::listed;
use opgen_syntax::schema::Argument;

use super::build::Build;
use super::generate;
use crate::cann;

/// pytest's exit status for a run with no test, which the plugin also gives to one that skipped them all.
const NOTHING_RAN: i32 = 5;

#[derive(Args)]
#[command(mut_arg("soc", |soc| soc.help("The SoC to build for, and with --host to stand in for [default: build for all, stand in for the first]")))]
pub struct Test {
    #[command(flatten)]
    pub build: Build,
    /// Further arguments for pytest
    #[arg(last = true)]
    pub pytest_arguments: Vec<OsString>,
}

pub fn run(Test { build: arguments, pytest_arguments }: &Test) -> Result<()> {
    let request = arguments.request();
    cann::require_matching_calls(&request)?;
    let build = opgen_build::Build::start(&request, generate::before_build)?;
    let project = &build.project;
    let is_fork = project.spec.target.is_fork();
    let hand_written = arguments.selection.specs.join("tests");
    let hand_written = (arguments.ops.is_empty() && hand_written.is_dir()).then_some(hand_written);
    // A path may have a test's name after it, as in `test/test_npu_gelu.py::TestGelu`.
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
        return Err(Error::CannotRun(format!(
            "{executable} has no pytest. Run this:\n  {}",
            python.pip_install("pytest")
        )));
    }

    let mut pytest = python.command();
    // A fork's pytest settings are meant for its own tests, so they are not read.
    pytest.args([
        "-B",
        "-m",
        "pytest",
        "-q",
        "-rfExX",
        "-p",
        "no:cacheprovider",
        "--config-file=/dev/null",
        "--rootdir=.",
    ]);
    if arguments.host {
        HostRuntime::ensure(&python)?.apply(&mut pytest);
        let soc = arguments.soc.or_else(|| project.context().socs().first().copied());
        pytest.envs(soc.map(|soc| ("OPGEN_HOST_SOC", soc.chip)));
    }
    let built = request.builds_ops(project).then(|| build.importable(&python, Passes::Both)).transpose()?;
    if let Some(built) = &built {
        prepend_path(&mut pytest, "PYTHONPATH", &built.site)?;
        pytest.args(is_fork.then_some(["-p", &built.module]).into_iter().flatten());
    }
    python.runtime.add_test_helpers(&mut pytest)?;
    python.runtime.add_pytest_plugin(&mut pytest, "verdicts")?;
    let remarks = Remarks { project, chosen: &arguments.ops };
    pytest.env("OPGEN_UNTESTED", serde_json::json!(remarks.untested()).to_string());
    pytest.envs(
        arguments.host.then(|| ("OPGEN_HOST_LIMITS", serde_json::json!(remarks.host_limits()).to_string())),
    );
    let generated = built.as_ref().map_or_else(|| project.out.join(FORK_TESTS), |built| built.tests.clone());
    let folders: Vec<PathBuf> =
        generated.is_dir().then_some(generated).into_iter().chain(hand_written).collect();
    let tested = match folders.is_empty() && !names_tests {
        true => Err(nothing_to_test()),
        false => conclude(pytest.args(folders).args(pytest_arguments)),
    };
    built.as_ref().map_or(Ok(()), Built::require_all).and(tested)
}

/// Sentences for the closing summary, each with the ops that it holds for. If no op is `chosen`, all count.
struct Remarks<'a> {
    project: &'a Project,
    chosen: &'a [String],
}

impl Remarks<'_> {
    /// What the generated tests cannot check, because of what the entries lack.
    fn untested(&self) -> Vec<String> {
        let sentences = [
            self.about("an op with no `samples` has no generated test", |op| op.samples.is_empty()),
            self.about(
                "an op with no `reference` has nothing to compare its values and gradients with",
                |op| !op.samples.is_empty() && op.reference.is_none(),
            ),
            self.about("an op whose samples are all empty has no values to compare", |op| {
                !op.samples.is_empty() && op.samples.iter().all(|sample| sample.is_empty())
            }),
            self.about("an operator's own shape inference runs only in CANN's graphs", |op| {
                op.variants
                    .iter()
                    .filter_map(|variant| variant.operator.as_ref())
                    .any(|it| it.has_own_definition())
            }),
        ];
        sentences.into_iter().flatten().collect()
    }

    /// Where a pass on the host says less than one on a device.
    fn host_limits(&self) -> Vec<String> {
        let spec = &self.project.spec;
        let has_kernel = |variant: &Variant| {
            matches!(variant.body, Body::Kernel(_))
                || variant.operator.as_deref().is_some_and(Operator::is_packaged)
        };
        let sentences = [
            self.about(
                "a device rounds otherwise, and may show faults that hardware.md says the host misses",
                |op| op.variants.iter().any(has_kernel),
            ),
            self.about(
                "an entry that keeps op-plugin's text has the host's guards in torch_npu's build only if you give it `checks`",
                |op| {
                    let is_tested = !self.chosen.is_empty() || !op.samples.is_empty();
                    let writes = op.schema.arguments.iter().any(Argument::is_written);
                    let lacks_guards = |it: &Variant| op.has_parity(it, &spec.ops) && (writes || it.has_adapter());
                    spec.target.is_fork() && is_tested && op.variants.iter().any(lacks_guards)
                },
            ),
        ];
        sentences.into_iter().flatten().collect()
    }

    fn about(&self, reason: &str, holds: impl Fn(&Op) -> bool) -> Option<String> {
        let is_chosen =
            |op: &&Op| self.chosen.is_empty() || self.chosen.iter().any(|name| op.schema.is_called(name));
        let ops = self.project.custom_ops(self.project.torch).filter(is_chosen).filter(|op| holds(op));
        let names: Vec<&str> = ops.map(|op| op.schema.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("{reason}\n  {}", listed(names)))
    }
}

fn conclude(pytest: &mut Command) -> Result<()> {
    // The plugin keeps a file here while pytest runs, since a test can end the process with any status.
    let unfinished = tempfile::tempdir().map_err(Error::unwritable(&std::env::temp_dir()))?;
    let status = pytest.env("OPGEN_UNFINISHED", unfinished.path()).status();
    let status = status.map_err(|error| Error::cannot_start("pytest".as_ref(), &error))?;
    match status.code() {
        Some(0 | 1) if fs::read_dir(unfinished.path()).is_ok_and(|mut left| left.next().is_some()) => {
            Err(Error::Failed("a test hung, or ended pytest's process before the run was over".to_owned()))
        }
        Some(0) => Ok(()),
        Some(NOTHING_RAN) => {
            Err(Error::Failed("no test passed or failed, so nothing was checked".to_owned()))
        }
        _ => Err(Error::Failed("the tests failed".to_owned())),
    }
}

fn nothing_to_test() -> Error {
    let message =
        "there is nothing to test; give an op `samples`, and a `reference` to check its values against";
    Error::Failed(message.to_owned())
}
