//! An extension, from its settings.

use std::sync::Arc;

use opgen_syntax::decode::Recovered;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span};

use super::KernelSources;
use crate::{Package, Settings};

/// `fallback` is where to report when there are no settings to point at.
pub(super) fn read(
    file: &Recovered<Settings>,
    fallback: Span,
    kernels: &KernelSources,
    report: &mut Diagnostics,
) -> Package {
    let settings = &file.value;
    if settings.namespace.is_none() && !file.lost.may_have("namespace") {
        let span = settings.target.as_ref().map_or(fallback, |target| target.span);
        let missing =
            Diagnostic::new(Code::MissingKey, span, "an extension needs `namespace` in `opgen.yaml`");
        report.push(missing.help("`namespace: my_ops` puts its ops in `torch.ops.my_ops`"));
    }
    let namespace = settings.namespace.as_deref().unwrap_or_default();
    Package {
        namespace: namespace.to_owned(),
        name: settings.package.as_deref().unwrap_or(namespace).to_owned(),
        version: settings.version.as_deref().unwrap_or("0.1.0").to_owned(),
        binding: kernels.binding_code(report).map(Arc::new),
    }
}
