//! One module for each command.

pub mod adopt;
pub mod build;
pub mod check;
pub mod diff;
pub mod explain;
pub mod generate;
pub mod host;
pub mod json_schema;
pub mod reference;
pub mod show;
pub mod test;
