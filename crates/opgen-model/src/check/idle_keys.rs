//! Keys that do nothing in their section, in their versions, or without another key.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::{Lowered, Written};
use crate::{Section, Timeline};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    lowered.written.iter().for_each(|written| check_entry(written, &lowered.index.timeline, report));
}

fn check_entry(written: &Written<'_>, timeline: &Timeline, report: &mut Diagnostics) {
    let Written { entry, node, section, sets, .. } = *written;
    let (keys, versions) = (node.as_map().unwrap_or_default(), sets.existence());
    // These add to an op, but do not make it exist.
    let sets =
        [("exposed", sets.exposed), ("dvm", sets.dvm), ("internal_format_opapi", sets.internal_format)];
    let has_op_api = entry.op_api.is_some();
    let misses = |key: &str| {
        let (_, set) =
            sets.iter().find(|(name, set)| *name == key && !set.is_empty() && !set.meets(versions))?;
        Some(format!("in {}; the op exists only in {}", timeline.describe(*set), timeline.describe(versions)))
    };
    for (key, _) in keys {
        let why = match key.as_str() {
            "gen_opapi" | "gen_kernel" | "gen_operator" | "checks" | "soc" if !section.defines_ops() => {
                format!("under `{}`", section.name())
            }
            "exposed" | "doc" | "meta" | "reference" | "samples" if section != Section::Custom => {
                format!("under `{}`; it is for custom ops", section.name())
            }
            "gen_opapi" | "gen_kernel" | "dvm" if !has_op_api => "without `op_api`".to_owned(),
            key => match misses(key) {
                Some(why) => why,
                None => continue,
            },
        };
        report.push(Diagnostic::new(Code::NoEffect, key.span(), format!("`{key}` has no effect {why}")));
    }
}
