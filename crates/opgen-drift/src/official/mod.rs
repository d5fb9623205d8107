//! The entries for torch's own ops, held against the table of an installed torch.

mod backward;
mod schemas;
mod table;

use opgen_model::{Model, Op};
use opgen_syntax::Diagnostic;
pub use table::{TorchOp, TorchOps};

use crate::bodies::Bodies;

pub fn check(spec: &Model, torch: &TorchOps, bodies: &Bodies<'_>) -> Vec<Diagnostic> {
    let version = spec.timeline.only(torch.version);
    let fault = |op: &Op| {
        let lost = || backward::check(op, torch.by_name.get(&op.schema.name)?, version, bodies);
        Some(schemas::check(op, torch, version).or_else(lost)?.about(&op.schema.name))
    };
    torch.entries(spec).filter_map(fault).collect()
}
