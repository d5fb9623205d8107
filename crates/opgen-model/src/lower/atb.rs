//! `atb_ops.yaml` names functions in the two ATB namespaces.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

use crate::AtbFunction;
use crate::names::{check_cpp_name, duplicate};
use crate::spec::side_files::AtbOps;

pub(super) fn read(file: &AtbOps, report: &mut Diagnostics) -> Vec<AtbFunction> {
    let mut seen = HashMap::new();
    let mut functions = Vec::new();
    for entry in file.functions.iter().filter_map(|attempt| attempt.value.as_deref()) {
        if let Some(first) = seen.insert(entry.cpp_name.as_str(), entry.cpp_name.span()) {
            report.push(duplicate(&entry.cpp_name, entry.cpp_name.span(), first));
        }
        let names = (
            within("at_npu::native::atb::", &entry.cpp_name, report),
            within("atb::", &entry.impl_name, report),
        );
        if let (Some(public_name), Some(implementation)) = names {
            functions.push(AtbFunction { public_name, implementation, span: entry.impl_name.span() });
        }
    }
    functions
}

fn within(namespace: &str, name: &Text, report: &mut Diagnostics) -> Option<String> {
    let Some(short) = name.strip_prefix(namespace) else {
        return report.fail(Diagnostic::new(
            Code::InvalidValue,
            name.span(),
            format!("this name has to start with `{namespace}`"),
        ));
    };
    check_cpp_name(short, name.span(), report);
    Some(short.to_owned())
}
