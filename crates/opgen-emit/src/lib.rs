//! From a checked [`Spec`](opgen_model::Spec) to the files that it stands for. Decisions are made
//! here, in view structs; the wording and the look of each file are in `templates/`.

pub mod cpp;
mod file;
mod fold;
pub mod op_plugin;
mod printing;
pub mod python;
mod templates;

pub use file::{File, has_banner};
pub use op_plugin::is_reference_output;
pub use templates::Templates;

/// Rendering fails only on a user's template or on a fork's sources, and then it has a place.
pub type Result<T> = std::result::Result<T, Box<opgen_syntax::Diagnostic>>;
