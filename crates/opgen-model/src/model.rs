//! All that a spec folder says, with its files joined.

use std::sync::Arc;

use opgen_syntax::Span;

use crate::shape::Rule;
use crate::{AtbFunction, Broken, Derivative, Op, Settings, Target, Timeline};

/// Where the folder has errors, this is the part that has none. Tools that only read take a model;
/// whatever generates takes a [`Spec`](crate::Spec).
#[derive(Debug)]
pub struct Model {
    pub settings: Settings,
    pub target: Target,
    pub timeline: Timeline,
    /// Where `all_version` stands.
    pub versions_span: Span,
    /// Every entry, section by section, in the order written.
    pub ops: Vec<Op>,
    pub derivatives: Vec<Derivative>,
    pub rules: Vec<Arc<Rule>>,
    pub atb_functions: Vec<AtbFunction>,
    /// The names of the entries that are only for versions which this run leaves out.
    pub elsewhere: Vec<String>,
    /// The ops that have errors, and are left out.
    pub broken: Broken,
}

impl Model {
    /// Whether the op `name`, or some of its versions, may be missing because an entry has an error.
    pub fn may_lack(&self, name: &str) -> bool {
        let is_here = || self.ops.iter().any(|op| op.schema.name == name);
        self.broken.has_function(name) || (self.broken.may_have(name) && !is_here())
    }
}
