//! `allowlist_for_publicAPI.json`, which has a section for all versions and one for each exact version.

use std::collections::HashSet;

use opgen_model::{Timeline, Version, VersionSet};
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, listed};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Members, Placed};
use super::{List, versions};
use crate::About;
use crate::ops::Ops;

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    torch_npu: Members<'a, Vec<&'a RawValue>>,
}

struct Section {
    tag: Placed,
    names: Vec<Placed>,
}

pub struct Allowlist {
    sections: Vec<Section>,
    merged: Vec<Section>,
}

impl Allowlist {
    pub fn read(list: List, sources: &Sources, report: &mut Diagnostics) -> Option<Self> {
        let sections = report.take(sections(list.file, sources).map_err(|unreadable| *unreadable))?;
        Some(Self {
            sections,
            merged: list.merged.and_then(|file| self::sections(file, sources).ok()).unwrap_or_default(),
        })
    }

    pub fn versions_of(&self, function: &str, timeline: &Timeline) -> VersionSet {
        let holding = self
            .sections
            .iter()
            .chain(&self.merged)
            .filter(|section| section.names.iter().any(|name| name.text == function));
        holding.map(|section| section.versions(timeline)).collect()
    }

    pub fn check(&self, ops: &Ops<'_>, report: &mut Diagnostics) {
        let mut seen = HashSet::new();
        for name in self.sections.iter().flat_map(|section| &section.names) {
            if ops.lacks(&name.text) && seen.insert(&name.text) {
                let message = format!("the allowlist has `{}`, which is not an op", name.text);
                let stale = Diagnostic::new(Code::StaleListEntry, name.span, message);
                report.push(stale.suggest(&name.text, ops.functions()).about(&name.text));
            }
        }
        let sectioned: VersionSet = self
            .sections
            .iter()
            .chain(&self.merged)
            .filter(|section| section.version().is_some())
            .map(|section| section.versions(ops.timeline))
            .collect();
        let bare = ops.timeline.all() - sectioned;
        self.sections
            .iter()
            .filter_map(|section| self.unfollowed(section, bare, ops))
            .for_each(|fault| report.push(fault));
        for function in ops.functions() {
            let overloads = ops.custom(function);
            let exposed: VersionSet = overloads.iter().map(|op| op.exposed & op.versions).collect();
            let listed = self.versions_of(function, ops.timeline);
            let is_listed_somewhere =
                self.sections.iter().flat_map(|section| &section.names).any(|name| name.text == function);
            // A section that is missing is one fault, and not one for each name that it would hold.
            let lacking = exposed - listed - if is_listed_somewhere { bare } else { VersionSet::default() };
            let Some(op) = overloads.iter().find(|op| op.exposed.meets(lacking)) else { continue };
            let message = format!(
                "`{function}` is exposed, and is not in the allowlist{}",
                ops.during(lacking, exposed)
            );
            let missing = Diagnostic::new(Code::MissingListEntry, op.schema.name_at.0, message);
            report.push(missing.help("add it to `test/allowlist_for_publicAPI.json`").about(&op.schema.name));
        }
    }

    /// The versions right after a section that have none, though they still have its ops.
    fn unfollowed(&self, section: &Section, bare: VersionSet, ops: &Ops<'_>) -> Option<Diagnostic> {
        let own = section.version()?;
        let next = self.sections.iter().filter_map(Section::version).filter(|&other| other > own).min();
        let gap =
            bare & ops.timeline.select(|version| version > own && next.is_none_or(|next| version < next));
        let lacking = |name: &str| {
            let present: VersionSet = ops.custom(name).iter().map(|op| op.versions).collect();
            (present & gap) - self.versions_of(name, ops.timeline)
        };
        let names: Vec<&str> = section
            .names
            .iter()
            .map(|name| name.text.as_str())
            .filter(|name| !lacking(name).is_empty())
            .collect();
        let first = names.first()?;
        let versions = ops.timeline.describe(names.iter().map(|name| lacking(name)).collect());
        let missing = Diagnostic::new(
            Code::MissingListEntry,
            section.tag.span,
            format!("the allowlist has no section for {versions}"),
        );
        Some(missing.help(format!("copy this one, which has {}", listed(&names))).about(first))
    }
}

impl Section {
    fn version(&self) -> Option<Version> {
        Version::parse(&self.tag.text)
    }

    fn versions(&self, timeline: &Timeline) -> VersionSet {
        versions(std::slice::from_ref(&self.tag.text), timeline)
    }
}

fn sections(file: FileId, sources: &Sources) -> Result<Vec<Section>, Box<Diagnostic>> {
    let placed = |raw| json::placed(raw, file, sources);
    let sections = json::read::<File<'_>>(file, sources)?.torch_npu.0.into_iter();
    Ok(sections
        .map(|(tag, names)| Section { tag: placed(tag), names: names.into_iter().map(placed).collect() })
        .collect())
}
