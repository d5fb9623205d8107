//! The sections of `op_plugin_functions.yaml`, with their entries sorted by what could be made of them.

use opgen_syntax::Diagnostics;
use opgen_syntax::decode::Recovered;

use super::entry::{self, Outcome, Written};
use super::versions::Listing;
use crate::broken::name_of;
use crate::folder::Decoded;
use crate::spec::functions::Functions;
use crate::{Broken, Op, Section, Timeline, Version};

#[derive(Default)]
pub(super) struct Sections<'a> {
    pub ops: Vec<Op>,
    /// There is one for each op.
    pub written: Vec<Written<'a>>,
    /// The names of entries for versions that this run leaves out.
    pub elsewhere: Vec<String>,
    pub bad_versions: Vec<(Written<'a>, Op)>,
    pub bad_schemas: Vec<Written<'a>>,
    /// The names of the entries with bad versions or schemas, and of those that could not be read at all.
    pub broken: Broken,
}

/// Reads the versions of the ops, and narrows them to `only` if that is one of them. `only` overrides `warn_for`.
pub(super) fn listing(files: &Decoded, only: Option<Version>, report: &mut Diagnostics) -> Listing {
    let functions = &files.functions.value;
    let entries = functions.sections().into_iter().flatten().filter_map(|attempt| attempt.value.as_deref());
    let fields = entries.flat_map(|entry| entry.version_fields()).flatten().map(|versions| &versions.0);
    let mut listing = Listing::read(functions.all_version.as_ref(), fields, None, report);
    let watched = files.settings.value.warn_for.as_ref().and_then(|field| listing.resolve(field, report));
    watched.into_iter().for_each(|versions| listing.timeline.warn_only_for(versions));
    let only = only.filter(|version| listing.timeline.versions().contains(version));
    if let Some(narrowed) = only.and_then(|version| Timeline::new(&[version])) {
        listing.timeline = narrowed;
    }
    listing
}

pub(super) fn read<'a>(
    file: &'a Recovered<Functions>,
    listing: &Listing,
    report: &mut Diagnostics,
) -> Sections<'a> {
    let count = file.value.sections().iter().map(|attempts| attempts.len()).sum();
    let mut sections = Sections {
        ops: Vec::with_capacity(count),
        written: Vec::with_capacity(count),
        ..Sections::default()
    };
    if Section::ALL.iter().any(|section| file.lost.may_have(section.name())) {
        sections.broken = Broken::anything();
    }
    for (section, attempts) in Section::ALL.into_iter().zip(file.value.sections()) {
        let outcomes =
            report.in_parallel(attempts, |attempt, report| entry::read(attempt, section, listing, report));
        for (attempt, outcome) in attempts.iter().zip(outcomes) {
            if !matches!(outcome, Some(Outcome::Op(..) | Outcome::Elsewhere)) {
                sections.broken.add_entry(&attempt.node, "func");
            }
            match outcome {
                Some(Outcome::Op(written, op)) => {
                    sections.written.push(written);
                    sections.ops.push(op);
                }
                Some(Outcome::Elsewhere) => sections.elsewhere.push(name_of(&attempt.node, "func")),
                Some(Outcome::BadVersions(written, op)) => sections.bad_versions.push((written, op)),
                Some(Outcome::BadSchema(written)) => sections.bad_schemas.push(written),
                None => {}
            }
        }
    }
    sections
}
