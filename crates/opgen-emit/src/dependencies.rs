//! The scripts with which every generated build records what a compile depended on.

use crate::embedded::runtime_file;
use crate::file::File;
use crate::output::{Build, Layout, Output};

pub(crate) const OUTPUT: Output = Output::of_files(|build| Ok(files(build)));

fn files(build: &Build<'_, '_>) -> Vec<File> {
    let compiles = !matches!(build.layout, Layout::Fork) || build.has_kernels() || build.has_operators();
    let mut scripts = Vec::new();
    if compiles {
        scripts.extend(["dependencies.cmake", "dependencies.py"]);
    }
    if build.has_operators() {
        scripts.push("build_package.py");
    }
    let copy = |name| {
        File::new(
            format!("{}/opgen/{name}", build.layout.root()),
            runtime_file(&format!("project/build/{name}")),
        )
    };
    scripts.into_iter().map(copy).collect()
}
