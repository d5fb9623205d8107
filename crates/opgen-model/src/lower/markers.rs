//! `symint` and `autograd` entries, which mark ops that other sections define.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Lowered;
use crate::{Op, Section};

pub(super) fn apply(lowered: &mut Lowered<'_>, report: &mut Diagnostics) {
    for op_index in 0..lowered.ops.len() {
        let ops = &lowered.ops;
        let Op { section, versions, ref schema, .. } = ops[op_index];
        if section.defines_ops() {
            continue;
        }
        let marked = lowered.find(&schema.name, versions);
        if marked.is_empty() {
            report.extend(lowered.absence(&schema.name, schema.name_at.0, versions, Code::UnknownOp));
        }
        let types =
            |op: &Op| op.schema.arguments.iter().map(|argument| argument.ty.clone()).collect::<Vec<_>>();
        if let Some(&other) =
            marked.first().filter(|_| marked.iter().all(|&other| types(&ops[other]) != types(&ops[op_index])))
        {
            let message = format!("these argument types are not those of `{}`", schema.name);
            report.push(
                Diagnostic::new(Code::StaleSignature, schema.name_at.0, message)
                    .label(ops[other].schema.name_at.0, "the op's schema")
                    .help("copy the op's schema"),
            );
        }
        for op_index in marked {
            let op = &mut lowered.ops[op_index];
            let mark = if section == Section::Symint { &mut op.symint } else { &mut op.own_autograd };
            *mark = *mark | (versions & op.versions);
        }
    }
}
