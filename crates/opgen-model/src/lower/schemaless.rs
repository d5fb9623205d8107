//! Checks what it can of an entry whose schema cannot be read: all that needs no argument and no result.

use opgen_syntax::decode::Decode;
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostics, expr};

use super::{KernelSources, Written, aclnn_call, bindings, entry, reference};
use crate::spec::CppText;
use crate::spec::body::Exec;
use crate::spec::functions::OpEntry;

pub(super) fn read(written: &Written<'_>, kernels: &KernelSources, report: &mut Diagnostics) {
    let keys = written.entry;
    parse_expressions::<OpEntry>(written.node, report);
    let socs = entry::socs(keys, report);
    bindings::read(keys, "op", report);
    if let Some(text) = &keys.reference {
        reference::read(text, None, report);
    }
    if let Some(Exec::Call(exec)) = keys.adapter_keys().and_then(|adapter| adapter.exec.as_ref())
        && let Some([kernel, ..]) = report.take(expr::parse_list(exec)).as_deref()
    {
        aclnn_call::kernel_name(kernel, None, report);
    }
    if let Some(kernel) = keys.kernel_keys() {
        kernels.of_kernel(kernel, &socs, report);
    }
}

/// Reports the expressions that do not parse, among the keys of a `T`.
pub(super) fn parse_expressions<T: Decode>(node: &Node, report: &mut Diagnostics) {
    report
        .extend(T::shape().texts(CppText::NAME, node).into_iter().filter_map(|text| expr::parse(text).err()));
}
