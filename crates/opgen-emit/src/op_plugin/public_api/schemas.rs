//! Merges the specs into a fork's file of recorded signatures, one version of one op at a time.

use std::collections::HashMap;

use opgen_model::compat::schema_changes;
use opgen_model::{Spec, Timeline, VersionSet};
use opgen_syntax::schema::{self, Schema};
use opgen_syntax::{Span, Text};

use super::json::{Container, Malformed, quoted};
use super::ledger::Kind::{Added, Unrecorded};
use super::ledger::Ledger;
use super::{allowlist, api_keys, entry_tags, function_key, public_ops, tags};

/// An entry that the specs call for.
pub struct Wanted<'a> {
    key: String,
    versions: VersionSet,
    /// `None` for an `op_api` entry, whose signature is torch's and not the op's.
    schema: Option<&'a Schema>,
}

/// In the order of the specs.
pub fn wanted(spec: &Spec, with_api: bool) -> Vec<Wanted<'_>> {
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

pub struct Schemas<'a> {
    pub text: String,
    timeline: &'a Timeline,
    /// Whether the test knows `newest`.
    open_ended: bool,
    root: Container,
    /// Each entry's `version`.
    lists: Vec<Container>,
    /// The entries of each op.
    by_subject: HashMap<String, Vec<usize>>,
}

impl<'a> Schemas<'a> {
    pub fn read(text: String, timeline: &'a Timeline, open_ended: bool) -> Result<Self, Malformed> {
        let root = Container::root(&text)?;
        let mut lists = Vec::new();
        let mut by_subject: HashMap<_, Vec<_>> = HashMap::new();
        for (index, entry) in root.items.iter().enumerate() {
            let fields = Container::object(&text, entry.value.start)?;
            let lacking = || Malformed::at(&text, entry.value.start, "this entry has no `version`");
            lists.push(Container::strings(&text, fields.get("version").ok_or_else(lacking)?.value.start)?);
            by_subject.entry(subject(&entry.name).to_owned()).or_default().push(index);
        }
        Ok(Self { text, timeline, open_ended, root, lists, by_subject })
    }

    /// Notes what the file lacks today, so that merging leaves it so.
    pub fn note_drift(&self, wanted: &[Wanted<'_>], ledger: &mut Ledger) {
        for each in wanted {
            ledger.set_versions(Unrecorded, &each.key, each.versions - self.recorded(each), self.timeline);
        }
    }

    /// Returns a line for each change that breaks a recorded signature.
    pub fn merge(&mut self, wanted: &[Wanted<'_>], ledger: &mut Ledger) -> Result<Vec<String>, Malformed> {
        let timeline = self.timeline;
        let mut breaks = Vec::new();
        for (at, each) in wanted.iter().enumerate() {
            let due = each.versions - ledger.versions(Unrecorded, &each.key, timeline);
            let missing = due - self.recorded(each);
            if missing.is_empty() {
                continue;
            }
            let mut by_hand = VersionSet::default();
            if let Some(schema) = each.schema {
                // Backwards, since an entry may go.
                for index in self.entries_of(&each.key).into_iter().rev() {
                    let old = &self.root.items[index].name;
                    if *old != each.key && self.versions(index).meets(missing) {
                        breaks.extend(breaking_changes(old, schema));
                        by_hand = by_hand | self.supersede(index, each, missing, wanted, ledger)?;
                    }
                }
            }
            let added = ledger.versions(Added, &each.key, timeline) | (missing - by_hand);
            ledger.set_versions(Added, &each.key, added, timeline);
            match self.root.find(&each.key) {
                Some(index) => self.set_versions(index, self.versions(index) | missing)?,
                None => self.insert(&each.key, missing, &wanted[..at])?,
            }
        }
        self.withdraw(wanted, ledger)?;
        breaks.dedup();
        Ok(breaks)
    }

    /// Takes `versions` from an entry with another signature, and returns those that were written by
    /// hand. They stay the fork's under the new signature.
    fn supersede(
        &mut self,
        index: usize,
        new: &Wanted<'_>,
        versions: VersionSet,
        wanted: &[Wanted<'_>],
        ledger: &mut Ledger,
    ) -> Result<VersionSet, Malformed> {
        let (old, held) = (self.root.items[index].name.clone(), self.versions(index));
        let same_op = |key: &str| subject(key) == subject(&old);
        // Otherwise a return to the signature of adoption day would pass for old drift.
        for key in ledger.keys(Unrecorded) {
            if same_op(&key) && wanted.iter().all(|each| each.key != key) {
                ledger.set_tags(Unrecorded, &key, Vec::new());
            }
        }
        let is_shared = wanted
            .iter()
            .any(|other| other.key != new.key && same_op(&other.key) && other.versions.meets(held));
        let added = ledger.versions(Added, &old, self.timeline);
        if is_shared || self.root.find(&new.key).is_some() {
            ledger.set_versions(Added, &old, added - versions, self.timeline);
            self.set_versions(index, held - versions)?;
        } else {
            ledger.set_tags(Added, &old, Vec::new());
            ledger.set_versions(Added, &new.key, added, self.timeline);
            self.text.replace_range(self.root.items[index].name_at.clone(), &quoted(&new.key));
            self.reread()?;
        }
        Ok(held - added)
    }

    /// Takes out what opgen added and the specs no longer have.
    fn withdraw(&mut self, wanted: &[Wanted<'_>], ledger: &mut Ledger) -> Result<(), Malformed> {
        for key in ledger.keys(Added).iter().filter(|key| !key.starts_with(allowlist::PREFIX)) {
            let added = ledger.versions(Added, key, self.timeline);
            let kept =
                wanted.iter().find(|each| each.key == *key).map(|each| each.versions).unwrap_or_default();
            ledger.set_versions(Added, key, added & kept, self.timeline);
            if let Some(index) = self.root.find(key) {
                self.set_versions(index, self.versions(index) - (added - kept))?;
            }
        }
        Ok(())
    }

    fn entries_of(&self, key: &str) -> Vec<usize> {
        self.by_subject.get(subject(key)).cloned().unwrap_or_default()
    }

    fn versions(&self, index: usize) -> VersionSet {
        tags::read(&self.lists[index].names(), self.timeline)
    }

    fn recorded(&self, wanted: &Wanted<'_>) -> VersionSet {
        let entries = self.entries_of(&wanted.key).into_iter();
        match wanted.schema {
            Some(_) => entries
                .rev()
                .find(|&index| self.root.items[index].name == wanted.key)
                .map(|index| self.versions(index))
                .unwrap_or_default(),
            None => entries.map(|index| self.versions(index)).collect(),
        }
    }

    fn set_versions(&mut self, index: usize, versions: VersionSet) -> Result<(), Malformed> {
        if versions == self.versions(index) {
            return Ok(());
        }
        let list = &self.lists[index];
        let foreign = list.names().into_iter().filter(|tag| tags::is_foreign(tag, self.timeline));
        let own = entry_tags(&self.root.items[index].name, versions, self.timeline, self.open_ended);
        let tags: Vec<String> = foreign.map(str::to_owned).chain(own).collect();
        if tags.is_empty() {
            self.root.remove(&mut self.text, index);
        } else {
            let new = list.imitate(&self.text, &tags);
            self.text.replace_range(list.range(), &new);
        }
        self.reread()
    }

    fn insert(&mut self, key: &str, versions: VersionSet, earlier: &[Wanted<'_>]) -> Result<(), Malformed> {
        let tags = entry_tags(key, versions, self.timeline, self.open_ended);
        let index = self.root.place(key, earlier.iter().rev().map(|each| each.key.as_str()));
        let body =
            (0..index).rev().chain(index..self.lists.len()).find_map(|model| self.body_like(model, &tags));
        let body = body.unwrap_or_else(|| format!(": {{\"version\": [\"{}\"]}}", tags.join("\", \"")));
        self.root.insert(&mut self.text, index, &(quoted(key) + &body));
        self.reread()
    }

    /// What follows an entry's key, with other tags. `None` if it holds more than `version`.
    fn body_like(&self, index: usize, tags: &[String]) -> Option<String> {
        let (entry, list) = (&self.root.items[index], &self.lists[index]);
        let (before, after) = (
            &self.text[entry.name_at.end..list.range().start],
            &self.text[list.range().end..entry.value.end],
        );
        (!before.contains(',') && !after.contains(','))
            .then(|| [before, &list.imitate(&self.text, tags), after].concat())
    }

    fn reread(&mut self) -> Result<(), Malformed> {
        *self = Self::read(std::mem::take(&mut self.text), self.timeline, self.open_ended)?;
        Ok(())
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
