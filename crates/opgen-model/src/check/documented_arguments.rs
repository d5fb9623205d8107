//! `doc` describes only arguments that the op has.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::Op;
use crate::lower::Lowered;

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for Op { schema, doc, .. } in &lowered.ops {
        for (name, _) in
            doc.iter().flat_map(|doc| doc.args.iter()).filter(|(name, _)| schema.argument(name).is_none())
        {
            let unknown = Diagnostic::new(
                Code::UnknownArgument,
                name.span(),
                format!("`{name}` is not an argument of `{}`", schema.name),
            );
            report.push(unknown.suggest_declared(name, schema.declared()));
        }
    }
}
