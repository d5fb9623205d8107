//! One wheel, built by pip.

use std::path::{Path, PathBuf};
use std::{fs, io};

use opgen_emit::wheel_project;
use opgen_model::Soc;
use opgen_project::source::Disk;
use opgen_project::{Project, SpecSource};

use super::{remove, succeed};
use crate::failure::Failure;
use crate::host::Python;
use crate::terminal;

pub struct Wheel {
    pub path: PathBuf,
    /// The folder of the build's own files.
    pub scratch: PathBuf,
}

/// With no `soc`, the wheel has the kernels of all that the project lists.
pub fn wheel(
    source: &Path,
    soc: Option<Soc>,
    for_host: bool,
    project: &Project,
    python: &Python,
) -> Result<Wheel, Failure> {
    let source = std::path::absolute(source).map_err(|error| Failure::unreadable(source, &error))?;
    let kind = if for_host { "host" } else { "device" };
    let scratch = source.join("build").join(kind);
    let wheels = scratch.join("wheel");
    remove(&wheels)?;

    // All of a project's wheels share one build folder, so the adapters are compiled once.
    let (folder, back) = match soc.filter(|_| !project.spec.target.is_fork()) {
        Some(soc) => (source.join(wheel_project(soc)), "../../"),
        None => (source, ""),
    };
    let mut settings = vec![format!("build-dir={back}build/{kind}/cmake")];
    settings.extend(soc.map(|soc| format!("cmake.define.OPGEN_SOC={soc}")));
    if for_host {
        // The tag keeps the two wheels apart by name. Optimizing would only slow the build.
        settings.extend(
            ["cmake.define.OPGEN_HOST=ON", "wheel.build-tag=0host", "cmake.build-type=Unoptimized"]
                .map(str::to_owned),
        );
    }
    let mut pip = python.command();
    pip.args(["-m", "pip", "wheel", "--no-deps", "--disable-pip-version-check", "--wheel-dir"])
        .arg(&wheels)
        .arg(&folder);
    pip.args(settings.iter().map(|setting| format!("--config-settings={setting}")));
    // An isolated build starts from nothing each time, and needs a package index.
    pip.args(python.has_module("scikit_build_core").then_some("--no-build-isolation"));
    let chip = soc.map(|soc| format!(" ({soc})")).unwrap_or_default();
    terminal::say(&format!("building for the {kind}{chip}; C++ against torch takes half a minute or more"));
    succeed(pip.stdout(io::stderr()), "the build failed; the compiler's messages are above")?;

    let built = Disk.list(&wheels)?.unwrap_or_default().pop();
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
