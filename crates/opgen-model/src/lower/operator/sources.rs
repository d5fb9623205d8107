//! An Ascend C operator's folder: its kernel, checked against the operands, and its tiling function.

use opgen_scan::kernel::{Kernel, qualified};
use opgen_scan::{cpp, range_in};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, listed, plural};

use crate::cann::{GAP, Operator, Sources};
use crate::lower::sources::{Reading, Unit, operator_folder};
use crate::spec::operator::GenOperator;
use crate::{KERNELS, within_kernels};

pub(super) fn folder(keys: &GenOperator, report: &mut Diagnostics) -> Option<String> {
    let folder = operator_folder(keys);
    let Some(source) = &keys.source else { return Some(folder) };
    // CANN's build passes the name through a shell.
    let is_plain = |path: &str| path.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
    within_kernels(&folder).is_some_and(is_plain).then_some(folder).or_else(|| {
        let message = format!("`{source}` is not a plainly named folder in `{KERNELS}/`");
        report.fail(Diagnostic::new(Code::KernelSource, source.span(), message))
    })
}

/// `None`, with a warning, for as long as the folder is empty.
pub(super) fn read(
    operator: &Operator,
    keys: &GenOperator,
    reading: Option<&Reading>,
    report: &mut Diagnostics,
) -> Option<Sources> {
    let span = keys.source.as_ref().unwrap_or(&keys.op_type).span();
    let (folder, Reading { compilation, units, .. }) = (&operator.folder, reading?);
    if units.is_empty() {
        let empty = Diagnostic::new(
            Code::Unfinished,
            span,
            format!("`{folder}` has no kernel and no tiling function yet"),
        );
        return report.fail(empty.help("`opgen generate --scaffold` writes a start for each"));
    }
    let marker = format!("{GAP}(opgen)");
    if let Some((file, offset)) = compilation
        .files
        .iter()
        .filter(|file| file.path.starts_with(&format!("{folder}/")))
        .find_map(|file| Some((file.code.id, file.text.find(&marker)?)))
    {
        let start = Diagnostic::new(
            Code::Unfinished,
            span,
            format!("`{folder}` is still the start that opgen wrote"),
        );
        report.push(
            start.label(
                Span::new(file, offset..offset + marker.len()),
                "write this part, and remove the mark",
            ),
        );
    }
    let absent =
        |what: String| Diagnostic::new(Code::KernelSource, span, format!("`{folder}` has no {what}"));
    let kernel = report.take(kernel(operator, units, span, absent));
    let tiling = report.take(tiling(keys, units, absent));
    let (kernel_path, (tiling_path, tiling_function)) = (kernel?, tiling?);
    Some(Sources { compilation: compilation.clone(), kernel_path, tiling_path, tiling_function })
}

fn kernel(
    operator: &Operator,
    units: &[Unit],
    span: Span,
    absent: impl Fn(String) -> Diagnostic,
) -> Result<String, Diagnostic> {
    let name = operator.stem();
    let kernels =
        || units.iter().flat_map(|unit| unit.declarations.kernels.iter().map(move |kernel| (unit, kernel)));
    let Some((unit, kernel)) = kernels().find(|(_, kernel)| kernel.name == name) else {
        let missing =
            absent(format!("`__global__` function `{name}`")).help("CANN names a kernel after its op type");
        return Err(match kernels().next() {
            Some((_, other)) => missing.label(other.span, "this has another name"),
            None => missing,
        });
    };
    match misfit(operator, kernel) {
        None => Ok(unit.path.clone()),
        Some(message) => {
            let expected =
                operator.operands().map(|operand| operand.name.as_str()).chain(["workspace", "tiling"]);
            Err(Diagnostic::new(Code::LaunchMismatch, span, message)
                .label(kernel.span, "declared here")
                .help(format!("it gets the inputs and then the outputs: {}", listed(expected))))
        }
    }
}

/// Every parameter is a bare address, so a wrong order shows only in the names.
fn misfit(operator: &Operator, kernel: &Kernel) -> Option<String> {
    let (name, expected) = (&kernel.name, operator.operands().count() + 2);
    if kernel.parameters.len() != expected {
        return Some(format!(
            "`{name}` takes {}, and CANN passes {expected}",
            plural(kernel.parameters.len(), "argument")
        ));
    }
    kernel.parameters.iter().zip(operator.operands()).find_map(|(parameter, operand)| {
        let taken = parameter.name.as_ref().filter(|taken| **taken != operand.name)?;
        let is_another = operator.operands().any(|other| other.name == *taken);
        is_another.then(|| format!("`{name}` takes `{taken}` where CANN passes `{}`", operand.name))
    })
}

fn tiling(
    keys: &GenOperator,
    units: &[Unit],
    absent: impl Fn(String) -> Diagnostic,
) -> Result<(String, String), Diagnostic> {
    let mut found = Vec::new();
    for unit in units.iter().filter(|unit| unit.expanded.text.contains("TilingContext")) {
        for function in cpp::defined(&unit.expanded.text) {
            let path = qualified(&function.scope, function.name);
            let is_chosen = keys.tiling.as_deref().is_none_or(|name| name == path || name == function.name);
            let takes_context = matches!(function.parameters[..], [only] if only.contains("TilingContext"));
            if is_chosen && takes_context && function.signature.returns.contains("graphStatus") {
                found.push((unit, path, unit.expanded.used_at(range_in(&unit.expanded.text, function.name))));
            }
        }
    }
    let Some((unit, function, span)) = found.first() else {
        let what = keys
            .tiling
            .as_ref()
            .map_or("tiling function".to_owned(), |name| format!("tiling function `{name}`"));
        return Err(absent(what).help(
            "define `ge::graphStatus Tile(gert::TilingContext* context)`, outside any unnamed namespace",
        ));
    };
    if let Some((.., other)) = found.get(1) {
        let several = absent("single tiling function".to_owned()).label(*span, "this could be it");
        return Err(several.label(*other, "and so could this").help("name one in `tiling`"));
    }
    match unit.expanded.text.find("OP_ADD (") {
        Some(offset) => Err(Diagnostic::new(
            Code::KernelSource,
            unit.expanded.used_at(offset..offset + "OP_ADD".len()),
            "this registers the operator a second time",
        )
        .help("opgen writes the `OpDef` and the inference; keep only the tiling function")),
        None => Ok((unit.path.clone(), function.clone())),
    }
}
