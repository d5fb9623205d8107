//! Finds two different `BEGIN_TILING_DATA_DEF`s of one name. On a device the host sides of all operators are one
//! library, where the linker would silently use one for both. CANN finds these classes by name, so opgen cannot rename
//! them as it does others.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::cann::{Sources, TilingStruct};
use crate::lower::Lowered;
use crate::{Op, Variant};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let mut by_name: HashMap<&str, Vec<(&Op, &Sources, &TilingStruct)>> = HashMap::new();
    for op in &lowered.ops {
        let all = op.variants.iter().take(1).flat_map(Variant::operators).flat_map(|it| &it.sources);
        for (sources, data) in
            all.flat_map(|sources| sources.tiling_structs.iter().map(move |data| (sources, data)))
        {
            let earlier = by_name.entry(&data.name).or_default();
            let clashes = |(other, theirs, first): &&(&Op, &Sources, &TilingStruct)| {
                let share_a_soc = sources.socs.iter().any(|soc| theirs.socs.contains(soc));
                first.fields != data.fields && other.versions.meets(op.versions) && share_a_soc
            };
            if let Some((other, _, first)) = earlier.iter().find(clashes) {
                let message = format!(
                    "`{}` has another `{}`, and both go in one library",
                    other.schema.name, data.name
                );
                report.push(
                    Diagnostic::new(Code::DuplicateName, data.name.span(), message)
                        .label(first.name.span(), "the other")
                        .help("rename one of them"),
                );
            }
            earlier.push((op, sources, data));
        }
    }
}
