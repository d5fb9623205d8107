//! `opgen build`: generates, and runs the generated build as a user without opgen would.

mod checkout;
mod fork_kernels;
mod importable;
mod side_project;
mod turn;
mod version;
mod wheel;

use std::path::PathBuf;
use std::process::Command;

use clap::Args;
use opgen_model::{Soc, Version};
use opgen_project::output::Mode;
use opgen_project::source::Disk;
use opgen_project::{Options, Project, Use, Writing};

pub use importable::{Built, Passes, importable};
use side_project::source;
pub use turn::Turn;
pub use version::version_to_build;
use wheel::wheel;

use super::generate;
use crate::args::{Selection, one_of};
use crate::error::CommandError;
use crate::host::Python;

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub selection: Selection,
    /// The output folder [default: as for generate]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The SoC to build for [default: each that the `soc` setting lists]
    #[arg(long, ignore_case = true, value_parser = one_of(Soc::NAMED.into()))]
    pub soc: Option<Soc>,
    /// Only these ops, and those that they need [default: all of a package's, and those of a fork's that have samples]
    #[arg(long, value_name = "OP,...", value_delimiter = ',')]
    pub ops: Vec<String>,
    /// For the host runtime, and not for an NPU
    #[arg(long)]
    pub host: bool,
    /// The Python that has torch and torch-npu [default: python3]
    #[arg(long, value_name = "PY")]
    pub python: Option<PathBuf>,
}

impl Build {
    fn options(&self, usage: Use) -> Options {
        Options { out: self.out.clone(), ..self.selection.options(usage) }
    }

    /// Waits for any other build of the project, and generates. Hold the turn while what was built is in use.
    pub fn start(&self) -> Result<(Project, Turn), CommandError> {
        let turn = self.take_turn()?;
        Ok((turn.guard(|| self.project())?, turn))
    }

    fn take_turn(&self) -> Result<Turn, CommandError> {
        Turn::take(&self.options(Use::Generate), self.host)
    }

    /// The project, with its output up to date. A checkout's is left to the fork's own build.
    fn project(&self) -> Result<Project, CommandError> {
        let (project, _) = Project::open(&Disk, &self.options(Use::Generate))?;
        if project.checkout.is_some() && self.builds_ops(&project) { Ok(project) } else { self.generate() }
    }

    /// For an NPU, a fork's ops are compiled by torch_npu's build, unless some are named.
    pub fn builds_ops(&self, project: &Project) -> bool {
        !project.spec.target.is_fork() || self.host || !self.ops.is_empty()
    }

    /// The version whose ops are built. The user is told if it stands in for the installed one.
    fn settle_version(&self, project: &Project, python: &Python) -> Version {
        let torch = version_to_build(self.selection.torch, project, python);
        version::warn_of_stand_in(torch, project, python);
        torch
    }

    fn generate(&self) -> Result<Project, CommandError> {
        generate::generate(&self.options(Use::Generate), Writing { mode: Mode::Write, allow_breaking: false })
    }
}

pub fn run(arguments: &Build) -> Result<(), CommandError> {
    let turn = arguments.take_turn()?;
    turn.guard(|| {
        let project = arguments.project()?;
        match arguments.builds_ops(&project) {
            true => wheels(arguments, &project, &turn),
            false => fork_kernels::build(&project, arguments.soc, &turn),
        }
    })
}

fn wheels(arguments: &Build, project: &Project, turn: &Turn) -> Result<(), CommandError> {
    let python = Python::find(arguments.python.as_deref())?;
    let torch = arguments.settle_version(project, &python);
    if let Some(root) = &project.checkout {
        let built = checkout::build(arguments, root, torch, &python, Passes::Both, turn)?;
        built.require_all()?;
        return checkout::pack(&built, project, &python, turn);
    }
    let source = source(arguments, project, torch)?;
    let listed = project.spec.settings.socs();
    let socs = match arguments.soc {
        None if !project.spec.target.is_fork() && !listed.is_empty() => {
            listed.into_iter().map(Some).collect()
        }
        chosen => vec![chosen],
    };
    socs.into_iter().try_for_each(|soc| wheel(&source, soc, arguments.host, project, &python, turn).map(drop))
}

/// Runs a tool whose messages go to the user as they come.
pub fn succeed(command: &mut Command, failure: &str) -> Result<(), CommandError> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(CommandError::Failed(failure.to_owned())),
        Err(error) => {
            Err(CommandError::CannotRun(format!("cannot run {}: {error}", command.get_program().display())))
        }
    }
}
