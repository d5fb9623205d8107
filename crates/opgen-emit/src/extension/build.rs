//! The files that build a package's wheel.

use std::collections::BTreeMap;

use opgen_model::{Soc, Version};
use serde::Serialize;

use crate::embedded::runtime_file;
use crate::output::{Build, Layout};
use crate::replaceable::PyProject;
use crate::{File, Result, cmake, copies};

#[derive(Serialize)]
struct View<'a> {
    package: &'a str,
    version: &'a str,
    torch: TorchVersions,
    /// The paths of the sources, quoted for CMake.
    sources: Vec<String>,
    /// The sources that are compiled as one unit, by the name of the unit.
    groups: BTreeMap<&'a str, Vec<String>>,
    has_kernels: bool,
    has_operators: bool,
    has_binding: bool,
}

#[derive(Serialize)]
struct TorchVersions {
    generated_for: String,
    listed: Vec<String>,
    newest_known: String,
}

/// Makes the build's files. `code` has the project's other files.
pub(super) fn files(build: &Build<'_, '_>, code: &[File]) -> Result<Vec<File>> {
    let Build { context, layout, .. } = *build;
    let mut files = vec![File::new("cmake/find_torch.py", runtime_file("project/build/find_torch.py"))];
    let (version, socs) = match layout {
        Layout::Package(package) => (package.version.as_str(), context.spec.settings.socs()),
        Layout::Fork | Layout::StandIn => ("0", Vec::new()),
    };
    // Kernels and operators have builds of their own, and a file from outside `csrc/` is only included.
    let is_apart = |file: &File| {
        ["csrc/kernels/", "csrc/binding/", copies::OUTSIDE_CSRC].iter().any(|it| file.path.starts_with(it))
    };
    let in_library = |file: &&File| file.path.starts_with("csrc/") && !is_apart(file);
    let is_source = |file: &&File| [".cpp", ".cc", ".cxx"].iter().any(|ending| file.path.ends_with(ending));
    let paths = || code.iter().filter(in_library).filter(is_source).map(|file| file.path.as_str());
    let mut groups: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    // The names in hand-written files may clash. And backward's support takes as long as all the rest.
    let is_alone = |path: &str| path.starts_with("csrc/hand_written/") || path == "csrc/opgen/backward.cpp";
    for path in paths().filter(|path| !is_alone(path)) {
        groups.entry(path.rsplit('/').nth(1).unwrap_or_default()).or_default().push(cmake::quoted(path));
    }
    let view = View {
        package: layout.module(),
        version,
        torch: TorchVersions {
            generated_for: context.torch.to_string(),
            listed: context.spec.timeline.versions().iter().map(Version::to_string).collect(),
            newest_known: Version::NEWEST.to_string(),
        },
        sources: paths().map(cmake::quoted).collect(),
        groups,
        has_kernels: build.has_kernels(),
        has_operators: build.has_operators(),
        has_binding: context.spec.target.binding().is_some(),
    };
    files.push(File::new("CMakeLists.txt", &build.render("extension/CMakeLists.txt.j2", &view)?));
    let View { package, has_kernels, has_operators, .. } = view;
    for soc in [None].into_iter().chain(socs.into_iter().map(Some)) {
        let project =
            PyProject { package, version, soc: soc.map(|soc| soc.name), has_kernels, has_operators };
        let folder = soc.map(|soc| wheel_project(soc) + "/").unwrap_or_default();
        files.push(File::new(folder + "pyproject.toml", &build.render(PyProject::TEMPLATE.name, &project)?));
    }
    Ok(files)
}

/// The folder of the project whose wheel has the kernels of one SoC.
pub fn wheel_project(soc: Soc) -> String {
    format!("wheels/{soc}")
}
