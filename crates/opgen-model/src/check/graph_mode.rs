//! An operator's op that works in eager mode, but that torchair cannot put in a graph for GE.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::TargetKind;
use crate::lower::Lowered;

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for op in lowered.custom() {
        // `returns-argument` already says that no mode of `torch.compile` takes such an op.
        if lowered.target == TargetKind::Extension && op.schema.returns.iter().any(|it| it.is_written()) {
            continue;
        }
        for variant in &op.variants {
            let Some(operator) = &variant.operator else { continue };
            for obstacle in operator.obstacles(&op.schema, &variant.recipe) {
                let calls = if obstacle.stops_every_call { "" } else { "some calls of " };
                let message = format!("GE mode cannot take {calls}`{}`: {}", op.schema.name, obstacle.reason);
                report.push(Diagnostic::new(Code::GraphMode, obstacle.span, message).help(obstacle.cure));
            }
        }
    }
}
