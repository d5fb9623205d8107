//! The `op-plugin` target: the files that a fork's build expects, in the places where it expects them.

mod adapters;
mod atb;
mod config;
mod docs;
mod formula;
mod interface;
mod lambdas;
mod meta;
mod public_api;
mod reference;
mod wrappers;

pub use atb::PATHS as ATB_OUTPUTS;
pub use reference::{is_reference_output, is_reference_path};

use crate::cpp::{Code, Need};
use crate::output::{Build, Output};
use crate::writes::Autograd;
use crate::{File, Result, cann, dependencies, kernel, pages, shapes, support, testing};

pub(crate) const OUTPUTS: &[Output] = &[
    interface::OUTPUT,
    wrappers::OUTPUT,
    adapters::OUTPUT,
    atb::OUTPUT,
    kernel::OUTPUT,
    config::FUNCTIONS_OUTPUT,
    config::DERIVATIVES_OUTPUT,
    meta::OUTPUT,
    meta::CONVERTERS_OUTPUT,
    docs::OUTPUT,
    public_api::OUTPUT,
    pages::OUTPUT,
    cann::OUTPUT,
    dependencies::OUTPUT,
    testing::OUTPUT,
];

/// The outputs that hand-written files depend on.
pub(crate) const DECLARATIONS_AND_METAS: &[Output] = &[interface::OUTPUT, meta::OUTPUT];

/// The CMake project that compiles a fork's Ascend C kernels.
pub const KERNEL_BUILD: &str = "op_plugin/kernels";
pub(crate) const SHAPES: &str = "op_plugin/OpgenShapes.h";

/// Makes all the files of a fork. Specs that use none of opgen's own keys get none of opgen's own C++.
pub(crate) fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let mut files = build.files(OUTPUTS)?;
    if files.iter().any(|file| file.needs.has(Need::Shapes)) {
        files.push(shapes::header(build, SHAPES, &files)?);
    }
    files.extend(support::included_by(&files, "project/support", build.layout.root()));
    Ok(files)
}

/// The functions of these ops, as one source.
pub(crate) fn adapters_and_wrappers(build: &Build<'_, '_>) -> Result<Code> {
    let wrappers = wrappers::source(build.context, &interface::with_functions(build), Autograd::Opgens)?;
    let mut code = adapters::source(build, &build.ops)?;
    code.text.extend(["\n", &wrappers.within(&mut code.needs)]);
    Ok(code)
}
