//! Tags that a torch does not know. Its headers lack their names, so the op would not compile.

use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, is_identifier, is_typo_of};

use crate::lower::Lowered;
use crate::{Section, Timeline, Version, VersionSet};

/// Each tag, and the minor version of torch 2 that has it first.
const TAGS: [(&str, u16); 20] = [
    ("core", 1),
    ("data_dependent_output", 1),
    ("dynamic_output_shape", 1),
    ("generated", 1),
    ("inplace_view", 1),
    ("nondeterministic_bitwise", 1),
    ("nondeterministic_seeded", 1),
    ("pointwise", 1),
    ("view_copy", 1),
    ("pt2_compliant_tag", 2),
    ("needs_fixed_stride_order", 3),
    ("flexible_layout", 5),
    ("maybe_aliasing_or_mutating", 6),
    ("cudagraph_unsafe", 8),
    ("needs_contiguous_strides", 8),
    ("needs_exact_strides", 8),
    ("reduction", 10),
    ("out_variant", 11),
    ("out", 13),
    ("inplace", 13),
];
/// A later torch may have more.
const LISTED_UP_TO: Version = Version { major: 2, minor: 13 };

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for written in lowered.written.iter().filter(|written| written.section.defines_ops()) {
        // The tags of an official op are torch's own, whatever its entry says.
        let versions =
            if written.section == Section::Custom { written.sets.existence() } else { VersionSet::default() };
        for tag in written.entry.tags.iter().flat_map(|tags| &tags.0) {
            report.extend(fault(tag, versions, &lowered.index.timeline));
        }
    }
}

fn fault(tag: &Text, versions: VersionSet, timeline: &Timeline) -> Option<Diagnostic> {
    let invalid = |message| Diagnostic::new(Code::InvalidValue, tag.span(), message);
    let names = || TAGS.iter().map(|(name, _)| *name);
    let Some(&(_, minor)) = TAGS.iter().find(|(name, _)| *name == tag.as_str()) else {
        let is_unknown = versions.meets(timeline.select(|version| version <= LISTED_UP_TO))
            || !is_identifier(tag)
            || names().any(|name| is_typo_of(tag, name));
        return is_unknown.then(|| invalid(format!("`{tag}` is not a tag")).suggest(tag, names()));
    };
    let first = Version { major: 2, minor };
    let lacking = versions & timeline.select(|version| version < first);
    (!lacking.is_empty()).then(|| {
        invalid(format!("torch {} has no tag `{tag}`", timeline.describe(lacking)))
            .help(format!("it came with {}; give the versions before that an entry without it", first.tag()))
    })
}
