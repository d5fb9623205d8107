//! One module for each command.

pub mod adopt;
pub mod build;
pub mod check;
pub mod completions;
pub mod diff;
pub mod explain;
pub mod generate;
pub mod host;
pub mod import;
pub mod json_schema;
pub mod new;
pub mod reference;
pub mod show;
pub mod test;
