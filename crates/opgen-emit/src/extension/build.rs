//! The build files, and the support code that they compile.

use serde::Serialize;

use super::Project;
use crate::{File, Result, cpp, testing};

macro_rules! support {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../../../templates/extension/support/", $name))),)*]
    };
}

const SUPPORT: &[(&str, &str)] =
    support!["aclnn.cpp", "aclnn.h", "backward.h", "formulas.h", "helpers.h", "library.h", "tensors.h",];
const PYTHON_SUPPORT: &[(&str, &str)] = support!["_host.py", "find_torch.py",];

#[derive(Serialize)]
struct View<'a> {
    package: &'a str,
    version: &'a str,
    /// CMake's quoted arguments.
    sources: Vec<String>,
}

/// `code` is the project's other C++.
pub(super) fn files(project: &Project<'_, '_>, code: &[File]) -> Result<Vec<File>> {
    let Project { generator, package, .. } = project;
    let mut files: Vec<File> =
        SUPPORT.iter().map(|(name, text)| File::new(format!("csrc/opgen/{name}"), text)).collect();
    files.push(File::new("csrc/opgen/shapes.h", &cpp::shapes_header(generator)?));
    files.extend(PYTHON_SUPPORT.iter().map(|(name, text)| File::new(format!("cmake/{name}"), text)));
    files.push(File::new(
        format!("cmake/{}", testing::REFERENCES),
        &testing::references(generator, &project.ops)?,
    ));

    let is_source = |file: &&File| [".cpp", ".cc", ".cxx"].iter().any(|ending| file.path.ends_with(ending));
    let sources = code.iter().chain(&files).filter(is_source).map(|file| quoted(&file.path)).collect();
    let view = View { package: &package.name, version: &package.version, sources };
    for name in ["CMakeLists.txt", "pyproject.toml"] {
        files.push(File::new(name, &generator.templates.render(&format!("extension/{name}.j2"), &view)?));
    }
    Ok(files)
}

fn quoted(path: &str) -> String {
    let escaped = path.chars().flat_map(|c| "\\\"$;".contains(c).then_some('\\').into_iter().chain([c]));
    format!("\"{}\"", escaped.collect::<String>())
}
