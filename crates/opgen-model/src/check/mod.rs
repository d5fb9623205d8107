//! Judges the ops that lowering has built. A check is a file with one function, `check`. It changes
//! nothing, and runs whatever the others found.

mod autocast;
mod bound_once;
mod chip_sizes;
mod collisions;
mod conflicting_keys;
mod cpu_tensors;
mod documented_arguments;
mod forwarded;
mod function_names;
mod graph_mode;
mod hidden;
mod idle_keys;
mod impl_names;
mod implementation;
mod kernel_builds;
mod operator_types;
mod package_names;
mod pages_folder;
mod tags;
mod target_keys;
mod tiling_data;
mod torchgen;
mod type_versions;
mod types;

use opgen_syntax::Diagnostics;

use crate::lower::Lowered;

/// If two checks report the same code at the same place, only the earlier report is kept.
const PASSES: &[fn(&Lowered<'_>, &mut Diagnostics)] = &[
    impl_names::check,
    documented_arguments::check,
    idle_keys::check,
    conflicting_keys::check,
    target_keys::check,
    torchgen::check,
    types::check,
    type_versions::check,
    collisions::check,
    forwarded::check,
    tags::check,
    hidden::check,
    implementation::check,
    chip_sizes::check,
    cpu_tensors::check,
    kernel_builds::check,
    operator_types::check,
    graph_mode::check,
    tiling_data::check,
    package_names::check,
    pages_folder::check,
    function_names::check,
    bound_once::check,
    autocast::check,
];

pub(crate) fn run(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    _ = report.in_parallel(PASSES, |pass, report| pass(lowered, report));
}
