//! Some ops of a checkout, built from the fork's own files against the installed torch_npu.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use opgen_emit::{CHECKOUT_BUILDER, CHECKOUT_PACKER, FORK_TESTS};
use opgen_model::Version;
use opgen_project::source::Disk;
use opgen_project::{Options, Project, Use, fork_sources};

use super::importable::{Built, Passes};
use super::{Build, Turn, side_project, wheel};
use crate::error::CommandError;
use crate::host::Python;
use crate::terminal;

/// Where it is built, under the output folder.
const FOLDER: &str = ".opgen-host/checkout";
/// Where the generated files are, in that.
const GENERATED: &str = "generated";

pub fn build(
    arguments: &Build,
    root: &Path,
    torch: Version,
    python: &Python,
    passes: Passes,
    turn: &Turn,
) -> Result<Built, CommandError> {
    let options = Options { torch: Some(torch), ..arguments.options(Use::Generate) };
    let (project, mut report) = Project::open(&Disk, &options)?;
    let is_chosen = side_project::choice(arguments, &project)?;
    let files = opgen_emit::checkout_files(&project.context(), &fork_sources(&Disk, root)?, is_chosen);
    let (folder, files) = (project.out.join(FOLDER), report.require_ok(files)?);
    let generated = folder.join(GENERATED);
    side_project::write(&generated, &files, &project)?;

    let kind = if arguments.host { "host" } else { "device" };
    terminal::say(&format!("building for the {kind}, from the files of {}", root.display()));
    let done =
        (python.command().arg("-B").arg(generated.join(CHECKOUT_BUILDER)).arg(root).arg(folder.join(kind)))
            .args([kind, if passes == Passes::Both { "backward" } else { "forward" }])
            .arg(arguments.soc.map_or("", |soc| soc.name))
            .args(python.compiler())
            .stdin(turn.shared())
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| CommandError::CannotRun(format!("cannot start the build: {error}")))?;
    let printed = String::from_utf8_lossy(&done.stdout);
    let unbuilt: BTreeMap<String, String> = (printed.lines().last().filter(|_| done.status.success()))
        .and_then(|line| serde_json::from_str(line).ok())
        .ok_or_else(|| CommandError::Failed("the build failed; the reason is above".to_owned()))?;

    let site = folder.join(kind).join("site");
    let (module, namespace) = opgen_emit::python_names(&project.context());
    Ok(Built {
        site: std::path::absolute(&site).map_err(|error| CommandError::unreadable(&site, &error))?,
        module: module.to_owned(),
        namespace: namespace.to_owned(),
        tests: generated.join(FORK_TESTS),
        unbuilt: unbuilt.into_iter().collect(),
    })
}

/// Makes a wheel of what [`build`] made.
pub fn pack(built: &Built, project: &Project, python: &Python, turn: &Turn) -> Result<(), CommandError> {
    let script = project.out.join(FOLDER).join(GENERATED).join(CHECKOUT_PACKER);
    let mut command = python.command();
    command.arg("-B").arg(script).arg(built.site.join(&built.module)).arg(built.site.with_file_name("wheel"));
    wheel::publish(&mut command, "the wheel could not be made; the reason is above", project, turn)
}
