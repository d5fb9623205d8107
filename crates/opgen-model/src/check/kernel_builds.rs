//! Each kernel source has a library named after it, for SoCs that bisheng serves.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, listed};

use crate::lower::Lowered;
use crate::{Body, LaunchedSource};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    check_launched(lowered, report);
    let mut libraries: HashMap<String, (&str, Span)> = HashMap::new();
    for (op, entry) in lowered.with_entries() {
        let launch = op.variants.iter().find_map(|variant| match &variant.body {
            Body::Kernel(launch) => Some(launch),
            _ => None,
        });
        let Some((launch, keys)) = launch.zip(entry.kernel_keys()) else {
            continue;
        };
        let source = launch.source();
        let (other, first) = *libraries.entry(launch.library()).or_insert((&source.path, keys.source.span()));
        if other != source.path {
            let message = format!("this source and `{other}` would both be built as `{}`", launch.library());
            report.push(
                Diagnostic::new(Code::KernelSource, keys.source.span(), message)
                    .label(first, "the other")
                    .help("rename one of them"),
            );
        }
        let unserved: Vec<_> = op.socs.iter().filter(|soc| soc.arch.is_none()).map(|soc| soc.name).collect();
        if let Some(given) = entry.soc.as_ref().filter(|_| !unserved.is_empty()) {
            report.push(Diagnostic::new(
                Code::InvalidValue,
                given.span,
                format!("bisheng does not compile kernels for {}", listed(unserved)),
            ));
        }
    }
}

/// A binding's kernel is built once, for all the entries that name it.
fn check_launched(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let mut firsts: HashMap<&str, (&LaunchedSource, Span)> = HashMap::new();
    for op in &lowered.ops {
        let span = op.schema.name_at.0;
        for source in op.variants.iter().take(1).flat_map(|variant| variant.launched_sources()) {
            let (other, first) = *firsts.entry(source.path()).or_insert((source, span));
            let accepts_all_of = |one: &LaunchedSource, other: &LaunchedSource| {
                other.accepted.iter().all(|kind| one.accepted.contains(kind))
            };
            let is_alike = accepts_all_of(source, other)
                && accepts_all_of(other, source)
                && source.compilation.options == other.compilation.options;
            if !is_alike {
                let message = format!("`{}` is built once, and these ops give it other keys", source.path());
                report.push(
                    Diagnostic::new(Code::KernelSource, span, message)
                        .label(first, "the other")
                        .help("give it the same `accept`, `defines`, `includes` and `flags` in each"),
                );
            }
        }
    }
}
