//! Some ops of a checkout, built from the fork's own files against the installed torch_npu.

use std::collections::BTreeMap;
use std::path::Path;

use opgen_emit::{Context, FORK_TESTS, HOST_FILES};
use opgen_model::Version;
use opgen_project::source::Disk;
use opgen_project::{Error, Project, Report, Result, fork_sources};

use crate::python::Python;
use crate::request::{Built, Passes, Request};
use crate::side_project;
use crate::turn::Turn;

/// The folder, under the output folder, in which the ops are built.
const FOLDER: &str = ".opgen-host/checkout";

pub fn build(
    request: &Request,
    (project, report): (&Project, &Report),
    root: &Path,
    torch: Version,
    python: &Python,
    passes: Passes,
    turn: &Turn,
) -> Result<Built> {
    let context = Context { torch, ..project.context() };
    let is_chosen = side_project::choice(request, project, torch)?;
    let files = opgen_emit::checkout_files(&context, &fork_sources(&Disk, root)?, is_chosen);
    let folder = project.out.join(FOLDER);
    let generated = folder.join("generated");
    side_project::write(&generated, &report.require_ok(files)?, project)?;
    if request.for_host {
        let files = report.require_ok(opgen_emit::host_files(&context, |_| true))?;
        side_project::write(&generated.join(HOST_FILES), &files, project)?;
    }

    log::info!("building for the {}, from the files of {}", request.kind(), root.display());
    let folder = folder.join(request.kind());
    let mut builder = python.tool("checkout");
    builder.args([root, &folder]).arg(if passes == Passes::Both { "backward" } else { "forward" });
    builder.arg(request.soc.map_or("", |soc| soc.name)).args(&python.compiler);
    let failure = "the build failed; the reason is above";
    let unbuilt: BTreeMap<String, String> = serde_json::from_str(&turn.last_line(&mut builder, failure)?)
        .map_err(|_| Error::Failed(failure.to_owned()))?;

    let site = folder.join("site");
    let (module, namespace) = opgen_emit::python_names(&context);
    Ok(Built {
        site: std::path::absolute(&site).map_err(|error| Error::unreadable(&site, &error))?,
        module: module.to_owned(),
        namespace: namespace.to_owned(),
        tests: generated.join(FORK_TESTS),
        unbuilt: unbuilt.into_iter().collect(),
    })
}

/// Makes a wheel of what [`build`] made.
pub fn pack(built: &Built, python: &Python, turn: &Turn) -> Result<()> {
    let mut command = python.tool("wheel");
    command.arg(built.site.join(&built.module)).arg(built.site.with_file_name("wheel"));
    turn.publish(turn.last_line(&mut command, "the wheel could not be made; the reason is above")?.as_ref())
}
