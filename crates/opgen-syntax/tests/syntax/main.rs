//! Tests of the readers through the crate's public API, in one binary so that they link once.

mod expressions;
mod robustness;
mod schemas;
mod support;
mod yaml_read;
mod yaml_write;
