//! The build files, and the support code that they compile.

use opgen_model::Soc;
use serde::Serialize;

use super::Project;
use crate::file::embed;
use crate::{File, Result, cmake, cpp, testing};

const SUPPORT: &[(&str, &str)] = embed!["extension/support": "aclnn.cpp", "aclnn.h", "backward.h", "formulas.h", "helpers.h", "library.h", "tensors.h",];
const PYTHON_SUPPORT: &[(&str, &str)] = embed!["extension/support": "_host.py", "find_torch.py",];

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

/// `code` is the project's other C++.
pub(super) fn files(project: &Project<'_, '_>, code: &[File]) -> Result<Vec<File>> {
    let Project { generator, package, .. } = project;
    let mut files: Vec<File> =
        SUPPORT.iter().map(|(name, text)| File::new(format!("csrc/opgen/{name}"), text)).collect();
    files.push(File::new("csrc/opgen/shapes.h", &cpp::shapes_header(generator)?));
    files.push(cpp::copies_header("csrc"));
    files.extend(PYTHON_SUPPORT.iter().map(|(name, text)| File::new(format!("cmake/{name}"), text)));
    files.push(File::new(
        format!("cmake/{}", testing::REFERENCES),
        &testing::references(generator, &project.ops)?,
    ));

    let is_source = |file: &&File| [".cpp", ".cc", ".cxx"].iter().any(|ending| file.path.ends_with(ending));
    let sources = code.iter().chain(&files).filter(is_source).map(|file| cmake::quoted(&file.path)).collect();
    let mut view = View {
        package: &package.name,
        version: &package.version,
        sources,
        has_kernels: project.has_kernels(),
        has_operators: project.has_operators(),
        soc: None,
    };
    for name in ["CMakeLists.txt", "pyproject.toml"] {
        files.push(File::new(name, &generator.templates.render(&format!("extension/{name}.j2"), &view)?));
    }
    for soc in generator.spec.settings.socs().into_iter().filter(|_| !project.for_fork) {
        view.soc = Some(soc.name);
        let text = generator.templates.render("extension/pyproject.toml.j2", &view)?;
        files.push(File::new(format!("{}/pyproject.toml", wheel_project(soc)), &text));
    }
    Ok(files)
}

/// The folder of the project whose wheel has the kernels of one SoC.
pub fn wheel_project(soc: Soc) -> String {
    format!("wheels/{soc}")
}
