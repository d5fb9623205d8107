//! `symint` and `autograd` entries, which mark ops that other sections define.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Index;
use crate::{Op, Section};

pub(super) fn apply(ops: &mut [Op], index: &Index, report: &mut Diagnostics) {
    for at in 0..ops.len() {
        let Op { section, versions, ref schema, .. } = ops[at];
        if section.defines_ops() {
            continue;
        }
        let marked = index.find(ops, &schema.name, versions);
        if marked.is_empty() {
            index
                .absence(ops, &schema.name, schema.name_at.0, versions, Code::UnknownOp)
                .into_iter()
                .for_each(|absent| report.push(absent));
        }
        let types =
            |op: &Op| op.schema.arguments.iter().map(|argument| argument.ty.clone()).collect::<Vec<_>>();
        if let Some(&other) =
            marked.first().filter(|_| marked.iter().all(|&other| types(&ops[other]) != types(&ops[at])))
        {
            let message = format!("these argument types are not those of `{}`", schema.name);
            report.push(
                Diagnostic::new(Code::StaleSignature, schema.name_at.0, message)
                    .label(ops[other].schema.name_at.0, "the op's schema")
                    .help("copy the op's schema"),
            );
        }
        for at in marked {
            let op = &mut ops[at];
            let mark = if section == Section::Symint { &mut op.symint } else { &mut op.own_autograd };
            *mark = *mark | (versions & op.versions);
        }
    }
}
