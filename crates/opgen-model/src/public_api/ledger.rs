//! What the two JSON files cannot say about themselves: which entries opgen added, and so may take out
//! again, and which were already lacking at adoption. A fork commits it, so every clone knows both.

use std::collections::BTreeMap;

use crate::{Timeline, VersionSet};

use super::json::Malformed;
use super::tags;

const HEADER: &str = include_str!("ledger_header.txt");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Unrecorded,
    Added,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Unrecorded => "unrecorded",
            Self::Added => "added",
        }
    }
}

/// Each line is `KIND [TAG ...] KEY`. They are sorted by key, so that two branches that each add an op
/// seldom conflict here.
#[derive(Clone, PartialEq)]
pub struct Ledger {
    comments: String,
    lines: BTreeMap<(String, Kind), Vec<String>>,
}

impl Ledger {
    pub fn new() -> Self {
        Self { comments: HEADER.to_owned(), lines: BTreeMap::new() }
    }

    pub fn read(text: &str) -> Result<Self, Malformed> {
        let mut ledger = Self { comments: String::new(), lines: BTreeMap::new() };
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            if line.starts_with('#') || line.trim().is_empty() {
                ledger.comments.extend([line, "\n"]);
                continue;
            }
            let (key, tags) = read_line(line).ok_or_else(|| Malformed {
                line: index + 1,
                offset: opgen_scan::range_in(text, line).start,
                message: "expected `added [VERSIONS] ENTRY` or `unrecorded [VERSIONS] ENTRY`".to_owned(),
            })?;
            ledger.lines.insert(key, tags);
        }
        Ok(ledger)
    }

    pub fn text(&self) -> String {
        let line = |((key, kind), tags): (&(String, Kind), &Vec<String>)| {
            format!("{} [{}] {}\n", kind.name(), tags.join(" "), super::json::quoted(key))
        };
        self.comments.clone() + &self.lines.iter().map(line).collect::<String>()
    }

    pub fn keys(&self, kind: Kind) -> Vec<String> {
        self.lines.keys().filter(|(_, other)| *other == kind).map(|(key, _)| key.clone()).collect()
    }

    pub fn tags(&self, kind: Kind, key: &str) -> Vec<String> {
        self.lines.get(&(key.to_owned(), kind)).cloned().unwrap_or_default()
    }

    /// An empty list of tags removes the line.
    pub fn set_tags(&mut self, kind: Kind, key: &str, tags: Vec<String>) {
        match tags.is_empty() {
            true => self.lines.remove(&(key.to_owned(), kind)),
            false => self.lines.insert((key.to_owned(), kind), tags),
        };
    }

    pub fn versions(&self, kind: Kind, key: &str, timeline: &Timeline) -> VersionSet {
        tags::read(&self.tags(kind, key), timeline)
    }

    pub fn set_versions(&mut self, kind: Kind, key: &str, versions: VersionSet, timeline: &Timeline) {
        self.set_tags(kind, key, tags::open_ended(versions, timeline));
    }
}

/// The key is quoted because it can end in a space, which editors trim.
fn read_line(line: &str) -> Option<((String, Kind), Vec<String>)> {
    let (kind, rest) = line.split_once(" [")?;
    let (tags, key) = rest.split_once("] ")?;
    let kind = [Kind::Unrecorded, Kind::Added].into_iter().find(|known| known.name() == kind)?;
    Some(((serde_json::from_str(key).ok()?, kind), tags.split_whitespace().map(str::to_owned).collect()))
}
