//! Sizes that a Meta function divides with `/`, which makes floats of them.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::Meta;
use super::flow::Flow;

pub(super) fn check(meta: &Meta<'_>, flow: &Flow<'_>, report: &mut Diagnostics) {
    let name = meta.name();
    let casts = flow.casts.iter().map(|&cast| {
        let message =
            format!("the Meta function of `{name}` divides a size with `/`, and casts it with `int`");
        Diagnostic::new(Code::MetaFloatSize, cast, message)
            .help("divide with `//`, which keeps a size symbolic")
    });
    let floats = flow.float_sizes.iter().map(|&(division, call)| {
        let message = format!("the Meta function of `{name}` divides with `/`, and uses the float as a size");
        Diagnostic::new(Code::MetaFloatSize, division, message)
            .label(call, "this takes only integers")
            .help("divide with `//`")
    });
    casts.chain(floats).for_each(|fault| report.push(fault.about(name)));
}
