//! The project that is built. It is the output itself where it can be; what a flag asks for is
//! written beside that, so that no flag of a build makes the committed output stale.

use std::path::{Path, PathBuf};

use opgen_emit::{Context, File, HOST_FILES, has_same_package};
use opgen_model::{Op, Section, Version};
use opgen_project::output::{Mode, Plan};
use opgen_project::source::Disk;
use opgen_project::{Error, Options, Project, Report, Result, Use};
use opgen_syntax::closest;

use crate::request::Request;

/// Where, under the output folder, a fork's ops are built on their own.
const FORK_PROJECT: &str = ".opgen-host";
/// Where an extension is built with only some ops, for a SoC that its settings do not list, or for a torch
/// version in which its ops differ.
const CHOSEN_PROJECT: &str = "build/chosen";

pub fn source(
    request: &Request,
    (generated, report): (&Project, &Report),
    torch: Version,
) -> Result<PathBuf> {
    let is_fork = generated.spec.target.is_fork();
    if request.ops.is_empty() && suits_output(request, generated, torch) {
        add_host_files(request, (generated, report), torch)?;
        return Ok(generated.out.clone());
    }
    let options = Options { torch: Some(torch), usage: Use::Standalone, ..request.options.clone() };
    let (mut project, report) = Project::open(&Disk, &options)?;
    request.soc.into_iter().for_each(|soc| project.spec.add_soc(soc));
    let is_chosen = choice(request, &project, torch)?;
    let files = opgen_emit::files_of(&project.context(), &is_chosen);
    let folder = project.out.join(if is_fork { FORK_PROJECT } else { CHOSEN_PROJECT });
    write(&folder, &report.require_ok(files)?, &project)?;
    if request.for_host {
        let files = opgen_emit::host_files(&project.context(), is_chosen);
        write(&folder.join(HOST_FILES), &report.require_ok(files)?, &project)?;
    }
    Ok(folder)
}

/// Whether the output is a package for the request's SoC and for this torch.
pub fn suits_output(request: &Request, project: &Project, torch: Version) -> bool {
    let is_listed = request.soc.is_none_or(|soc| project.spec.settings.socs().contains(&soc));
    !project.spec.target.is_fork() && is_listed && has_same_package(&project.context(), torch)
}

/// Writes what a build of the output for the host needs besides, if the request is for one.
pub fn add_host_files(
    request: &Request,
    (project, report): (&Project, &Report),
    torch: Version,
) -> Result<()> {
    if !request.for_host {
        return Ok(());
    }
    let files = opgen_emit::host_files(&Context { torch, ..project.context() }, |_| true);
    write(&project.out.join(HOST_FILES), &report.require_ok(files)?, project)
}

/// Whether an op is among those to build.
pub fn choice<'a>(
    request: &'a Request,
    project: &Project,
    torch: Version,
) -> Result<impl Fn(&Op) -> bool + use<'a>> {
    let ops: Vec<&Op> = project.custom_ops(torch).collect();
    request.ops.iter().try_for_each(|name| require_op(name, &ops))?;
    let is_fork = project.spec.target.is_fork();
    if is_fork
        && request.ops.is_empty()
        && request.official.is_empty()
        && ops.iter().all(|op| op.samples.is_empty())
    {
        let message = "of a fork's ops, those with `samples` are built for the host, and none has any; name others with --ops";
        return Err(Error::Failed(message.to_owned()));
    }
    Ok(move |op: &Op| match &request.ops[..] {
        _ if op.section == Section::Official => request.official.contains(&op.schema.name),
        [] if request.official.is_empty() => !is_fork || !op.samples.is_empty(),
        names => names.iter().any(|name| op.schema.is_called(name)),
    })
}

pub fn write(folder: &Path, files: &[File], project: &Project) -> Result<()> {
    let mut plan = Plan::new(folder, Mode::Write)?;
    plan.generate(files, &project.inputs)?;
    plan.apply()
}

fn require_op(name: &str, ops: &[&Op]) -> Result<()> {
    if ops.iter().any(|op| op.schema.is_called(name)) {
        return Ok(());
    }
    let meant = closest(name, ops.iter().map(|op| op.schema.base_name()));
    let hint = meant
        .map_or_else(|| "`opgen show` lists them".to_owned(), |meant| format!("did you mean `{meant}`?"));
    Err(Error::CannotRun(format!("--ops names `{name}`, which is not one of the ops; {hint}")))
}
