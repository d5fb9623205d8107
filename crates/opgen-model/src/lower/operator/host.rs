//! The host side in an operator's folder: a tiling function, or a whole `OpDef`, and the structs of tiling data.

use std::sync::Arc;

use opgen_scan::kernel::{Class, OpDef, qualified};
use opgen_scan::{cpp, range_in};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span};

use crate::KernelFile;
use crate::cann::{HostCode, TilingField, TilingStruct};
use crate::lower::kernel::constant_in;
use crate::lower::sources::Unit;
use crate::spec::operator::GenOperator;

/// The folder's own definition of the operator.
pub(super) fn definition<'u>(op_type: &str, units: &'u [Unit]) -> Option<&'u OpDef> {
    units.iter().flat_map(|unit| &unit.host.definitions).find(|definition| *definition.op_type == *op_type)
}

/// The op types that a source defines or implements.
pub(super) fn op_types(unit: &Unit) -> impl Iterator<Item = &str> {
    let defined = unit.host.definitions.iter().map(|definition| definition.op_type.as_str());
    defined.chain(unit.host.implemented.iter().map(String::as_str))
}

/// Whether a source is part of an aclnn entry. CANN writes one too, so this would be a second.
pub(super) fn is_own_entry(unit: &Unit) -> bool {
    let is_entry = |name: &str| name.starts_with("aclnn") && name.ends_with("GetWorkspaceSize");
    let text = &unit.expanded.text;
    let defines_one =
        || text.contains("aclnn") && cpp::defined(text).iter().any(|function| is_entry(function.name));
    unit.path.contains("/op_api/") || defines_one()
}

/// Lists the sources of an aclnn entry of the operator's own.
pub(super) fn entry_paths(units: &[Unit]) -> Vec<String> {
    units.iter().filter(|unit| unit.is_source() && is_own_entry(unit)).map(|unit| unit.path.clone()).collect()
}

/// Selects the sources that define or implement the operator, and the helpers beside them that belong to no operator.
pub(super) fn own_code(op_type: &str, units: &[Unit]) -> HostCode {
    let is_helper = |unit: &Unit| {
        op_types(unit).next().is_none()
            && unit.is_source()
            && unit.path.contains("/op_host/")
            && !is_own_entry(unit)
    };
    let is_needed = |unit: &&Unit| op_types(unit).any(|own| own == op_type) || is_helper(unit);
    HostCode::Own(units.iter().filter(is_needed).map(|unit| unit.path.clone()).collect())
}

/// Lists the classes that the host's sources define.
pub(super) fn classes(code: &HostCode, units: &[Unit]) -> Vec<Class> {
    units
        .iter()
        .filter(|unit| code.paths().contains(&unit.path))
        .flat_map(|unit| unit.host.classes.clone())
        .collect()
}

/// The sources that register inference, and have no part in tiling.
pub(super) fn inference_paths(units: &[Unit], files: &[Arc<KernelFile>]) -> Vec<String> {
    let only_infers = |Unit { host, path, .. }: &&Unit| {
        let may_tile = files.iter().any(|file| file.path == *path && file.text.contains("TilingContext"));
        !host.implemented.is_empty() && !host.implements_tiling && host.definitions.is_empty() && !may_tile
    };
    units.iter().filter(only_infers).map(|unit| unit.path.clone()).collect()
}

pub(super) fn tiling(
    keys: &GenOperator,
    units: &[Unit],
    absent: impl Fn(String) -> Diagnostic,
) -> Result<(HostCode, Span), Diagnostic> {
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
    match unit.host.definitions.first() {
        Some(other) => Err(absent(format!("`OpDef` for `{}`", keys.op_type))
            .label(other.op_type.span(), "this is for another type")),
        None => Ok((HostCode::Tiling { path: unit.path.clone(), function: function.clone() }, *span)),
    }
}

/// What `BEGIN_TILING_DATA_DEF` defines in the host's sources, and the one that is registered for the operator.
pub(super) fn tiling_data(
    keys: &GenOperator,
    code: &HostCode,
    units: &[Unit],
    report: &mut Diagnostics,
) -> Option<(Vec<TilingStruct>, Option<String>)> {
    let units = || units.iter().filter(|unit| code.paths().contains(&unit.path));
    let mut structs: Vec<TilingStruct> = Vec::new();
    for (unit, written) in
        units().flat_map(|unit| unit.host.tiling_structs.iter().map(move |written| (unit, written)))
    {
        let mut fields = Vec::new();
        for (ty, name, length) in &written.fields {
            let length = match length.as_ref().map(|text| (text, constant_in(unit, text))) {
                Some((text, None)) => {
                    let message =
                        format!("opgen cannot work out `{text}`, the length of `{}::{name}`", written.name);
                    return report.fail(unit.explain(Diagnostic::new(
                        Code::KernelSource,
                        keys.op_type.span(),
                        message,
                    )));
                }
                known => known.and_then(|(_, length)| length),
            };
            // A kernel gets the structs outside any namespace.
            let ty = ty.rsplit("::").next().unwrap_or(ty).trim().to_owned();
            fields.push(TilingField { ty, name: name.clone(), length });
        }
        if !structs.iter().any(|known| *known.name == *written.name) {
            structs.push(TilingStruct { name: written.name.clone(), fields });
        }
    }
    let registered =
        units().flat_map(|unit| &unit.host.tiling_classes).find(|(op_type, _)| *op_type == *keys.op_type);
    Some((structs, registered.map(|(_, class)| class.clone())))
}
