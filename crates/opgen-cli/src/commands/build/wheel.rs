//! One wheel. The first is built by pip, and after an edit only what it touched is done again.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use opgen_emit::wheel_project;
use opgen_model::Soc;
use opgen_project::Project;

use crate::failure::Failure;
use crate::host::{Python, cache, unpack};
use crate::terminal;

/// Returns the folder in which the wheel is unpacked. With no `soc`, it has the kernels of all that the project lists.
pub fn wheel(
    source: &Path,
    soc: Option<Soc>,
    for_host: bool,
    project: &Project,
    python: &Python,
) -> Result<PathBuf, Failure> {
    let source = std::path::absolute(source).map_err(|error| Failure::unreadable(source, &error))?;
    let kind = if for_host { "host" } else { "device" };
    let scratch = source.join("build").join(kind);

    // All of a project's wheels share one build folder, so the adapters are compiled once.
    let (folder, back) = match soc.filter(|_| !project.spec.target.is_fork()) {
        Some(soc) => (source.join(wheel_project(soc)), "../../"),
        None => (source, ""),
    };
    let mut settings = vec![format!("build-dir={back}build/{kind}/cmake")];
    // opgen has given these already, where they are seen even if the build succeeds.
    settings.push("cmake.define.OPGEN_TORCH_WARNINGS=OFF".to_owned());
    settings.extend(soc.map(|soc| format!("cmake.define.OPGEN_SOC={soc}")));
    let shared = cache("precompiled").ok();
    settings.extend(shared.map(|folder| format!("cmake.define.OPGEN_PRECOMPILED={}", folder.display())));
    if for_host {
        // The tag keeps the two wheels apart by name. Optimizing would only slow the build.
        settings.extend(
            ["cmake.define.OPGEN_HOST=ON", "wheel.build-tag=0host", "cmake.build-type=Unoptimized"]
                .map(str::to_owned),
        );
    }
    let chip = soc.map(|soc| format!(" ({soc})")).unwrap_or_default();
    let warning = if scratch.exists() { "" } else { "; the first build can take a minute" };
    terminal::say(&format!("building for the {kind}{chip}{warning}"));
    let scripts = unpack("build")?;
    let done = (python.command().arg("-B").arg(scripts.path().join("wheel_builder.py")))
        .args([&folder, &scratch, &project.out.join("dist")])
        .arg(python.identity())
        .args(settings)
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Failure::Trouble(format!("cannot start the build: {error}")))?;
    if !done.status.success() {
        return Err(Failure::Fault("the build failed; the compiler's messages are above".to_owned()));
    }
    terminal::say(&format!(
        "built {}",
        String::from_utf8_lossy(&done.stdout).lines().last().unwrap_or_default()
    ));
    Ok(scratch.join("site"))
}
