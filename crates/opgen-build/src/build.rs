//! Chooses how a project is built: as a package, from a checkout's own files, or only a fork's kernels.

use std::io::{self, Seek};
use std::path::Path;
use std::process::Stdio;

use opgen_emit::{EXTENSION_TESTS, FORK_TESTS};
use opgen_model::Version;
use opgen_project::source::Disk;
use opgen_project::{Error, Options, Project, Report, Result};

use crate::python::Python;
use crate::request::{Built, Passes, Request, require_none};
use crate::turn::Turn;
use crate::{checkout, fork_kernels, side_project, unbuilt, wheel};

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
            let wheel = wheel::build(request, &source, soc, &project, &python, &turn, Stdio::inherit())?;
            require_none(&unbuilt::ops(&project.context(), &wheel::site(request, &source), &request.ops))?;
            turn.publish(&wheel)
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
        let source = turn.guard(|| side_project::source(request, (project, report), torch))?;
        let built_from = match self.can_share(torch) && turn.guard(|| self.build_whole(python, torch)).is_ok()
        {
            true => &project.out,
            false => turn.guard(|| {
                let wheel =
                    wheel::build(request, &source, request.soc, project, python, turn, Stdio::inherit())?;
                // A wheel of some ops would be taken for the whole package.
                if request.ops.is_empty() {
                    self.publish(&wheel, &source).map(|()| &source)
                } else {
                    Ok(&source)
                }
            })?,
        };
        let site = wheel::site(request, built_from);
        let (module, namespace) = opgen_emit::python_names(&project.context());
        let tests = match project.spec.target.is_fork() {
            true if request.ops.is_empty() && torch == project.torch => project.out.join(FORK_TESTS),
            true => source.join(FORK_TESTS),
            false => source.join(EXTENSION_TESTS),
        };
        Ok(Built {
            site: std::path::absolute(&site).map_err(|error| Error::unreadable(&site, &error))?,
            module: module.to_owned(),
            namespace: namespace.to_owned(),
            tests,
            // A trace runs no kernel.
            unbuilt: if passes == Passes::Both {
                unbuilt::ops(&project.context(), &site, &request.ops)
            } else {
                Vec::new()
            },
        })
    }

    /// Whether a host build of the whole package is cheap enough to serve every choice of ops.
    fn can_share(&self, torch: Version) -> bool {
        let Self { project, request, .. } = self;
        let is_cheap = project.context().op_count() <= FEW_OPS || wheel::site(request, &project.out).is_dir();
        !request.ops.is_empty()
            && request.for_host
            && is_cheap
            && side_project::suits_output(request, project, torch)
    }

    /// If this fails, the compiler's messages are dropped. Those about a chosen op come again from its own build.
    fn build_whole(&self, python: &Python, torch: Version) -> Result<()> {
        let Self { project, report, request, turn } = self;
        side_project::add_host_files(request, (project, report), torch)?;
        let pair = tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file)));
        let (to_file, mut messages) = pair.map_err(Error::unwritable(&std::env::temp_dir()))?;
        let wheel = wheel::build(request, &project.out, request.soc, project, python, turn, to_file.into())
            .inspect_err(|_| {
            log::warn!("the whole package does not build, so only the chosen ops are tried")
        })?;
        _ = messages.rewind().and_then(|()| io::copy(&mut messages, &mut io::stderr()));
        self.publish(&wheel, &project.out)
    }

    /// A wheel that lacks some op is not published, and nor is an earlier one kept.
    fn publish(&self, wheel: &Path, source: &Path) -> Result<()> {
        match unbuilt::ops(&self.project.context(), &wheel::site(self.request, source), &[]).is_empty() {
            true => self.turn.publish(wheel)?,
            false => self.turn.withhold(),
        }
        Ok(())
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
