//! `impl_name` is a name that a C++ function can have.

use opgen_syntax::Diagnostics;

use crate::lower::Lowered;
use crate::names::check_function_name;

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for name in lowered.written.iter().filter_map(|written| written.entry.impl_name.as_ref()) {
        check_function_name(name, name.span(), report);
    }
}
