//! Merges the exposed names into a fork's allowlist, which has a section for each exact version and
//! one for all of them.

use itertools::Itertools;

use crate::{Model, Timeline, Version, VersionSet};

use super::container::{Container, ItemId, Strings};
use super::json::{self, Malformed, Name, Outline};
use super::ledger::Kind::{Added, Unrecorded};
use super::ledger::Ledger;
use super::{public_names, public_ops, tags};

/// Each ledger key for this file starts with this. The tags of an added name are its sections.
pub const PREFIX: &str = "allowlist";
/// The ledger lists under this key the sections that opgen created.
const NEW_SECTIONS: &str = "allowlist section";
/// The ledger lists under this key the sections that were `[]`, and were spread over lines to take a name.
const SPREAD_SECTIONS: &str = "allowlist line break";

fn key(name: &str) -> String {
    format!("{PREFIX}: {name}")
}

/// One section of the allowlist.
pub struct Listed {
    pub tag: Name,
    pub versions: VersionSet,
    pub names: Vec<Name>,
}

pub struct Allowlist<'a> {
    timeline: &'a Timeline,
    /// The container also keeps the rest of the file's text.
    sections: Container<Strings>,
    indent: &'a str,
}

impl<'a> Allowlist<'a> {
    pub fn read(text: &'a str, timeline: &'a Timeline) -> Result<Self, Malformed> {
        let root = Outline::root(text)?;
        let module =
            root.get("torch_npu").ok_or_else(|| Malformed::at(text, 0, "there is no `torch_npu`"))?;
        let sections =
            Container::read(text, 0..text.len(), &Outline::object(text, module.value.start)?, |section| {
                Strings::of_member(text, section, section.value.start)
            })?;
        Ok(Self { timeline, sections, indent: json::indent(text) })
    }

    pub fn sections(&self) -> Vec<Listed> {
        let sections = self.sections.ids().map(|id| &self.sections[id]);
        let listed = sections.map(|section| Listed {
            tag: section.placed(),
            versions: tags::read(&[&section.name], self.timeline),
            names: section.value.ids().map(|id| section.value[id].placed()).collect(),
        });
        listed.collect()
    }

    pub(super) fn text(&self) -> String {
        self.sections.to_string()
    }

    /// Notes what the file lacks today, so that merging leaves it so.
    pub(super) fn note_drift(&self, spec: &Model, ledger: &mut Ledger) {
        for (name, versions) in public_names(spec) {
            ledger.set_versions(Unrecorded, &key(name), versions - self.listed(name, &[]), self.timeline);
        }
    }

    pub(super) fn merge(&mut self, spec: &Model, ledger: &mut Ledger) {
        let mut public = public_names(spec);
        for added in ledger.keys(Added) {
            if let Some(name) = added.strip_prefix(&key("")).filter(|name| !public.contains_key(name)) {
                self.list(name, VersionSet::default(), &[], ledger);
            }
        }
        // Names are added in the order of the specs, so that the search for a neighbour ends at the last name added.
        let names: Vec<&str> = public_ops(spec).map(|op| op.schema.base_name()).collect();
        for (position, name) in names.iter().enumerate() {
            if let Some(versions) = public.remove(name) {
                self.list(name, versions, &names[..position], ledger);
            }
        }
        self.restore_sections(ledger);
    }

    /// Moves what opgen added for `name` to the sections that `versions` call for.
    fn list(&mut self, name: &str, versions: VersionSet, earlier: &[&str], ledger: &mut Ledger) {
        let before = ledger.tags(Added, &key(name));
        let due =
            versions - self.listed(name, &before) - ledger.versions(Unrecorded, &key(name), self.timeline);
        let after = match due == self.timeline.all() {
            true => vec![tags::ALL.to_owned()],
            false => tags::exact(due, self.timeline),
        };
        for section in before.iter().filter(|section| !after.contains(section)) {
            self.remove(section, name);
        }
        for section in &after {
            self.add(section, name, earlier, ledger);
        }
        ledger.set_tags(Added, &key(name), after);
    }

    /// The versions for which `name` stands in a section other than those given.
    fn listed(&self, name: &str, except: &[String]) -> VersionSet {
        let sections = self.sections.ids().map(|id| &self.sections[id]);
        sections
            .filter(|section| !except.contains(&section.name) && section.value.find(name).is_some())
            .map(|section| tags::read(&[&section.name], self.timeline))
            .collect()
    }

    fn add(&mut self, section: &str, name: &str, earlier: &[&str], ledger: &mut Ledger) {
        let mut note = |what| {
            let sections = ledger.tags(Added, what).into_iter().chain([section.to_owned()]);
            ledger.set_tags(Added, what, sections.sorted().dedup().collect());
        };
        let id = self.sections.find(section).unwrap_or_else(|| {
            note(NEW_SECTIONS);
            self.sections.insert(
                self.place_of_section(section),
                section,
                Strings::empty(": [", "]"),
                self.indent,
            )
        });
        let line_break = self.sections.gap(id).to_owned();
        let list = &mut self.sections[id].value;
        if list.is_shut() && line_break.contains('\n') {
            note(SPREAD_SECTIONS);
            list.pad(&line_break);
        }
        if list.find(name).is_none() {
            list.insert(list.place(name, earlier.iter().rev().copied()), name, "", self.indent);
        }
    }

    /// A new section goes before the next later version. It never goes last, where it would add a comma to another's
    /// line.
    fn place_of_section(&self, section: &str) -> Option<ItemId> {
        let is_later = |&id: &ItemId| Version::parse(&self.sections[id].name) > Version::parse(section);
        self.sections.ids().find(is_later).or(self.sections.last())
    }

    fn remove(&mut self, section: &str, name: &str) {
        if let Some(list) = self.sections.find(section).map(|id| &mut self.sections[id].value)
            && let Some(id) = list.find(name)
        {
            list.remove(id);
        }
    }

    /// Puts the sections that are empty again back as they were.
    fn restore_sections(&mut self, ledger: &mut Ledger) {
        for what in [SPREAD_SECTIONS, NEW_SECTIONS] {
            let mut in_use = Vec::new();
            for section in ledger.tags(Added, what) {
                let Some(id) = self.sections.find(&section) else { continue };
                match what {
                    _ if !self.sections[id].value.is_empty() => in_use.push(section),
                    NEW_SECTIONS => self.sections.remove(id),
                    _ => self.sections[id].value.pad(""),
                }
            }
            ledger.set_tags(Added, what, in_use);
        }
    }
}
