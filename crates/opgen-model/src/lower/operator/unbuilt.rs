//! Names each source of an operator's folder that no build would compile.

use opgen_syntax::{Code, Diagnostic, Diagnostics, Span};

use super::host;
use crate::Compilation;
use crate::cann::{Operator, Sources};
use crate::lower::sources::Unit;

pub(super) fn check(operator: &Operator, sources: &Sources, units: &[Unit], report: &mut Diagnostics) {
    let Compilation { files, .. } = &*sources.compilation;
    let included: Vec<&str> = (files.iter())
        .flat_map(|file| {
            file.code.includes.iter().filter_map(|include| sources.compilation.included(file, include))
        })
        .map(|file| file.path.as_str())
        .collect();
    let stem = operator.stem();
    for unit in units.iter().filter(|unit| unit.is_source()) {
        let is_built = unit.path == sources.kernel_path
            || sources.host.paths().contains(&unit.path)
            || included.contains(&unit.path.as_str());
        let kernels = &unit.declarations.kernels;
        let has_kernel = kernels.named(&stem).next().is_some();
        // With no `OpDef` in the folder, nothing says which operator a tiling function belongs to.
        let may_be_anothers = !kernels.is_empty()
            || host::op_types(unit).next().is_some()
            || (!operator.has_own_definition() && unit.expanded.text.contains("TilingContext"));
        let (what, help) = if sources.entry_paths.contains(&unit.path) {
            continue;
        } else if host::is_own_entry(unit) {
            let help = "the adapter calls the one that CANN makes from the `OpDef`; put what this adds in the op's entry, \
                        and remove it";
            ("has an aclnn entry of its own, which is never called", help)
        } else if is_built || (may_be_anothers && !has_kernel) {
            continue;
        } else if has_kernel {
            (
                "is not built",
                "opgen builds one file of an operator's kernel; keep only the one for the op's SoCs",
            )
        } else {
            (
                "is not built",
                "opgen builds what the kernel's file and the tiling's include, and `op_host/` if that has an `OpDef`",
            )
        };
        let Some(file) = files.iter().find(|file| file.path == unit.path) else { continue };
        let start = Span::new(file.code.id, 0..file.text.find('\n').unwrap_or(file.text.len()));
        report.push(Diagnostic::new(Code::LeftOut, start, format!("`{}` {what}", unit.path)).help(help));
    }
}
