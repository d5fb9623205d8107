//! Builds one wheel. pip builds the first, and after an edit only the steps that it affects run again.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use opgen_emit::wheel_project;
use opgen_model::Soc;
use opgen_project::{Error, Project, Result};

use crate::python::Python;
use crate::request::Request;
use crate::turn::Turn;
use crate::unpacked::cache;

/// Builds the wheel, unpacks it into [`site`], and returns its path. With no `soc`, it has the kernels for all SoCs
/// that the project lists. The compiler writes to `messages`.
pub fn build(
    request: &Request,
    source: &Path,
    soc: Option<Soc>,
    project: &Project,
    python: &Python,
    turn: &Turn,
    messages: Stdio,
) -> Result<PathBuf> {
    let source = std::path::absolute(source).map_err(|error| Error::unreadable(source, &error))?;
    let kind = request.kind();
    let scratch = source.join("build").join(kind);

    // All of a project's wheels share one build folder, so the adapters are compiled once.
    let (folder, back) = match soc.filter(|_| !project.spec.target.is_fork()) {
        Some(soc) => (source.join(wheel_project(soc)), "../../"),
        None => (source, ""),
    };
    let mut settings = vec![format!("build-dir={back}build/{kind}/cmake")];
    // opgen has already given these warnings, where they are seen even if the build succeeds.
    settings.push("cmake.define.OPGEN_TORCH_WARNINGS=OFF".to_owned());
    settings.extend(soc.map(|soc| format!("cmake.define.OPGEN_SOC={soc}")));
    settings.push(format!("cmake.define.OPGEN_RUNTIME={}", python.runtime.folder.display()));
    let shared = cache("precompiled").unwrap_or_else(|_| scratch.join("precompiled"));
    settings.push(format!("cmake.define.OPGEN_PRECOMPILED={}", shared.display()));
    if request.for_host {
        // The tag keeps the two wheels apart by name. Optimizing would only slow the build.
        settings.extend(
            ["cmake.define.OPGEN_HOST=ON", "wheel.build-tag=0host", "cmake.build-type=Unoptimized"]
                .map(str::to_owned),
        );
    }
    let chip = soc.map(|soc| format!(" ({soc})")).unwrap_or_default();
    let warning = if scratch.join("cmake").exists() { "" } else { "; the first build can take a minute" };
    log::info!("building for the {kind}{chip}{warning}");
    let mut builder = python.tool("package");
    builder.args([&folder, &scratch]).args(settings).stderr(messages);
    Ok(turn.last_line(&mut builder, "the build failed; the compiler's messages are above")?.into())
}

/// The folder in which the wheel of the project in `source` is unpacked.
pub fn site(request: &Request, source: &Path) -> PathBuf {
    source.join("build").join(request.kind()).join("site")
}
