//! The `op-plugin` target: the files that a fork's build expects, in the places where it expects them.

mod adapter;
mod adapters;
mod atb;
mod config;
mod docs;
mod features;
mod fork;
mod interface;
mod meta;
mod operands;
mod overview;
mod public_api;
mod shapes;
mod shards;
mod wrappers;

use opgen_model::{Backend, Op, Spec, Variant, Version, VersionSet};
use rayon::prelude::*;

pub use features::Features;
pub use fork::{Fork, is_reference_output};
pub use overview::{Excerpt, Origin, Overview};

use crate::cpp::{Signature, Style};
use crate::{File, Result, Templates};

/// One run of the generator: a spec, for one torch version and one fork.
pub struct Generator<'a> {
    pub spec: &'a Spec,
    pub torch: Version,
    pub features: &'a Features,
    pub fork: &'a Fork,
    pub templates: &'a Templates,
}

/// An op as it is in this run's torch version.
struct Selected<'a> {
    op: &'a Op,
    variant: &'a Variant,
    signature: Signature,
}

type Output = fn(&Generator<'_>, &[Selected<'_>]) -> Result<Vec<File>>;

const OUTPUTS: [Output; 9] = [
    wrappers::files,
    interface::files,
    adapters::files,
    shapes::files,
    atb::files,
    config::files,
    meta::files,
    docs::files,
    public_api::files,
];

impl<'a> Generator<'a> {
    pub fn files(&self) -> Result<Vec<File>> {
        let ops = self.select();
        let files: Vec<_> = OUTPUTS.par_iter().map(|output| output(self, &ops)).collect();
        Ok(files.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// How many ops this torch version has.
    pub fn op_count(&self) -> usize {
        let version = self.version();
        self.spec.ops.iter().filter(|op| op.variant(version).is_some()).count()
    }

    fn version(&self) -> VersionSet {
        self.spec.timeline.only(self.torch)
    }

    fn select(&self) -> Vec<Selected<'a>> {
        let version = self.version();
        self.spec
            .ops
            .par_iter()
            .filter_map(|op| {
                Some(Selected { op, variant: op.variant(version)?, signature: self.signature(op) })
            })
            .collect()
    }

    fn signature(&self, op: &Op) -> Signature {
        let list_refs = op.structured
            || op.structured_delegate
            || self.features.list_ref_ops.contains(&op.schema.base_name());
        Signature::new(
            &op.schema,
            Style {
                symint: op.symint.meets(self.version()),
                const_mutable_tensors: op.const_mutable_tensors,
                list_refs,
            },
        )
    }

    fn runs_on(&self, op: &Op, backend: Backend) -> bool {
        op.backend(backend).meets(self.version()) && (backend != Backend::Dvm || self.features.dvm)
    }

    /// The ops that have C++ functions. Overloads that differ only where C++ does not, as `int` and
    /// `SymInt` may, share one.
    fn with_interface<'s>(&self, ops: &'s [Selected<'a>]) -> Vec<&'s Selected<'a>> {
        let mut seen = std::collections::HashSet::with_capacity(ops.len());
        ops.iter()
            .filter(|each| {
                self.has_interface(each.op) && seen.insert((&each.signature.name, &each.signature.types))
            })
            .collect()
    }

    fn has_interface(&self, op: &Op) -> bool {
        !(op.structured_delegate && self.features.bare_delegates)
            || (self.features.cat_interface && op.schema.base_name() == "cat")
    }
}
