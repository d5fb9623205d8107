//! Each CANN operator has files and a kernel that are named after its type, so no two can share one.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

use crate::Op;
use crate::cann::snake_case;
use crate::lower::Lowered;

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let mut by_stem: HashMap<String, Vec<(&Op, &Text)>> = HashMap::new();
    for (op, entry) in lowered.with_entries() {
        let Some(keys) = entry.operator_keys() else { continue };
        let earlier = by_stem.entry(snake_case(&keys.op_type)).or_default();
        if let Some((other, first)) = earlier.iter().find(|(other, _)| other.versions.meets(op.versions)) {
            let message = format!("`{}` already declares the operator `{first}`", other.schema.name);
            report.push(
                Diagnostic::new(Code::DuplicateEntry, keys.op_type.span(), message)
                    .label(first.span(), "first here")
                    .help(format!("to call it from a second op, use `gen_opapi` with `exec: aclnn{first}`")),
            );
        }
        earlier.push((op, &keys.op_type));
    }
}
