//! The ops in one torch's `torch.ops.aten`.

use std::collections::BTreeMap;

use opgen_model::{Model, Op, Section, Version};
use opgen_syntax::schema::{self, Schema};
use opgen_syntax::{Span, Text};

#[derive(Debug)]
pub struct TorchOps {
    pub version: Version,
    /// The keys have their overloads.
    pub by_name: BTreeMap<String, TorchOp>,
}

#[derive(Debug)]
pub struct TorchOp {
    pub func: String,
    /// Its backward comes only from the ops that it is made of.
    pub is_composite: bool,
    /// torch makes it from another overload, and so does not list it.
    pub is_derived: bool,
}

impl TorchOps {
    pub fn overloads<'a>(&'a self, function: &str) -> impl Iterator<Item = (&'a str, &'a TorchOp)> {
        let all = self.by_name.iter().map(|(name, op)| (name.as_str(), op));
        all.filter(move |(name, _)| schema::base_name(name) == function)
    }

    /// The function that `name` may be a slip for.
    pub fn closest(&self, name: &str) -> Option<&str> {
        opgen_syntax::closest(name, self.by_name.keys().map(|name| schema::base_name(name)))
    }

    /// The entries that have to be ops of this torch.
    pub fn entries<'a>(&self, spec: &'a Model) -> impl Iterator<Item = &'a Op> {
        let version = spec.timeline.only(self.version);
        let is_official = |op: &&Op| matches!(op.section, Section::Official | Section::Quant);
        spec.ops.iter().filter(is_official).filter(move |op| op.versions.meets(version))
    }
}

impl TorchOp {
    /// It is `None` if it has a type that opgen does not know.
    pub(super) fn schema(&self) -> Option<Schema> {
        schema::parse(&Text::standing_for(&self.func, Span::default())).ok()
    }
}
