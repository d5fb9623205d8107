//! What an op is called, by a user and in C++. Users' code defines and calls these names.

use opgen_syntax::schema::{Kind, base_name};

use crate::{Op, TargetKind, Variant, VersionSet};

/// The `npu` ops that torch_npu defines in its own `npu_native_functions.yaml`, which no checkout of
/// op-plugin holds. A fork with more of them allows the codes that they raise.
const OF_TORCH_NPU: [&str; 10] = [
    "_npu_format_cast",
    "copy_memory_",
    "empty_with_format",
    "empty_with_swapped_memory",
    "get_npu_format",
    "get_storage_size",
    "npu_change_data_ptr",
    "npu_format_cast",
    "npu_format_cast_",
    "unsafe_empty_with_format",
];

pub fn is_of_torch_npu(op: &str) -> bool {
    OF_TORCH_NPU.contains(&base_name(op))
}

/// Whether a user who writes `name` means `op`. A name without an overload stands for all its overloads.
pub fn is_named(op: &str, name: &str) -> bool {
    op == name || base_name(op) == name
}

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

    /// Yields each name that [`Op::function`] gives, with the versions in which it does.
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
