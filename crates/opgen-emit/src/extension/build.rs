//! The files that build a package's wheel.

use opgen_model::Soc;
use serde::Serialize;

use crate::embedded::runtime_file;
use crate::output::{Build, Layout};
use crate::{File, Result, cmake};

#[derive(Serialize)]
struct View<'a> {
    package: &'a str,
    version: &'a str,
    /// CMake's quoted arguments.
    sources: Vec<String>,
    has_kernels: bool,
    has_operators: bool,
    /// In the project of one SoC's wheel.
    soc: Option<&'static str>,
}

/// `code` is the project's other files.
pub(super) fn files(build: &Build<'_, '_>, code: &[File]) -> Result<Vec<File>> {
    let Build { context, layout, .. } = *build;
    let mut files = vec![File::new("cmake/find_torch.py", runtime_file("extension/find_torch.py"))];
    let (version, socs) = match layout {
        Layout::Package(package) => (package.version.as_str(), context.spec.settings.socs()),
        Layout::Fork | Layout::StandIn => ("0", Vec::new()),
    };
    // Kernels and operators have builds of their own.
    let in_library = |file: &&File| file.path.starts_with("csrc/") && !file.path.starts_with("csrc/kernels/");
    let is_source = |file: &&File| [".cpp", ".cc", ".cxx"].iter().any(|ending| file.path.ends_with(ending));
    let sources =
        code.iter().filter(in_library).filter(is_source).map(|file| cmake::quoted(&file.path)).collect();
    let mut view = View {
        package: layout.module(),
        version,
        sources,
        has_kernels: build.has_kernels(),
        has_operators: build.has_operators(),
        soc: None,
    };
    for name in ["CMakeLists.txt", "pyproject.toml"] {
        files.push(File::new(name, &context.templates.render(&format!("extension/{name}.j2"), &view)?));
    }
    for soc in socs {
        view.soc = Some(soc.name);
        let text = context.templates.render("extension/pyproject.toml.j2", &view)?;
        files.push(File::new(format!("{}/pyproject.toml", wheel_project(soc)), &text));
    }
    Ok(files)
}

/// The folder of the project whose wheel has the kernels of one SoC.
pub fn wheel_project(soc: Soc) -> String {
    format!("wheels/{soc}")
}
