//! The kernel that a `launch` names, and what kind of value each of its parameters takes.

use opgen_scan::kernel::{Kernel, qualified};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, listed, plural};

use super::types::{Parameter, Site, Takes, Types};
use crate::lower::sources::Unit;

pub(super) struct Signature<'a> {
    pub namespace: &'a str,
    /// It includes the template arguments.
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub unit: &'a Unit,
    types: Types<'a>,
}

impl Signature<'_> {
    /// Looks a type up from the kernel's namespace.
    pub fn type_named(&self, name: &str) -> Takes {
        self.types.named(name, Site { namespace: self.namespace, depth: 0 })
    }
}

/// `written` is a name, perhaps with namespaces and template arguments.
pub(super) fn find<'a>(written: &'a Text, unit: &'a Unit, report: &mut Diagnostics) -> Option<Signature<'a>> {
    let (path, arguments) = match written.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
        Some((path, arguments)) => (path.trim(), arguments.split(',').map(str::trim).collect()),
        None => (written.as_str(), Vec::new()),
    };
    let kernels = &unit.declarations.kernels;
    let is_named =
        |kernel: &&Kernel| kernel.name == path || qualified(&kernel.namespace, &kernel.name) == path;
    let Some(kernel) = kernels.named(path.rsplit("::").next().unwrap_or(path)).find(is_named) else {
        let message = format!("`{}` has no `__global__` function `{path}`", unit.path);
        let help = match kernels.is_empty() {
            true => {
                format!("opgen reads it as it is compiled for `{}`, with the macros of `defines`", unit.soc)
            }
            false => format!(
                "for `{}`, its kernels are {}",
                unit.soc,
                listed(kernels.iter().map(|kernel| &kernel.name))
            ),
        };
        let declared = kernels.iter().map(|kernel| (kernel.name.as_str(), kernel.span));
        let absent = unit.explain(Diagnostic::new(Code::KernelSource, written.span(), message).help(help));
        // The edit leaves the template arguments as they are.
        let suggested = || {
            absent
                .suggest_declared(path, declared.clone())
                .suggest_at(written.span_of(0..path.len()), path, declared.map(|(name, _)| name))
                .certain_only_if_reordered(path)
        };
        return report.fail(opgen_syntax::lookalike(written).unwrap_or_else(suggested));
    };
    let formals = &kernel.template_parameters;
    let required = formals.iter().filter(|formal| !formal.has_default).count();
    let is_plain = |argument: &&str| {
        !argument.is_empty() && argument.chars().all(|c| c.is_ascii_alphanumeric() || "_:- ".contains(c))
    };
    if !(required..=formals.len()).contains(&arguments.len()) || !arguments.iter().all(is_plain) {
        let message = format!("`{path}` takes {}", plural(formals.len(), "template argument"));
        let wrong = Diagnostic::new(Code::LaunchMismatch, written.span(), message)
            .label(kernel.span, "declared here");
        return report.fail(if formals.is_empty() {
            wrong
        } else {
            wrong.help(format!("write types or numbers, as in `{path}<half>`"))
        });
    }
    let bound = formals
        .iter()
        .zip(&arguments)
        .filter_map(|(formal, argument)| Some((formal.name.as_deref()?, *argument)));
    let types = Types::new(&unit.declarations, bound.collect());
    Some(Signature {
        namespace: &kernel.namespace,
        name: if formals.is_empty() {
            kernel.name.clone()
        } else {
            format!("{}<{}>", kernel.name, arguments.join(", "))
        },
        span: kernel.span,
        parameters: types.parameters(&kernel.parameters, Site { namespace: &kernel.namespace, depth: 0 }),
        unit,
        types,
    })
}
