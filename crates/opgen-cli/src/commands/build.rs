//! `opgen build`: generates, and runs the generated build with pip, as a user without opgen would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;

use super::generate;
use crate::args::Selection;
use crate::failure::Failure;
use crate::host::Python;
use crate::output::{Mode, Plan};
use crate::project::{Project, Use};
use crate::report::Report;
use crate::{disk, terminal};

/// Where, under the output folder, a fork's ops are built on their own.
const FORK_PROJECT: &str = ".opgen-host";

pub struct Wheel {
    pub path: PathBuf,
    /// The folder of the build's own files.
    pub scratch: PathBuf,
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub selection: Selection,
    /// The output folder [default: as for generate]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// For the host runtime, and not for an NPU
    #[arg(long)]
    pub host: bool,
    /// The Python that has torch and torch-npu [default: python3]
    #[arg(long, value_name = "PY")]
    pub python: Option<PathBuf>,
}

pub fn run(arguments: &Build) -> Result<(), Failure> {
    let project = generate::generate(&arguments.selection, arguments.out.as_deref(), Mode::Write)?;
    if project.spec.package.is_none() && !arguments.host {
        let message = "torch_npu's own build compiles a fork's ops for an NPU; with --host, opgen builds them to run here";
        return Err(Failure::Trouble(message.to_owned()));
    }
    build(arguments, &project, &Python::find(arguments.python.as_deref())?).map(drop)
}

pub fn build(arguments: &Build, project: &Project, python: &Python) -> Result<Wheel, Failure> {
    let source =
        if project.spec.package.is_some() { project.out.clone() } else { write_fork_project(arguments)? };
    let source = std::path::absolute(&source).map_err(|error| Failure::unreadable(&source, &error))?;
    let kind = if arguments.host { "host" } else { "device" };
    let scratch = source.join("build").join(kind);
    let wheels = scratch.join("wheel");
    remove(&wheels)?;

    let mut pip = python.command();
    pip.args(["-m", "pip", "wheel", "--no-deps", "--disable-pip-version-check", "--wheel-dir"])
        .arg(&wheels)
        .arg(&source);
    let mut settings = vec![format!("build-dir=build/{kind}/cmake")];
    if arguments.host {
        // The tag keeps the two wheels apart by name. Optimizing would only slow the build.
        settings.extend(
            ["cmake.define.OPGEN_HOST=ON", "wheel.build-tag=0host", "cmake.build-type=Unoptimized"]
                .map(str::to_owned),
        );
    }
    pip.args(settings.iter().map(|setting| format!("--config-settings={setting}")));
    // An isolated build starts from nothing each time, and needs a package index.
    pip.args(python.has_module("scikit_build_core").then_some("--no-build-isolation"));
    terminal::say(&format!("building for the {kind}; each changed C++ file takes about 20 s"));
    succeed(&mut pip, "the build failed; the compiler's messages are above")?;

    let built = disk::list(&wheels)?.unwrap_or_default().pop();
    let built =
        built.ok_or_else(|| Failure::Trouble(format!("pip left no wheel in {}", wheels.display())))?;
    let dist = project.out.join("dist");
    let path = dist.join(built.file_name().unwrap_or_default());
    fs::create_dir_all(&dist)
        .and_then(|()| fs::rename(&built, &path))
        .map_err(|error| Failure::Trouble(format!("cannot write {}: {error}", path.display())))?;
    terminal::say(&format!("built {}", path.display()));
    Ok(Wheel { path, scratch })
}

fn write_fork_project(arguments: &Build) -> Result<PathBuf, Failure> {
    let mut report = Report::default();
    let project =
        Project::open(&arguments.selection, arguments.out.as_deref(), Use::Standalone, &mut report)?;
    let project = report.require(project)?;
    require_samples(&project)?;
    let files = report.take(project.generator().host_files());
    let folder = project.out.join(FORK_PROJECT);
    Plan::new(&folder, &report.require(files)?, Mode::Write)?.apply()?;
    Ok(folder)
}

fn require_samples(project: &Project) -> Result<(), Failure> {
    let version = project.spec.timeline.only(project.torch);
    match project.spec.ops.iter().any(|op| op.versions.meets(version) && !op.samples.is_empty()) {
        true => Ok(()),
        false => Err(Failure::Fault(
            "of a fork's ops, those with `samples` are built for the host, and none has any".to_owned(),
        )),
    }
}

/// Runs a tool whose messages go to the user as they come.
pub fn succeed(command: &mut Command, failure: &str) -> Result<(), Failure> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Failure::Fault(failure.to_owned())),
        Err(error) => {
            Err(Failure::Trouble(format!("cannot run {}: {error}", command.get_program().display())))
        }
    }
}

/// Removes a folder of the build's own, if it is there.
pub fn remove(folder: &Path) -> Result<(), Failure> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Failure::Trouble(format!("cannot remove {}: {error}", folder.display())))
        }
        _ => Ok(()),
    }
}
