//! `opgen lsp`: what `check` and `show` know, for text that is still being typed.
//!
//! Diagnostics come from `opgen-project`, with the editor's buffers laid over the disk. Requests are answered
//! from a reading of the lines that accepts any text, since a file rarely parses at the moment of asking.

mod answers;
mod buffer;
mod checking;
mod client;
mod server;
mod spec;
mod workspace;

pub use server::{Ending, serve};
