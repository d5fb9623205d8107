//! Remembers the entries that had a fault, so that what refers to them is not reported as well.

use std::collections::{BTreeSet, HashSet};

use opgen_syntax::is_identifier;
use opgen_syntax::schema::base_name;
use opgen_syntax::yaml::Node;

#[derive(Clone, Debug, Default)]
pub struct Broken {
    names: BTreeSet<String>,
    /// The words that stand where a name should, as in `Tensor scale(`. Any of them may be the name.
    words: HashSet<String>,
    /// An entry has no name that can be read, or a part of the file is lost.
    has_nameless: bool,
}

impl Broken {
    /// Stands for a file that could not be read, in which any name may have had an entry.
    pub(crate) fn anything() -> Self {
        Self { has_nameless: true, ..Self::default() }
    }

    pub(crate) fn add(&mut self, name: &str) {
        match name {
            "" => self.has_nameless = true,
            _ => _ = self.names.insert(name.to_owned()),
        }
    }

    /// `key` is the one that holds the entry's name.
    pub(crate) fn add_entry(&mut self, entry: &Node, key: &str) {
        self.add(&name_of(entry, key));
        // Without its key, only a schema is known to hold the name.
        self.has_nameless |= entry.get(key).is_none() && !text_of(entry, key).contains('(');
        let head = head_of(entry, key);
        if !head.split('.').all(is_identifier) {
            let words = head.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c));
            self.words.extend(words.map(str::to_owned));
        }
    }

    /// The names include their overloads, and are sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Whether every entry's name could be read.
    pub fn has_all_names(&self) -> bool {
        !self.has_nameless && self.words.is_empty()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.contains(name) || self.words.contains(name)
    }

    pub(crate) fn may_have(&self, name: &str) -> bool {
        self.has_nameless || self.has(name)
    }

    /// Whether any overload of `name`'s function is broken.
    pub(crate) fn has_function(&self, name: &str) -> bool {
        self.names.iter().chain(&self.words).any(|broken| base_name(broken) == base_name(name))
    }
}

/// The name of an entry, which is found even in one that cannot be decoded. It is empty if there is none.
pub(crate) fn name_of(entry: &Node, key: &str) -> String {
    head_of(entry, key).replace(['-', ' '], "_")
}

/// What stands between the namespace and the arguments.
fn head_of<'a>(entry: &'a Node, key: &str) -> &'a str {
    let head = text_of(entry, key).split(['(', '（']).next().unwrap_or_default();
    head.rsplit([':', '：']).next().unwrap_or_default().trim()
}

/// Returns the value of `key`, or else of the first key, which may be a misspelling of it.
fn text_of<'a>(entry: &'a Node, key: &str) -> &'a str {
    let first = || entry.as_map().and_then(|keys| Some(&keys.first()?.1));
    entry.get(key).or_else(first).unwrap_or(entry).as_text().map_or("", |text| text.as_str())
}
