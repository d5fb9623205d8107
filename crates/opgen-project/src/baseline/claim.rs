//! What a line of the baseline says, taken apart so that it still covers a warning that is partly mended. In
//! "nothing defines `f` for v2.1, or `g`", names may go and versions may shrink, but nothing may be added.

use super::versions::{Versions, tag};

/// Words that only join the items of a list.
const JOINING: [&str; 2] = ["and", "or"];

pub(super) struct Claim<'a> {
    clauses: Vec<Clause<'a>>,
    /// The versions of the whole line.
    versions: Option<&'a Versions>,
}

/// Some words, and the names in backticks that follow them.
#[derive(Default)]
struct Clause<'a> {
    words: Vec<&'a str>,
    names: Vec<Name<'a>>,
}

struct Name<'a> {
    text: &'a str,
    /// `None` sets no limit.
    versions: Option<Versions>,
}

impl<'a> Claim<'a> {
    pub fn read(message: &'a str, subject: &'a str, versions: Option<&'a Versions>) -> Self {
        // The subject comes first, so that versions have a name to follow even if the message has none.
        let first = Clause { words: Vec::new(), names: vec![Name { text: subject, versions: None }] };
        let mut clauses = vec![first];
        for (position, piece) in message.split('`').enumerate() {
            let last = clauses.len() - 1;
            let names = &mut clauses[last].names;
            if position % 2 == 1 {
                names.push(Name { text: piece, versions: None });
                continue;
            }
            let (words, own_versions) = prose(piece);
            if let Some(name) = names.last_mut() {
                name.versions = own_versions;
            }
            clauses.extend((!words.is_empty()).then(|| Clause { words, names: Vec::new() }));
        }
        // A name with no versions of its own has the line's. The subject is an exception if other names have some,
        // since those then say where the fault is.
        let is_qualified =
            clauses.iter().flat_map(|clause| &clause.names).any(|name| name.versions.is_some());
        for name in clauses.iter_mut().flat_map(|clause| &mut clause.names) {
            if name.versions.is_none() && !(is_qualified && name.text == subject) {
                name.versions = versions.cloned();
            }
        }
        Self { clauses, versions }
    }

    pub fn without_words(self) -> Self {
        let names = self.clauses.into_iter().flat_map(|clause| clause.names).collect();
        Self { clauses: vec![Clause { words: Vec::new(), names }], ..self }
    }

    pub fn covers(&self, found: &Self) -> bool {
        let holds = |known: &Option<&Versions>, other: &Option<&Versions>| {
            known.zip(*other).is_none_or(|(known, other)| known.covers(other, found.versions))
        };
        let has = |clause: &Clause<'_>, name: &Name<'_>| {
            let mut known = clause.names.iter().filter(|known| known.text == name.text);
            known.any(|known| holds(&known.versions.as_ref(), &name.versions.as_ref()))
        };
        holds(&self.versions, &found.versions)
            && self.clauses.len() == found.clauses.len()
            && self.clauses.iter().zip(&found.clauses).all(|(known, clause)| {
                known.words == clause.words && clause.names.iter().all(|name| has(known, name))
            })
    }
}

/// The words of the text between two names, and the versions that it gives.
fn prose(text: &str) -> (Vec<&str>, Option<Versions>) {
    let all: Vec<&str> = text.split([' ', ',', ';', ':']).filter(|word| !word.is_empty()).collect();
    let (mut words, mut versions, mut rest) = (Vec::new(), None::<Versions>, &all[..]);
    while let [word, after @ ..] = rest {
        rest = after;
        let Some(first) = tag(word) else {
            words.extend((!JOINING.contains(word)).then_some(*word));
            continue;
        };
        let mut last = first;
        if let ["to", end, after @ ..] = rest
            && let Some(end) = tag(end)
        {
            (last, rest) = (end, after);
        }
        words.pop_if(|word| *word == "for");
        versions.get_or_insert_default().add(first, last);
    }
    (words, versions)
}
