//! The project that is built. It is the output itself where it can be; what a flag asks for is
//! written beside that, so that no flag of a build makes the committed output stale.

use std::path::PathBuf;

use opgen_model::{Op, Section};
use opgen_project::output::{Mode, Plan};
use opgen_project::source::Disk;
use opgen_project::{Project, Use};
use opgen_syntax::closest;

use super::Build;
use crate::failure::Failure;

/// Where, under the output folder, a fork's ops are built on their own.
const FORK_PROJECT: &str = ".opgen-host";
/// Where an extension is built with only some ops, or for a SoC that its settings do not list.
const CHOSEN_PROJECT: &str = "build/chosen";

pub fn source(arguments: &Build, generated: &Project) -> Result<PathBuf, Failure> {
    let is_fork = generated.spec.target.is_fork();
    let is_listed = arguments.soc.is_none_or(|soc| generated.spec.settings.socs().contains(&soc));
    if !is_fork && is_listed && arguments.ops.is_empty() {
        return Ok(generated.out.clone());
    }
    let (mut project, mut report) = Project::open(&Disk, &arguments.options(Use::Standalone))?;
    arguments.soc.into_iter().for_each(|soc| project.spec.add_soc(soc));
    let version = project.spec.timeline.only(project.torch);
    let ops: Vec<&Op> = project
        .spec
        .ops
        .iter()
        .filter(|op| op.section == Section::Custom && op.versions.meets(version))
        .collect();
    let (folder, files) = if is_fork && arguments.ops.is_empty() {
        if ops.iter().all(|op| op.samples.is_empty()) {
            let message = "of a fork's ops, those with `samples` are built for the host, and none has any";
            return Err(Failure::Fault(message.to_owned()));
        }
        (FORK_PROJECT, opgen_emit::files_of(&project.context(), |op| !op.samples.is_empty()))
    } else {
        arguments.ops.iter().try_for_each(|name| require_op(name, &ops))?;
        let is_chosen =
            |op: &Op| arguments.ops.is_empty() || arguments.ops.iter().any(|name| op.schema.is_called(name));
        (
            if is_fork { FORK_PROJECT } else { CHOSEN_PROJECT },
            opgen_emit::files_of(&project.context(), is_chosen),
        )
    };
    let (folder, files) = (project.out.join(folder), report.require_ok(files)?);
    let mut plan = Plan::new(&folder, Mode::Write)?;
    plan.generate(&files, &project.inputs)?;
    plan.apply()?;
    Ok(folder)
}

fn require_op(name: &str, ops: &[&Op]) -> Result<(), Failure> {
    if ops.iter().any(|op| op.schema.is_called(name)) {
        return Ok(());
    }
    let meant = closest(name, ops.iter().map(|op| op.schema.base_name()));
    let hint = meant
        .map_or_else(|| "`opgen show` lists them".to_owned(), |meant| format!("did you mean `{meant}`?"));
    Err(Failure::Trouble(format!("--ops names `{name}`, which is not one of the ops; {hint}")))
}
