//! `doc` describes only arguments that the op has.

use opgen_syntax::Diagnostics;

use crate::Op;
use crate::lower::Lowered;
use crate::names::check_argument_keys;

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for Op { schema, doc, .. } in &lowered.ops {
        if let Some(doc) = doc {
            check_argument_keys(&doc.args, schema, report);
        }
    }
}
