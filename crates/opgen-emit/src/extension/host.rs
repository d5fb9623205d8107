//! What a package needs only when it is built for the host runtime.

use opgen_model::KERNELS;

use crate::embedded::{runtime_file, runtime_folder};
use crate::output::{Build, Output};
use crate::{File, Result, cann, testing};

pub(crate) const OUTPUT: Output = Output::of_files(files);

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, layout, .. } = build;
    let mut files = vec![
        File::new("cmake/_host.py", runtime_file("emulator/_host.py")),
        File::new(format!("cmake/{}", testing::REFERENCES), &testing::references(context, ops)?),
    ];
    if build.has_kernels() || build.has_operators() {
        let in_project = |(name, text)| File::new(format!("{}/{KERNELS}/host/{name}", layout.root()), text);
        files.extend(runtime_folder("emulator/ascendc").into_iter().map(in_project));
    }
    if build.has_operators() {
        files.extend(cann::host_files(context, ops)?);
    }
    Ok(files)
}
