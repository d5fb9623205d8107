//! The `op-plugin` target: the files that a fork's build expects, in the places where it expects them.

mod adapters;
mod atb;
mod config;
mod docs;
mod excerpts;
mod features;
mod hygiene;
mod interface;
mod meta;
mod public_api;
mod reference;
mod shapes;
mod shards;
mod wrappers;

use opgen_model::Op;
use rayon::prelude::*;

pub(crate) use docs::is_wanted as wants_docstring;
pub(crate) use excerpts::excerpts;
pub use features::Features;
pub(crate) use meta::module as meta_module;
pub use reference::{is_reference_output, is_reference_path};

use crate::{File, Generator, Result, Selected, cann, kernel, testing};

type Output = fn(&Generator<'_>, &[Selected<'_>]) -> Result<Vec<File>>;

const OUTPUTS: [Output; 12] = [
    wrappers::files,
    interface::files,
    adapters::files,
    shapes::files,
    atb::files,
    config::files,
    meta::files,
    docs::files,
    public_api::files,
    kernels,
    operators,
    tests,
];

pub(crate) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let files: Vec<_> = OUTPUTS.par_iter().map(|output| output(generator, ops)).collect();
    Ok(files.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The folder of a fork's C++.
const ROOT: &str = "op_plugin";
/// The CMake project that compiles a fork's Ascend C kernels.
pub const KERNEL_BUILD: &str = "op_plugin/kernels";

fn kernels(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    let concerned: Vec<_> =
        ops.iter().filter(|each| each.kernel().is_some() || !each.op.socs.is_empty()).collect();
    let mut files = kernel::files(generator, &concerned, ROOT)?;
    files.extend((!files.is_empty()).then(|| kernel::memory_header(ROOT)));
    files.extend((!concerned.is_empty()).then(|| kernel::soc_header(ROOT)));
    Ok(files)
}

fn operators(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    cann::files(generator, &ops.iter().collect::<Vec<_>>())
}

/// Where the generated tests go.
pub const TESTS: &str = "test/test_generated_ops";

fn tests(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    testing::files(generator, &ops.iter().collect::<Vec<_>>(), TESTS, "torch_npu", "npu")
}

impl<'a> Generator<'a> {
    /// The ops that have C++ functions. Overloads that differ only where C++ does not, as `int` and
    /// `SymInt` may, share one.
    pub(crate) fn with_interface<'s>(&self, ops: &'s [Selected<'a>]) -> Vec<&'s Selected<'a>> {
        let mut seen = std::collections::HashSet::with_capacity(ops.len());
        ops.iter()
            .filter(|each| {
                self.has_interface(each.op) && seen.insert((&each.signature.name, &each.signature.types))
            })
            .collect()
    }

    pub(crate) fn has_interface(&self, op: &Op) -> bool {
        !(op.structured_delegate && self.features.bare_delegates)
            || (self.features.cat_interface && op.schema.base_name() == "cat")
    }
}
