//! `bind`: further names for an op, in other libraries.

use opgen_syntax::{Code, Diagnostic, Diagnostics, is_identifier};

use crate::Binding;
use crate::names::{check_op_name, check_schema_name};
use crate::spec::functions::OpEntry;

pub(super) fn read(entry: &OpEntry, op_name: &str, report: &mut Diagnostics) -> Vec<Binding> {
    let binding = |bind: &crate::spec::functions::Bind| {
        let (namespace, name) = bind.name.split_once("::").unwrap_or((&bind.name, op_name));
        if !is_identifier(namespace) || !name.splitn(2, '.').all(is_identifier) {
            let message = format!("`{}` is not a name such as `fbgemm::jagged_to_dense.v2`", bind.name);
            return report.fail(Diagnostic::new(Code::InvalidName, bind.name.span(), message));
        }
        check_schema_name(namespace, bind.name.span(), report);
        if bind.name.contains("::") {
            check_op_name(name, bind.name.span(), report);
        }
        Some(Binding {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            span: bind.name.span(),
            defines: bind.define,
        })
    };
    entry.bind.iter().flat_map(|binds| &binds.0).filter_map(binding).collect()
}
