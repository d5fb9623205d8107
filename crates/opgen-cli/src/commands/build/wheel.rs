//! One wheel. The first is built by pip, and after an edit only what it touched is done again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use opgen_emit::wheel_project;
use opgen_model::Soc;
use opgen_project::Project;

use super::turn::{Turn, old};
use crate::error::CommandError;
use crate::host::{Python, cache, unpack};
use crate::terminal;

/// Returns the folder in which the wheel is unpacked. With no `soc`, it has the kernels of all that the project lists.
pub fn wheel(
    source: &Path,
    soc: Option<Soc>,
    for_host: bool,
    project: &Project,
    python: &Python,
    turn: &Turn,
) -> Result<PathBuf, CommandError> {
    let source = std::path::absolute(source).map_err(|error| CommandError::unreadable(source, &error))?;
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
    let scripts = unpack("tools/wheel")?;
    let tracker = opgen_emit::runtime_file("project/build/dependencies.py");
    fs::write(scripts.path().join("dependencies.py"), tracker)
        .map_err(CommandError::unwritable(scripts.path()))?;
    let mut builder = python.command();
    builder.arg("-B").arg(scripts.path().join("wheel_builder.py")).args([&folder, &scratch]);
    builder.arg(python.identity()).args(settings);
    publish(&mut builder, "the build failed; the compiler's messages are above", project, turn)?;
    Ok(scratch.join("site"))
}

/// Runs a script that prints the path of a wheel, and copies that wheel into `dist`.
pub fn publish(
    script: &mut Command,
    failure: &str,
    project: &Project,
    turn: &Turn,
) -> Result<(), CommandError> {
    let done = (script.stdin(turn.shared()).stderr(Stdio::inherit()).output())
        .map_err(|error| CommandError::CannotRun(format!("cannot start the build: {error}")))?;
    let printed = String::from_utf8_lossy(&done.stdout);
    let built = printed.lines().last().filter(|_| done.status.success()).map(Path::new);
    let built = built.ok_or_else(|| CommandError::Failed(failure.to_owned()))?;

    let dist = project.out.join("dist");
    let wheel = dist.join(built.file_name().unwrap_or_default());
    let unfinished = wheel.with_extension("unfinished");
    let copy = || {
        fs::create_dir_all(&dist)?;
        fs::copy(built, &unfinished)?;
        // A wheel that is the same as before keeps its time.
        fs::File::open(&unfinished)?.set_modified(fs::metadata(built)?.modified()?)?;
        fs::rename(&unfinished, &wheel)
    };
    copy().map_err(CommandError::unwritable(&wheel))?;
    // An earlier build that failed may have left it.
    _ = fs::remove_file(old(&wheel));
    terminal::say(&format!("built {}", wheel.display()));
    Ok(())
}
