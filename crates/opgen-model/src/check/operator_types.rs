//! Each CANN operator has files and a kernel that are named after its type, so no two can share one.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

use crate::cann::{Operator, snake_case};
use crate::lower::Lowered;
use crate::{Op, Variant};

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
    check_launched(lowered, report);
}

/// Ops may launch one operator, if they all have it built in the same way.
fn check_launched(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let mut first: HashMap<String, (&Op, &Operator)> = HashMap::new();
    let build = |operator: &Operator| -> Vec<_> {
        let all = operator.sources.iter();
        all.map(|it| {
            (it.kernel_path.clone(), it.compilation.mark.clone(), it.socs.clone(), it.entry_paths.clone())
        })
        .collect()
    };
    for op in &lowered.ops {
        for operator in op.variants.iter().flat_map(Variant::operators) {
            let (other, theirs) = *first.entry(operator.stem()).or_insert((op, operator));
            let is_launched = operator.is_launched_by_binding || theirs.is_launched_by_binding;
            if is_launched && other.versions.meets(op.versions) && build(operator) != build(theirs) {
                let message =
                    format!("`{}` has `{}` built in another way", other.schema.name, operator.op_type);
                report.push(
                    Diagnostic::new(Code::DuplicateEntry, op.schema.name_at.0, message)
                        .label(other.schema.name_at.0, "the other op")
                        .help("give both the same `source`, `includes`, `defines`, `flags` and `soc`; and only a binding \
                             calls an operator's own aclnn entry"),
                );
            }
        }
    }
}
