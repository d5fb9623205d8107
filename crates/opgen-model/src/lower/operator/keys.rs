//! A kernel that is a template, whose arguments the tiling function chooses through the tiling key.

use itertools::Itertools;
use opgen_scan::kernel::{Kernel, KeyMacro};

use crate::cann::TilingKeys;
use crate::lower::kernel::constant_in;
use crate::lower::sources::Unit;

/// The host build compiles all instances in one file.
const MOST_INSTANCES: usize = 256;

pub(super) fn read(unit: &Unit, kernel: &Kernel) -> Option<TilingKeys> {
    let declared = &unit.host.key_parameters;
    let parameters = declared.iter().zip(&kernel.template_parameters).map(|(declaration, taken)| {
        let is_type = taken.ty.iter().any(|word| word == "typename" || word == "class");
        (format!("{}({})", declaration.name, declaration.arguments.join(", ")), is_type)
    });
    let parameters: Vec<_> = parameters.collect();
    let instances = instances(unit).filter(|_| parameters.len() == declared.len()).unwrap_or_default();
    (!kernel.template_parameters.is_empty()).then_some(TilingKeys { parameters, instances })
}

fn instances(unit: &Unit) -> Option<Vec<Vec<String>>> {
    let mut all = Vec::new();
    for selection in &unit.host.key_selections {
        let mut rows = vec![Vec::new()];
        for parameter in &unit.host.key_parameters {
            // A parameter that chooses the kernel's type may ask for cube cores, which the host lacks.
            let name = parameter.arguments.first().filter(|_| !parameter.name.contains("KERNEL_TYPE"))?;
            let values = values(unit, selection.iter().find(|given| given.arguments.first() == Some(name))?)?;
            if all.len() + rows.len() * values.len() > MOST_INSTANCES {
                return None;
            }
            let pairs = rows.into_iter().cartesian_product(values);
            rows = pairs.map(|(row, value)| [row, vec![value]].concat()).collect();
        }
        all.extend(rows);
    }
    Some(all)
}

/// Lists the values that a selection gives. Ranges are written as their count, and then the first and last value of
/// each.
fn values(unit: &Unit, given: &KeyMacro) -> Option<Vec<String>> {
    let words = given.arguments.get(1..)?;
    if given.name != "ASCENDC_TPL_UINT_SEL" {
        return Some(words.to_vec());
    }
    let (form, words) = words.split_first()?;
    if form == "ASCENDC_TPL_UI_LIST" {
        return Some(words.to_vec());
    }
    let (count, words) = words.split_first()?;
    let (bounds, listed) =
        words.split_at_checked(usize::try_from(constant_in(unit, count)?).ok()?.checked_mul(2)?)?;
    let mut values = Vec::new();
    for pair in bounds.chunks(2) {
        let range = constant_in(unit, &pair[0])?..=constant_in(unit, &pair[1])?;
        values.extend(range.take(MOST_INSTANCES + 1).map(|value| value.to_string()));
    }
    values.extend(listed.iter().filter(|_| form == "ASCENDC_TPL_UI_MIX").cloned());
    Some(values)
}
