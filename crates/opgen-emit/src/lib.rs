//! From a checked [`Spec`](opgen_model::Spec) to the files that it stands for. Decisions are made
//! here, in view structs; the wording and the look of each file are in `templates/`.

mod adapter;
mod cann;
mod cmake;
mod cpp;
mod docstring;
mod extension;
mod file;
mod fold;
mod generator;
mod kernel;
mod meta_view;
mod op_plugin;
mod overview;
mod printing;
mod python;
mod templates;
mod testing;

pub use cann::{OPERATOR_BUILD, ROOT as OPERATORS};
pub use extension::{HOST_PACKAGE, TESTS as EXTENSION_TESTS, wheel_project};
pub use file::{File, Keeper, has_banner};
use generator::Selected;
pub use generator::{CsrcFile, Generator, HandWritten};
pub use op_plugin::{Features, KERNEL_BUILD, TESTS as FORK_TESTS, is_reference_output, is_reference_path};
pub use overview::{Excerpt, Origin, Overview, Part};
pub use templates::Templates;

/// Rendering fails only on a user's template or on a fork's sources, and then it has a place.
pub type Result<T> = std::result::Result<T, Box<opgen_syntax::Diagnostic>>;
