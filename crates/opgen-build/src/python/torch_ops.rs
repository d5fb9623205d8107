//! Asks a Python for its torch's own ops.

use std::path::Path;

use opgen_model::Version;
use opgen_project::{Error, Result, TorchOp, TorchOps};
use serde::Deserialize;

use super::answer;
use crate::unpacked::Unpacked;

/// What `torch_ops.py` prints.
#[derive(Deserialize)]
struct Table {
    version: String,
    ops: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    name: String,
    func: String,
    is_composite: bool,
    is_derived: bool,
}

/// Unlike a build, this needs no torch-npu and no compiler. Without `python`, it asks `python3` on PATH.
pub fn torch_ops(python: Option<&Path>) -> Result<TorchOps> {
    let Table { version, ops } = answer(python, &Unpacked::ensure()?, "torch_ops")?;
    let version = Version::parse(&version)
        .ok_or_else(|| Error::CannotRun(format!("`{version}` is not a torch version")))?;
    let op =
        |Row { name, func, is_composite, is_derived }| (name, TorchOp { func, is_composite, is_derived });
    Ok(TorchOps { version, by_name: ops.into_iter().map(op).collect() })
}
