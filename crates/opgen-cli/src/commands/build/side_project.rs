//! The project that is built. It is the output itself where it can be; what a flag asks for is
//! written beside that, so that no flag of a build makes the committed output stale.

use std::path::{Path, PathBuf};

use opgen_emit::{File, has_same_package};
use opgen_model::{Op, Section, Version};
use opgen_project::output::{Mode, Plan};
use opgen_project::source::Disk;
use opgen_project::{Options, Project, Use};
use opgen_syntax::closest;

use super::Build;
use crate::error::CommandError;

/// Where, under the output folder, a fork's ops are built on their own.
const FORK_PROJECT: &str = ".opgen-host";
/// Where an extension is built with only some ops, for a SoC that its settings do not list, or for a torch
/// version in which its ops differ.
const CHOSEN_PROJECT: &str = "build/chosen";

pub fn source(arguments: &Build, generated: &Project, torch: Version) -> Result<PathBuf, CommandError> {
    let is_fork = generated.spec.target.is_fork();
    let is_listed = arguments.soc.is_none_or(|soc| generated.spec.settings.socs().contains(&soc));
    if !is_fork && is_listed && arguments.ops.is_empty() && has_same_package(&generated.context(), torch) {
        return Ok(generated.out.clone());
    }
    let options = Options { torch: Some(torch), ..arguments.options(Use::Standalone) };
    let (mut project, mut report) = Project::open(&Disk, &options)?;
    arguments.soc.into_iter().for_each(|soc| project.spec.add_soc(soc));
    let files = opgen_emit::files_of(&project.context(), choice(arguments, &project)?);
    let folder = project.out.join(if is_fork { FORK_PROJECT } else { CHOSEN_PROJECT });
    write(&folder, &report.require_ok(files)?, &project)?;
    Ok(folder)
}

/// Whether an op is among those to build.
pub fn choice<'a>(
    arguments: &'a Build,
    project: &Project,
) -> Result<impl Fn(&Op) -> bool + use<'a>, CommandError> {
    let version = project.spec.timeline.only(project.torch);
    let is_custom = |op: &&Op| op.section == Section::Custom && op.versions.meets(version);
    let ops: Vec<&Op> = project.spec.ops.iter().filter(is_custom).collect();
    arguments.ops.iter().try_for_each(|name| require_op(name, &ops))?;
    let is_fork = project.spec.target.is_fork();
    if is_fork && arguments.ops.is_empty() && ops.iter().all(|op| op.samples.is_empty()) {
        let message = "of a fork's ops, those with `samples` are built for the host, and none has any; name others with --ops";
        return Err(CommandError::Failed(message.to_owned()));
    }
    Ok(move |op: &Op| match &arguments.ops[..] {
        [] => !is_fork || !op.samples.is_empty(),
        names => names.iter().any(|name| op.schema.is_called(name)),
    })
}

pub fn write(folder: &Path, files: &[File], project: &Project) -> Result<(), CommandError> {
    let mut plan = Plan::new(folder, Mode::Write)?;
    plan.generate(files, &project.inputs)?;
    Ok(plan.apply()?)
}

fn require_op(name: &str, ops: &[&Op]) -> Result<(), CommandError> {
    if ops.iter().any(|op| op.schema.is_called(name)) {
        return Ok(());
    }
    let meant = closest(name, ops.iter().map(|op| op.schema.base_name()));
    let hint = meant
        .map_or_else(|| "`opgen show` lists them".to_owned(), |meant| format!("did you mean `{meant}`?"));
    Err(CommandError::CannotRun(format!("--ops names `{name}`, which is not one of the ops; {hint}")))
}
