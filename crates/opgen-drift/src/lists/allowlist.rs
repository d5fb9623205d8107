//! `allowlist_for_publicAPI.json`, which has a section for all versions and one for each exact version.

use std::collections::HashSet;

use opgen_model::public_api::{self, Listed, Name};
use opgen_model::{Timeline, Version, VersionSet};
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, Span, listed};

use super::{List, unreadable};
use crate::ops::Ops;

pub struct Allowlist {
    file: FileId,
    sections: Vec<Listed>,
    merged: Vec<Listed>,
}

impl Allowlist {
    pub fn read(
        list: List,
        timeline: &Timeline,
        sources: &Sources,
        report: &mut Diagnostics,
    ) -> Option<Self> {
        let read = |file| {
            public_api::Allowlist::read(sources.text(file), timeline).map(|allowlist| allowlist.sections())
        };
        let sections = report.take(read(list.file).map_err(|fault| unreadable(list.file, fault)))?;
        Some(Self {
            file: list.file,
            sections,
            merged: list.merged.and_then(|file| read(file).ok()).unwrap_or_default(),
        })
    }

    fn span(&self, name: &Name) -> Span {
        Span::new(self.file, name.range.clone())
    }

    /// Yields the sections of the file, and those that `generate` will give it.
    fn all_sections(&self) -> impl Iterator<Item = &Listed> {
        self.sections.iter().chain(&self.merged)
    }

    pub fn versions_of(&self, function: &str) -> VersionSet {
        let holding =
            self.all_sections().filter(|section| section.names.iter().any(|name| name.text == function));
        holding.map(|section| section.versions).collect()
    }

    pub fn check(&self, ops: &Ops<'_>, report: &mut Diagnostics) {
        let mut seen = HashSet::new();
        for name in self.sections.iter().flat_map(|section| &section.names) {
            if ops.lacks(&name.text) && seen.insert(&name.text) {
                let message = format!("the allowlist has `{}`, which is not an op", name.text);
                let stale = Diagnostic::new(Code::StaleListEntry, self.span(name), message);
                report.push(stale.suggest(&name.text, ops.functions()).about(&name.text));
            }
        }
        let exact = self.all_sections().filter(|section| version(section).is_some());
        let sectioned: VersionSet = exact.map(|section| section.versions).collect();
        let bare = ops.watched(ops.timeline.all() - sectioned);
        report.extend(self.sections.iter().filter_map(|section| self.unfollowed(section, bare, ops)));
        for function in ops.functions() {
            let overloads = ops.custom(function);
            let exposed: VersionSet =
                overloads.iter().map(|op| ops.watched(op.exposed & op.versions)).collect();
            let listed = self.versions_of(function);
            let is_listed_somewhere =
                self.sections.iter().flat_map(|section| &section.names).any(|name| name.text == function);
            // A section that is missing is one fault, and not one for each name that it would hold.
            let lacking = exposed - listed - if is_listed_somewhere { bare } else { VersionSet::default() };
            let Some(op) = overloads.iter().find(|op| op.exposed.meets(lacking)) else { continue };
            let message = format!(
                "`{function}` is exposed, and is not in the allowlist{}",
                ops.during(lacking, exposed)
            );
            let missing =
                Diagnostic::new(Code::MissingListEntry, op.schema.name_at.0, message).during(lacking);
            report.push(missing.help("add it to `test/allowlist_for_publicAPI.json`").about(&op.schema.name));
        }
    }

    /// Reports the versions after `section` that have no section of their own, though they still have its ops.
    fn unfollowed(&self, section: &Listed, bare: VersionSet, ops: &Ops<'_>) -> Option<Diagnostic> {
        let own = version(section)?;
        let next = self.sections.iter().filter_map(version).filter(|&other| other > own).min();
        let gap =
            bare & ops.timeline.select(|version| version > own && next.is_none_or(|next| version < next));
        let lacking = |name: &str| {
            let present: VersionSet = ops.custom(name).iter().map(|op| op.versions).collect();
            (present & gap) - self.versions_of(name)
        };
        let names: Vec<&str> = section
            .names
            .iter()
            .map(|name| name.text.as_str())
            .filter(|name| !lacking(name).is_empty())
            .collect();
        let first = names.first()?;
        let versions = names.iter().map(|name| lacking(name)).collect();
        let missing = Diagnostic::new(
            Code::MissingListEntry,
            self.span(&section.tag),
            format!("the allowlist has no section for {}", ops.timeline.describe(versions)),
        )
        .during(versions);
        Some(missing.help(format!("copy this one, which has {}", listed(&names))).about(first))
    }
}

fn version(section: &Listed) -> Option<Version> {
    Version::parse(&section.tag.text)
}
