//! From a checked [`Spec`](opgen_model::Spec) to the files that it stands for. Decisions are made
//! here, in view structs; the wording and the look of each file are in `templates/`.
//!
//! The modules are in layers, and each uses only those before it.

// These modules make text.
mod cmake;
mod condition;
mod copies;
mod cpp;
mod embedded;
mod file;
mod fold;
pub mod markdown;
mod printing;
mod replaceable;
mod support;
mod templates;

// These say what a run is given, and what an output is.
mod context;
mod output;

// These are the pieces of which both targets are made.
mod adapter;
mod cann;
mod dependencies;
mod docstring;
mod kernel;
mod meta_view;
mod pages;
mod python;
mod shapes;
mod shards;
mod testing;
mod writes;

// These are the two targets, and the entry points that choose between them.
mod extension;
mod op_plugin;
mod overview;
mod targets;

// A checkout's build uses pieces of both targets.
mod checkout;

pub use cann::{
    OPERATOR_BUILD, ROOT as OPERATORS, operators_without_adapter, samples_without_case, scaffold,
};
pub use checkout::{ForkSource, checkout_files};
pub use context::Context;
pub use embedded::{Embedded, runtime_file, runtime_folder};
pub use extension::wheel_project;
pub use file::{File, Owner, has_banner};
pub use kernel::kernels_by_launcher;
pub use op_plugin::{ATB_OUTPUTS, KERNEL_BUILD, is_reference_output, is_reference_path};
pub use output::{EXTENSION_TESTS, Excerpt, FORK_TESTS, HOST_FILES, HOST_PACKAGE};
pub use overview::{Origin, Overview, overview, printed_rules};
pub use python::{keyword, plain_default, plain_results};
pub use replaceable::{REPLACEABLE, Replaceable};
pub use targets::{
    files, files_of, has_same_package, host_files, host_libraries, python_names, unfinished, warnings,
};
pub use templates::Templates;
pub use testing::sample_in_python;

/// Rendering fails only on a user's template or on a fork's sources, so every error has a place to point at.
pub type Result<T> = std::result::Result<T, Box<opgen_syntax::Diagnostic>>;
