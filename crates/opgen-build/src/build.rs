//! Chooses how a project is built: as a package, from a checkout's own files, or only a fork's kernels.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use opgen_emit::{EXTENSION_TESTS, FORK_TESTS};
use opgen_model::Version;
use opgen_project::source::Disk;
use opgen_project::{Options, Project, Report, Result};

use crate::python::Python;
use crate::request::{Built, Passes, Request};
use crate::turn::Turn;
use crate::{checkout, fork_kernels, side_project, wheel};

/// So many ops are one translation unit, which costs little more than one op does.
const FEW_OPS: usize = 16;

/// Brings the generated files up to date, and tells the user what it did.
type Generate = fn(&Options) -> Result<(Project, Report)>;

/// Makes the project's wheels, or a fork's kernels.
pub fn wheels(request: &Request, python: Option<&Path>, generate: Generate) -> Result<()> {
    let turn = Turn::take(request)?;
    turn.guard(|| {
        let (project, report) = open(request, &turn, generate)?;
        if !request.builds_ops(&project) {
            return fork_kernels::build(&project, request.soc, &turn);
        }
        let python = Python::find(python)?;
        let torch = announced_version(request, &project, &python);
        if let Some(root) = &project.checkout {
            let built =
                checkout::build(request, (&project, &report), root, torch, &python, Passes::Both, &turn)?;
            built.require_all()?;
            return checkout::pack(&built, &python, &turn);
        }
        let source = side_project::source(request, (&project, &report), torch)?;
        let listed = project.spec.settings.socs();
        let socs = match request.soc {
            None if !project.spec.target.is_fork() && !listed.is_empty() => {
                listed.into_iter().map(Some).collect()
            }
            chosen => vec![chosen],
        };
        socs.into_iter().try_for_each(|soc| {
            wheel::build(request, &source, soc, &project, &python, &turn, Stdio::inherit()).map(drop)
        })
    })
}

/// A build whose ops are going to be run. Other builds of the project wait until it is dropped.
pub struct Build<'a> {
    pub project: Project,
    report: Report,
    request: &'a Request,
    turn: Turn,
}

impl<'a> Build<'a> {
    /// Waits for any other build of the project, and generates.
    pub fn start(request: &'a Request, generate: Generate) -> Result<Self> {
        let turn = Turn::take(request)?;
        let (project, report) = turn.guard(|| open(request, &turn, generate))?;
        Ok(Self { project, report, request, turn })
    }

    pub fn importable(&self, python: &Python, passes: Passes) -> Result<Built> {
        let Self { project, report, request, turn } = self;
        let torch = announced_version(request, project, python);
        if let Some(root) = &project.checkout {
            return checkout::build(request, (project, report), root, torch, python, passes, turn);
        }
        turn.guard(|| {
            let source = side_project::source(request, (project, report), torch)?;
            let own = || wheel::build(request, &source, request.soc, project, python, turn, Stdio::inherit());
            let site = self.whole(python, torch).map_or_else(own, Ok)?;
            let (module, namespace) = opgen_emit::python_names(&project.context());
            let tests = match project.spec.target.is_fork() {
                true if request.ops.is_empty() && torch == project.torch => project.out.join(FORK_TESTS),
                true => source.join(FORK_TESTS),
                false => source.join(EXTENSION_TESTS),
            };
            Ok(Built {
                site,
                module: module.to_owned(),
                namespace: namespace.to_owned(),
                tests,
                unbuilt: Vec::new(),
            })
        })
    }

    /// Builds all of a package for the host in the place of the chosen ops, if that is cheap, so that one build serves
    /// every choice. If it fails, nothing is said, since the fault may be in an op that was not chosen.
    fn whole(&self, python: &Python, torch: Version) -> Option<PathBuf> {
        let Self { project, report, request, turn } = self;
        let is_cheap = project.context().op_count() <= FEW_OPS || wheel::site(request, &project.out).is_dir();
        if request.ops.is_empty()
            || !request.for_host
            || !is_cheap
            || !side_project::suits_output(request, project, torch)
        {
            return None;
        }
        side_project::add_host_files(request, (project, report), torch).ok()?;
        let mut messages = tempfile::tempfile().ok()?;
        let to_file = messages.try_clone().ok()?.into();
        let site = wheel::build(request, &project.out, request.soc, project, python, turn, to_file).ok()?;
        _ = messages.rewind().and_then(|()| io::copy(&mut messages, &mut io::stderr()));
        Some(site)
    }
}

/// Opens the project with its output up to date. A checkout's output is left to the fork's own build.
fn open(request: &Request, turn: &Turn, generate: Generate) -> Result<(Project, Report)> {
    match turn.is_checkout && request.builds_fork_ops() {
        true => Project::open(&Disk, &request.options),
        false => generate(&request.options),
    }
}

/// Gives the version to build, and says so if it stands in for a torch that the specs do not list.
fn announced_version(request: &Request, project: &Project, python: &Python) -> Version {
    let built = request.version(project, python);
    if let Some(installed) = python.torch_version()
        && !project.spec.timeline.versions().contains(&installed)
    {
        let (stand_in, missing) = (built.tag(), installed.tag());
        log::warn!(
            "the specs do not list torch {installed}, so {stand_in} stands in for it; add {missing} to `all_version`"
        );
    }
    built
}
