//! The `extension` target: a project that builds into a wheel of its own. A fork's ops are built in
//! the same way to run on their own, from the adapters and the Python Meta that the fork gets.

mod adapters;
mod autograd;
mod autograd_kernel;
mod binding;
mod bodies;
mod build;
mod converters;
mod formula;
mod kernels;
mod library;
mod narrow;
mod package;
mod parts;

pub(crate) use autograd::code as autograd_code;
pub(crate) use bodies::{is_unfinished, missing as missing_bodies};
pub use build::wheel_project;
pub(crate) use formula::called as called_by_formulas;
pub(crate) use kernels::{missing_metas, npu_signature};
pub(crate) use library::registered as registered_schema;
pub(crate) use narrow::narrowed;

use crate::context::Selected;
use crate::cpp::{Names, Signature, Style};
use crate::output::{Build, Output};
use crate::{File, Result, cann, dependencies, kernel, pages, shapes, support, testing};

pub(crate) const OUTPUTS: &[Output] = &[
    bodies::OUTPUT,
    adapters::OUTPUT,
    kernel::OUTPUT,
    library::OUTPUT,
    autograd::OUTPUT,
    binding::OUTPUT,
    package::OUTPUT,
    converters::OUTPUT,
    pages::OUTPUT,
    cann::OUTPUT,
    dependencies::OUTPUT,
    testing::OUTPUT,
];

/// Makes all the files of a package. The headers depend on what the outputs name and include, and the build depends on
/// all the sources.
pub(crate) fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let mut files = build.files(OUTPUTS)?;
    files.extend(bodies::headers_of_parts(build, &files)?);
    files.push(shapes::header(build, "csrc/opgen/shapes.h", &files)?);
    files.extend(support::included_by(&files, "project/support", build.layout.root()));
    files.extend(build::files(build, &files)?);
    Ok(files)
}

/// The signature of one of an op's kernels, whose name ends in `suffix`.
fn kernel_signature(selected: &Selected<'_>, suffix: &str, style: Style) -> Signature {
    let schema = &selected.op.schema;
    let taken = Names::new(schema.declared().map(|(name, _)| name).chain(["at_npu", "c10_npu", "torch_npu"]));
    Signature::new(taken.fresh(format!("{}_{suffix}", selected.stem)), schema, style)
}
