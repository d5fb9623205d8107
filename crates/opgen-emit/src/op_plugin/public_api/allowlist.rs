//! Merges the exposed names into a fork's allowlist, which has a section for each exact version and
//! one for all of them.

use std::collections::BTreeSet;

use opgen_model::{Spec, Timeline, Version, VersionSet};

use super::json::{Container, Malformed, quoted};
use super::ledger::Kind::{Added, Unrecorded};
use super::ledger::Ledger;
use super::{public_names, public_ops, tags};

/// Starts each of this file's keys in the ledger, where an added name's tags are its sections.
pub const PREFIX: &str = "allowlist";
/// The sections that the file did not have.
const NEW_SECTIONS: &str = "allowlist section";
/// The sections that were `[]`, and were spread over lines to take a name.
const SPREAD_SECTIONS: &str = "allowlist line break";

fn key(name: &str) -> String {
    format!("{PREFIX}: {name}")
}

pub struct Allowlist<'a> {
    pub text: String,
    timeline: &'a Timeline,
    sections: Container,
    /// Each section's names.
    lists: Vec<Container>,
}

impl<'a> Allowlist<'a> {
    pub fn read(text: String, timeline: &'a Timeline) -> Result<Self, Malformed> {
        let root = Container::root(&text)?;
        let module =
            root.get("torch_npu").ok_or_else(|| Malformed::at(&text, 0, "there is no `torch_npu`"))?;
        let sections = Container::object(&text, module.value.start)?;
        let lists = sections.items.iter().map(|section| Container::strings(&text, section.value.start));
        let lists = lists.collect::<Result<_, _>>()?;
        Ok(Self { text, timeline, sections, lists })
    }

    /// Notes what the file lacks today, so that merging leaves it so.
    pub fn note_drift(&self, spec: &Spec, ledger: &mut Ledger) {
        for (name, versions) in public_names(spec) {
            ledger.set_versions(Unrecorded, &key(name), versions - self.listed(name, &[]), self.timeline);
        }
    }

    pub fn merge(&mut self, spec: &Spec, ledger: &mut Ledger) -> Result<(), Malformed> {
        let public = public_names(spec);
        let added = ledger.keys(Added);
        let added = added.iter().filter_map(|added| added.strip_prefix(&key("")));
        for name in added.chain(public.keys().copied()).collect::<BTreeSet<_>>() {
            let before = ledger.tags(Added, &key(name));
            let due = public.get(name).copied().unwrap_or_default()
                - self.listed(name, &before)
                - ledger.versions(Unrecorded, &key(name), self.timeline);
            let after = match due == self.timeline.all() {
                true => vec![tags::ALL.to_owned()],
                false => tags::exact(due, self.timeline),
            };
            for section in before.iter().filter(|section| !after.contains(section)) {
                self.remove(section, name)?;
            }
            for section in &after {
                self.add(section, name, spec, ledger)?;
            }
            ledger.set_tags(Added, &key(name), after);
        }
        self.restore_sections(ledger)
    }

    /// The versions for which `name` stands in a section other than those given.
    fn listed(&self, name: &str, except: &[String]) -> VersionSet {
        let sections = self.sections.items.iter().zip(&self.lists);
        sections
            .filter(|(section, list)| !except.contains(&section.name) && list.find(name).is_some())
            .map(|(section, _)| tags::read(&[&section.name], self.timeline))
            .collect()
    }

    fn add(&mut self, section: &str, name: &str, spec: &Spec, ledger: &mut Ledger) -> Result<(), Malformed> {
        let mut note = |what| {
            let sections: BTreeSet<_> =
                ledger.tags(Added, what).into_iter().chain([section.to_owned()]).collect();
            ledger.set_tags(Added, what, sections.into_iter().collect());
        };
        let index = match self.sections.find(section) {
            Some(index) => index,
            None => {
                note(NEW_SECTIONS);
                let index = self.place_of_section(section);
                self.sections.insert(&mut self.text, index, &format!("{}: []", quoted(section)));
                self.reread()?;
                index
            }
        };
        let line_break = self.sections.gap(&self.text, index).to_owned();
        if self.lists[index].is_shut() && line_break.contains('\n') {
            note(SPREAD_SECTIONS);
            self.lists[index].pad(&mut self.text, &line_break);
            self.reread()?;
        }
        let list = &self.lists[index];
        if list.find(name).is_some() {
            return Ok(());
        }
        let earlier: Vec<&str> =
            public_ops(spec).map(|op| op.schema.base_name()).take_while(|other| *other != name).collect();
        list.insert(&mut self.text, list.place(name, earlier.into_iter().rev()), &quoted(name));
        self.reread()
    }

    /// Before the next later version. Never last, where it would add a comma to another section.
    fn place_of_section(&self, section: &str) -> usize {
        let names = self.sections.names();
        let later = names.iter().position(|other| Version::parse(other) > Version::parse(section));
        later.unwrap_or(names.len().saturating_sub(1))
    }

    fn remove(&mut self, section: &str, name: &str) -> Result<(), Malformed> {
        let list = self.sections.find(section).map(|index| &self.lists[index]);
        let Some((list, index)) = list.and_then(|list| Some((list, list.find(name)?))) else { return Ok(()) };
        list.remove(&mut self.text, index);
        self.reread()
    }

    /// Puts the sections that are empty again back as they were.
    fn restore_sections(&mut self, ledger: &mut Ledger) -> Result<(), Malformed> {
        for what in [SPREAD_SECTIONS, NEW_SECTIONS] {
            let mut in_use = Vec::new();
            for section in ledger.tags(Added, what) {
                let Some(index) = self.sections.find(&section) else { continue };
                match what {
                    _ if !self.lists[index].items.is_empty() => in_use.push(section),
                    NEW_SECTIONS => self.sections.remove(&mut self.text, index),
                    _ => self.lists[index].pad(&mut self.text, ""),
                }
                self.reread()?;
            }
            ledger.set_tags(Added, what, in_use);
        }
        Ok(())
    }

    fn reread(&mut self) -> Result<(), Malformed> {
        *self = Self::read(std::mem::take(&mut self.text), self.timeline)?;
        Ok(())
    }
}
