//! Merges the specs into a fork's file of recorded signatures, one version of one op at a time.

use std::collections::HashMap;

use itertools::Itertools;
use opgen_syntax::schema::{self, Schema};
use opgen_syntax::{Span, Text};

use super::container::{Container, ItemId, Strings};
use super::json::{self, Malformed, Name, Outline};
use super::ledger::Kind::{Added, Unrecorded};
use super::ledger::Ledger;
use super::{allowlist, api_keys, entry_tags, function_key, public_ops, tags};
use crate::compat::schema_changes;
use crate::{Model, Timeline, VersionSet};

/// An entry that the specs call for.
pub struct Wanted<'a> {
    key: String,
    versions: VersionSet,
    /// It is `None` for an `op_api` entry, whose signature is torch's and not the op's.
    schema: Option<&'a Schema>,
}

/// Lists the entries that the specs call for, in their order.
pub fn wanted(spec: &Model, with_api: bool) -> Vec<Wanted<'_>> {
    let api = public_ops(spec)
        .filter(|_| with_api)
        .flat_map(|op| api_keys(op.schema.base_name(), op.exposed, &spec.timeline))
        .map(|(key, versions)| Wanted { key, versions, schema: None });
    let functions = spec.ops.iter().filter(|op| op.section.defines_ops()).map(|op| Wanted {
        key: function_key(op),
        versions: op.versions,
        schema: Some(&op.schema),
    });
    let mut all: Vec<Wanted<'_>> = Vec::new();
    let mut places = HashMap::new();
    for wanted in api.chain(functions).filter(|wanted| !wanted.versions.is_empty()) {
        let place = *places.entry(wanted.key.clone()).or_insert(all.len());
        match all.get_mut(place) {
            Some(first) => first.versions = first.versions | wanted.versions,
            None => all.push(wanted),
        }
    }
    all
}

/// What the specs and the ledger say of one op.
#[derive(Default)]
struct Signatures<'a> {
    wanted: Vec<&'a Wanted<'a>>,
    /// The keys that the file lacked at adoption, and that the specs no longer have.
    outdated_drift: Vec<String>,
}

/// Groups the entries by [`subject`].
fn signatures<'a>(wanted: &'a [Wanted<'a>], ledger: &Ledger) -> HashMap<&'a str, Signatures<'a>> {
    let mut ops: HashMap<&str, Signatures<'_>> = HashMap::with_capacity(wanted.len());
    for entry in wanted {
        ops.entry(subject(&entry.key)).or_default().wanted.push(entry);
    }
    for key in ledger.keys(Unrecorded) {
        if let Some(op) = ops.get_mut(subject(&key)).filter(|op| op.versions_of(&key).is_empty()) {
            op.outdated_drift.push(key);
        }
    }
    ops
}

impl Signatures<'_> {
    fn versions_of(&self, key: &str) -> VersionSet {
        self.wanted.iter().filter(|entry| entry.key == key).map(|entry| entry.versions).collect()
    }
}

pub struct Schemas<'a> {
    timeline: &'a Timeline,
    /// Whether the test knows `newest`.
    open_ended: bool,
    /// Each entry's `version` list. The container also keeps the rest of the file's text.
    root: Container<Strings>,
    /// The entries of each op.
    by_subject: HashMap<String, Vec<ItemId>>,
    /// The layout for a new entry that cannot follow its neighbour's.
    usual: Strings,
    indent: &'a str,
}

impl<'a> Schemas<'a> {
    pub fn read(text: &'a str, timeline: &'a Timeline, open_ended: bool) -> Result<Self, Malformed> {
        let root = Container::read(text, 0..text.len(), &Outline::root(text)?, |entry| {
            let fields = Outline::object(text, entry.value.start)?;
            let lacking = || Malformed::at(text, entry.value.start, "this entry has no `version`");
            Strings::of_member(text, entry, fields.get("version").ok_or_else(lacking)?.value.start)
        })?;
        let by_subject = root.ids().into_group_map_by(|&id| subject(&root[id].name).to_owned());
        let usual = root.ids().map(|id| &root[id].value).find(|list| list.is_alone()).cloned();
        let usual = usual.unwrap_or_else(|| Strings::empty(": {\"version\": [", "]}"));
        Ok(Self { timeline, open_ended, root, by_subject, usual, indent: json::indent(text) })
    }

    /// Yields each key with its versions. Of repeated keys, only the last counts.
    pub fn keys(&self) -> impl Iterator<Item = (Name, VersionSet)> {
        let counting = self.root.ids().filter(|&id| self.root.find(&self.root[id].name) == Some(id));
        counting.map(|id| (self.root[id].placed(), self.versions(id)))
    }

    pub(super) fn text(&self) -> String {
        self.root.to_string()
    }

    /// Notes what the file lacks today, so that merging leaves it so.
    pub(super) fn note_drift(&self, wanted: &[Wanted<'_>], ledger: &mut Ledger) {
        for entry in wanted {
            ledger.set_versions(Unrecorded, &entry.key, entry.versions - self.recorded(entry), self.timeline);
        }
    }

    /// Returns a line for each change that breaks a recorded signature.
    pub(super) fn merge(&mut self, wanted: &[Wanted<'_>], ledger: &mut Ledger) -> Vec<String> {
        let (timeline, ops) = (self.timeline, signatures(wanted, ledger));
        let mut breaks = Vec::new();
        for (position, entry) in wanted.iter().enumerate() {
            let due = entry.versions - ledger.versions(Unrecorded, &entry.key, timeline);
            let missing = due - self.recorded(entry);
            if missing.is_empty() {
                continue;
            }
            let mut by_hand = VersionSet::default();
            if let Some(schema) = entry.schema {
                // This goes backwards, since the last of repeated keys is the one that counts.
                for id in self.entries_of(&entry.key).to_vec().into_iter().rev() {
                    let old = &self.root[id].name;
                    if *old != entry.key && self.versions(id).meets(missing) {
                        breaks.extend(breaking_changes(old, schema));
                        by_hand =
                            by_hand | self.supersede(id, entry, missing, &ops[subject(&entry.key)], ledger);
                    }
                }
            }
            let added = ledger.versions(Added, &entry.key, timeline) | (missing - by_hand);
            ledger.set_versions(Added, &entry.key, added, timeline);
            match self.root.find(&entry.key) {
                Some(id) => self.set_versions(id, self.versions(id) | missing),
                None => self.insert(&entry.key, missing, &wanted[..position]),
            }
        }
        self.withdraw(&ops, ledger);
        breaks.dedup();
        breaks
    }

    /// Takes `versions` from an entry with another signature, and returns those that were written by
    /// hand. They stay the fork's under the new signature.
    fn supersede(
        &mut self,
        id: ItemId,
        new: &Wanted<'_>,
        versions: VersionSet,
        op: &Signatures<'_>,
        ledger: &mut Ledger,
    ) -> VersionSet {
        let (old, held) = (self.root[id].name.clone(), self.versions(id));
        // Otherwise, going back to the signature that the op had at adoption would look like drift from before it.
        for key in &op.outdated_drift {
            ledger.set_tags(Unrecorded, key, Vec::new());
        }
        let is_shared = op.wanted.iter().any(|other| other.key != new.key && other.versions.meets(held));
        let added = ledger.versions(Added, &old, self.timeline);
        if is_shared || self.root.find(&new.key).is_some() {
            ledger.set_versions(Added, &old, added - versions, self.timeline);
            self.set_versions(id, held - versions);
        } else {
            ledger.set_tags(Added, &old, Vec::new());
            ledger.set_versions(Added, &new.key, added, self.timeline);
            self.root.rename(id, &new.key);
        }
        held - added
    }

    /// Takes out what opgen added and the specs no longer have.
    fn withdraw(&mut self, ops: &HashMap<&str, Signatures<'_>>, ledger: &mut Ledger) {
        for key in ledger.keys(Added).iter().filter(|key| !key.starts_with(allowlist::PREFIX)) {
            let added = ledger.versions(Added, key, self.timeline);
            let kept = ops.get(subject(key)).map(|op| op.versions_of(key)).unwrap_or_default();
            ledger.set_versions(Added, key, added & kept, self.timeline);
            if let Some(id) = self.root.find(key) {
                self.set_versions(id, self.versions(id) - (added - kept));
            }
        }
    }

    fn entries_of(&self, key: &str) -> &[ItemId] {
        self.by_subject.get(subject(key)).map_or(&[], Vec::as_slice)
    }

    fn versions(&self, id: ItemId) -> VersionSet {
        tags::read(&self.root[id].value.names(), self.timeline)
    }

    fn recorded(&self, wanted: &Wanted<'_>) -> VersionSet {
        match wanted.schema {
            Some(_) => self.root.find(&wanted.key).map(|id| self.versions(id)).unwrap_or_default(),
            None => self.entries_of(&wanted.key).iter().map(|&id| self.versions(id)).collect(),
        }
    }

    fn set_versions(&mut self, id: ItemId, versions: VersionSet) {
        if versions == self.versions(id) {
            return;
        }
        let (key, list) = (&self.root[id].name, &self.root[id].value);
        let foreign = list.names().into_iter().filter(|tag| tags::is_foreign(tag, self.timeline));
        let own = entry_tags(key, versions, self.timeline, self.open_ended);
        let tags: Vec<String> = foreign.map(str::to_owned).chain(own).collect();
        if tags.is_empty() {
            self.by_subject.entry(subject(key).to_owned()).or_default().retain(|&other| other != id);
            self.root.remove(id);
        } else {
            self.root[id].value = list.imitate(&tags);
        }
    }

    fn insert(&mut self, key: &str, versions: VersionSet, earlier: &[Wanted<'_>]) {
        let tags = entry_tags(key, versions, self.timeline, self.open_ended);
        let place = self.root.place(key, earlier.iter().rev().map(|entry| entry.key.as_str()));
        let neighbour = self.root.in_front_of(place).map(|id| &self.root[id].value);
        let list = neighbour.filter(|list| list.is_alone()).unwrap_or(&self.usual).imitate(&tags);
        let id = self.root.insert(place, key, list, self.indent);
        self.by_subject.entry(subject(key).to_owned()).or_default().push(id);
    }
}

/// A key without its signature, such as `func: add.out`.
fn subject(key: &str) -> &str {
    key.split('(').next().unwrap_or_default().trim()
}

fn breaking_changes(old_key: &str, new: &Schema) -> Vec<String> {
    let old = old_key.trim_start_matches("func:").trim_start();
    let messages = match schema::parse(&Text::standing_for(old, Span::default())) {
        Ok(old) => schema_changes(&old, new)
            .into_iter()
            .filter(|change| change.breaking)
            .map(|change| change.message)
            .collect(),
        // A key can be cut short, and then only what is left of it is promised.
        Err(_) if new.to_string().starts_with(old) => Vec::new(),
        Err(_) => vec![format!("it no longer starts with `{old}`")],
    };
    messages.iter().map(|message| format!("`{}`: {message}", new.name)).collect()
}
