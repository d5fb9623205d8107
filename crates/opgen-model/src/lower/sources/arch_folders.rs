//! An operator's folder may have sources for one architecture alone, in subfolders such as `op_host/arch35/`.

use itertools::Itertools;
use opgen_syntax::{Code, Diagnostic, Span};

use super::Unit;
use crate::Soc;

/// The subfolder of that kind in `path`, which starts at the operator's folder.
pub(super) fn of(path: &str) -> Option<&str> {
    let is_named = |part: &&str| {
        part.strip_prefix("arch").is_some_and(|rest| rest.len() == 2 && rest.parse::<u8>().is_ok())
    };
    path.rsplit('/').skip(1).find(is_named)
}

/// CANN's operator repositories have used two names for A2 and A3, and one of them for the 310P too.
pub fn suits(path: &str, soc: Soc) -> bool {
    let own: &[&str] = match soc.arch {
        Some(2002) => &["arch20", "arch22"],
        Some(2201) => &["arch22", "arch32"],
        Some(3510) => &["arch35"],
        _ => &[],
    };
    of(path).is_none_or(|folder| own.contains(&folder))
}

/// Drops each general source whose place an architecture's own takes: by its name, or by defining the same operator.
pub(super) fn drop_replaced(units: &mut Vec<Unit>, start: &str) {
    let (mut paths, mut op_types) = (Vec::new(), Vec::new());
    let folder_of = |unit: &Unit| of(&unit.path[start.len()..]).map(str::to_owned);
    for (unit, folder) in units.iter().filter_map(|unit| Some((unit, folder_of(unit)?))) {
        paths.push(unit.path.replacen(&format!("/{folder}/"), "/", 1));
        op_types.extend(unit.host.definitions.iter().map(|definition| definition.op_type.to_string()));
    }
    let defines_one =
        |unit: &Unit| unit.host.definitions.iter().any(|it| op_types.contains(&it.op_type.to_string()));
    units.retain(|unit| folder_of(unit).is_some() || !(paths.contains(&unit.path) || defines_one(unit)));
}

/// Refuses an architecture's own tiling beside a general one that it does not replace, since either might be used.
pub(in crate::lower) fn second_tiling(
    op_type: &str,
    units: &[Unit],
    start: &str,
    span: Span,
) -> Option<Diagnostic> {
    let tiles = |Unit { host, .. }: &&Unit| {
        let calls = host
            .definitions
            .iter()
            .filter(|it| *it.op_type == *op_type)
            .flat_map(|it| it.chains.iter().flatten());
        calls.into_iter().any(|call| *call.method == *"SetTiling")
            || (host.implements_tiling && host.implemented.iter().any(|own| own == op_type))
    };
    let is_for_one = |unit: &Unit| of(&unit.path[start.len()..]).is_some();
    let (one, other) = units
        .iter()
        .filter(tiles)
        .tuple_combinations()
        .find(|(one, other)| is_for_one(one) || is_for_one(other))?;
    let message = format!(
        "for `{}`, both `{}` and `{}` register a tiling of `{op_type}`",
        one.soc, one.path, other.path
    );
    let help = "give the architecture's source the name of the general one, or move that to a folder such as `arch32/`";
    Some(Diagnostic::new(Code::InvalidOperator, span, message).help(help))
}
