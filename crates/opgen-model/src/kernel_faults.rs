//! The kinds of fault that an Ascend C kernel can go on from on the host, which an entry's `accept` names.

use itertools::Itertools;
use opgen_syntax::decode::OneOrMany;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelFault {
    pub name: &'static str,
    /// Whether it fails the launch, and is not only a warning.
    pub is_error: bool,
}

const fn error(name: &'static str) -> (&'static str, KernelFault) {
    (name, KernelFault { name, is_error: true })
}

const fn warning(name: &'static str) -> (&'static str, KernelFault) {
    (name, KernelFault { name, is_error: false })
}

impl KernelFault {
    pub const NAMED: &[(&str, Self)] = &[
        error("race"),
        error("block_race"),
        error("shared_line"),
        error("uncleaned_line"),
        error("stale_line"),
        error("unordered_sum"),
        error("out_of_bounds"),
        error("input_write"),
        error("local_overrun"),
        error("overlap"),
        error("partial_block"),
        error("small_temporary"),
        error("use_after_free"),
        error("unbalanced"),
        warning("padding_read"),
        warning("unwritten_read"),
    ];

    pub(crate) fn accepted(key: Option<&OneOrMany<Self>>) -> Vec<Self> {
        key.map(|kinds| kinds.0.clone()).unwrap_or_default()
    }

    /// The names as a launch on the host takes them.
    pub fn names(kinds: &[Self]) -> String {
        kinds.iter().map(|kind| kind.name).join(" ")
    }
}

opgen_syntax::decode_choice!(KernelFault, KernelFault::NAMED);
