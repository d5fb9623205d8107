//! What an op's C++ function is called. Users' code defines and calls these names.

use opgen_syntax::schema::Kind;

use crate::{Op, TargetKind, Variant, VersionSet};

impl Op {
    /// The function that is named after the op, in one version. A fork follows torchgen, whose overloads
    /// share a name; in a package, each has its own.
    pub fn function(&self, target: TargetKind, version: VersionSet) -> String {
        match target {
            TargetKind::Extension => self.schema.flat_name(),
            TargetKind::OpPlugin => {
                let out = if self.schema.kind() == Kind::Out { "_out" } else { "" };
                let symint = if self.symint.meets(version) { "_symint" } else { "" };
                [self.schema.base_name(), out, symint].concat()
            }
        }
    }

    /// The same for all of the op's versions, each name with those in which it holds.
    pub fn functions(&self, target: TargetKind) -> impl Iterator<Item = (String, VersionSet)> {
        let with_symint =
            if target == TargetKind::OpPlugin { self.versions & self.symint } else { VersionSet::default() };
        let sets = [self.versions - with_symint, with_symint].into_iter().filter(|set| !set.is_empty());
        sets.map(move |versions| (self.function(target, versions), versions))
    }

    /// What a fork's wrapper calls in a backend, given the op's own `function`.
    pub fn callee<'a>(&'a self, function: &'a str) -> &'a str {
        self.impl_name.as_deref().unwrap_or(function)
    }

    /// The function that does the work, given the op's own. An adapter keeps that name.
    pub fn body_function<'a>(&'a self, variant: &Variant, function: &'a str) -> &'a str {
        if variant.has_adapter() { function } else { self.callee(function) }
    }
}
