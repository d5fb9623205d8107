//! What a comparison finds, ready for any of the three forms.

use std::collections::{BTreeMap, BTreeSet};

use opgen_model::{Timeline, VersionSet};
use opgen_syntax::plural;
use similar::TextDiff;

pub struct Review {
    /// The timeline of the new specs, in which every set of versions here is given.
    pub timeline: Timeline,
    /// What could not be compared.
    pub notes: Vec<String>,
    /// Subjects with a breaking change come first.
    pub subjects: Vec<Subject>,
    /// The generated files that differ in more than the code of those ops. Most follow from the changes above.
    pub files: Subject,
}

/// An op, or the specs as a whole, and all that happened to it.
#[derive(Default)]
pub struct Subject {
    pub op: Option<String>,
    pub changes: Vec<Change>,
    pub patches: Vec<Patch>,
}

pub struct Change {
    pub breaking: bool,
    /// Text from a spec stands between backticks.
    pub message: String,
    /// It is empty if the change does not depend on versions.
    pub versions: VersionSet,
}

/// A change to a file, or to an op's share of one.
pub struct Patch {
    /// This name is the same in every version, though the path may not be.
    pub part: String,
    pub path: String,
    /// The lines are as in a unified diff.
    pub lines: String,
    pub versions: VersionSet,
}

impl Change {
    /// A spec's text can hold line breaks and escape codes, and a message is one plain line.
    pub fn new(breaking: bool, message: impl AsRef<str>) -> Self {
        let message = message.as_ref().replace(char::is_control, " ");
        Self { breaking, message, versions: VersionSet::default() }
    }
}

impl Patch {
    pub fn new(part: &str, path: &str, old: &str, new: &str) -> Self {
        let hunks = TextDiff::from_lines(old, new).unified_diff().missing_newline_hint(false).to_string();
        // An excerpt's line numbers are not those of its file, and a file's differ between versions.
        let lines = hunks.lines().skip(1).map(|line| if line.starts_with("@@") { "@@" } else { line });
        let lines = lines.flat_map(|line| [line, "\n"]).collect();
        Self { part: part.to_owned(), path: path.to_owned(), lines, versions: VersionSet::default() }
    }
}

/// What happened to something that differs between the two sides.
pub fn fate<T>(was: Option<T>, is: Option<T>) -> &'static str {
    match (was, is) {
        (None, _) => "was added",
        (_, None) => "was removed",
        _ => "changed",
    }
}

/// A change for each name that is in only one of the maps, or has another value in each.
pub fn differing<T: PartialEq>(
    old: &BTreeMap<String, T>,
    new: &BTreeMap<String, T>,
    describe: impl Fn(&str, Option<&T>, Option<&T>) -> Change,
) -> Vec<Change> {
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let differing = names.into_iter().filter(|&name| old.get(name) != new.get(name));
    differing.map(|name| describe(name, old.get(name), new.get(name))).collect()
}

impl Subject {
    pub fn is_breaking(&self) -> bool {
        self.changes.iter().any(|change| change.breaking)
    }

    /// Adds what was found in one version, and merges it with the same findings in other versions.
    pub fn absorb(&mut self, found: Subject, version: VersionSet) {
        for change in found.changes {
            match self.changes.iter_mut().find(|known| known.message == change.message) {
                Some(known) => {
                    known.breaking |= change.breaking;
                    known.versions = known.versions | version;
                }
                None => self.changes.push(Change { versions: version, ..change }),
            }
        }
        for patch in found.patches {
            match self.patches.iter_mut().find(|known| known.part == patch.part && known.lines == patch.lines)
            {
                Some(known) => *known = Patch { versions: known.versions | version, ..patch },
                None => self.patches.push(Patch { versions: version, ..patch }),
            }
        }
    }
}

impl Review {
    pub fn breaking(&self) -> usize {
        self.subjects.iter().flat_map(|subject| &subject.changes).filter(|change| change.breaking).count()
    }

    /// Sums the review up, as in `5 changes to 2 ops, 1 breaking`.
    pub fn tally(&self) -> String {
        let changes = self.subjects.iter().map(|subject| subject.changes.len()).sum();
        let ops = self.subjects.iter().filter(|subject| subject.op.is_some()).count();
        let scope = if ops > 0 { format!(" to {}", plural(ops, "op")) } else { String::new() };
        match (changes, self.breaking()) {
            (0, _) if self.notes.is_empty() => "no changes".to_owned(),
            (0, _) => "no changes in what could be compared".to_owned(),
            (_, 0) => format!("{}{scope}, none breaking", plural(changes, "change")),
            (_, breaking) => format!("{}{scope}, {breaking} breaking", plural(changes, "change")),
        }
    }

    /// Adds the versions to `text`, unless they are all of them.
    pub fn qualified(&self, text: &str, versions: VersionSet) -> String {
        match versions.is_empty() || versions == self.timeline.all() {
            true => text.to_owned(),
            false => format!("{text} ({})", self.timeline.describe(versions)),
        }
    }
}
