//! Matches a mapping's keys against a key table. This is all that derived decoders call.

use super::{Decode, Entries, Key, KeyTable, Lost, Shape, mismatch};
use crate::yaml::Node;
use crate::{
    Code, Diagnostic, Diagnostics, Span, Text, closest, is_clear_slip, is_one_slip, is_typo_of, listed,
    lookalike,
};

/// The values of one mapping, sorted under the keys of its [`KeyTable`].
pub struct Fields<'a> {
    table: &'static KeyTable,
    span: Span,
    known: Vec<(&'static str, &'a Node)>,
    rest: Vec<&'a (Text, Node)>,
    /// An unknown key was reported, and it may be a misspelling of a key that seems to be missing.
    has_stray: bool,
}

impl<'a> Fields<'a> {
    /// Reports unknown keys. A misspelt key's value is read as that of the key that was meant, so
    /// that one slip gives one diagnostic.
    pub fn new(table: &'static KeyTable, node: &'a Node, report: &mut Diagnostics) -> Option<Self> {
        let entries = match node.as_map() {
            Some(entries) => entries,
            None if node.is_null() => &[],
            None => return report.fail(not_a_mapping(table, node)),
        };
        let span = entries.first().map_or(node.span, |(key, _)| key.span());
        let mut fields = Self {
            table,
            span,
            known: Vec::with_capacity(entries.len()),
            rest: Vec::new(),
            has_stray: false,
        };
        let mut last_parent = None;
        for entry @ (key, value) in entries {
            if let Some(known) = table.key(key).filter(|known| !fields.only_shares_name(known, value)) {
                fields.known.push((known.name, value));
                continue;
            }
            let absent = table.keys.iter().map(|key| key.name).filter(|name| node.get(name).is_none());
            let parent = parent_of(table, key);
            let meant = meant(key, absent).filter(|_| parent.is_none());
            if fields.belongs_to_rest(key, value, meant) {
                fields.rest.push(entry);
                continue;
            }
            // A block that is indented too little is one slip, however many keys it has.
            if parent.is_none() || parent != last_parent {
                report.push(lookalike(key).unwrap_or_else(|| unknown(table, key, meant)));
            }
            last_parent = parent;
            match meant {
                Some(meant) => fields.known.push((meant, value)),
                None => fields.has_stray = true,
            }
        }
        Some(fields)
    }

    /// Whether a key that the user chose merely has the name of a fixed key. An output may be called `flags`, and the
    /// fixed `flags` takes no mapping, so the value tells the two apart.
    fn only_shares_name(&self, known: &Key, value: &Node) -> bool {
        fn takes_mapping(shape: &Shape) -> bool {
            match shape {
                Shape::OneOf(choices) => choices.iter().any(takes_mapping),
                _ => matches!(shape, Shape::Map(_) | Shape::KeyTable(_) | Shape::Any),
            }
        }
        self.table.rest.is_some()
            && value.as_map().is_some_and(|entries| {
                !takes_mapping(&(known.shape)())
                    && self.belongs_to_rest(known.name, value, (!entries.is_empty()).then_some(known.name))
            })
    }

    /// Whether an unknown key is one that the user named, and not a misspelt fixed key. Its value tells which.
    fn belongs_to_rest(&self, key: &str, value: &Node, meant: Option<&str>) -> bool {
        let Some(Shape::Map(shape)) = self.table.rest.as_ref().map(|rest| (rest.shape)()) else {
            return false;
        };
        match (*shape, value.as_map()) {
            (Shape::KeyTable(inner), Some(entries)) => {
                meant.is_none() || entries.iter().any(|(key, _)| inner.key(key).is_some())
            }
            (Shape::KeyTable(_), None) => meant.is_none() && value.is_null(),
            _ => value.as_list().is_none() && !meant.is_some_and(|meant| is_typo_of(key, meant)),
        }
    }

    /// The outer `None` means that a fault was reported, and the inner one that the key is absent.
    pub fn optional<T: Decode>(&self, name: &str, report: &mut Diagnostics) -> Option<Option<T>> {
        match self.known.iter().find(|(known, _)| *known == name) {
            Some((_, node)) => T::decode(node, report).map(Some),
            None => Some(None),
        }
    }

    pub fn required<T: Decode>(&self, name: &str, report: &mut Diagnostics) -> Option<T> {
        let value = self.optional(name, report)?;
        if value.is_none() && !self.has_stray {
            let missing =
                Diagnostic::new(Code::MissingKey, self.span, format!("{} needs `{name}`", self.table.name));
            report
                .push(missing.help(format!("`{name}`: {}", self.table.key(name).map_or("", |key| key.doc))));
        }
        value
    }

    pub fn rest<T: Decode>(&self, report: &mut Diagnostics) -> Option<Entries<T>> {
        Entries::from_pairs(self.rest.iter().copied(), report)
    }

    /// Starts the list of lost keys, before any value is read.
    pub fn lost(&self) -> Lost {
        Lost { keys: Vec::new(), has_stray: self.has_stray }
    }
}

fn not_a_mapping(table: &KeyTable, node: &Node) -> Diagnostic {
    let wrong = mismatch(node, &format!("the keys of {}", table.name));
    match table.keys.iter().find(|key| key.required) {
        Some(key) if wrong.help.is_none() => wrong.help(format!("it needs `{}:`. {}", key.name, key.doc)),
        _ => wrong,
    }
}

/// Finds the absent key that `written` is a misspelling, a longer form or a synonym of.
fn meant(written: &str, mut absent: impl Iterator<Item = &'static str> + Clone) -> Option<&'static str> {
    const OTHER_WORDS: [(&str, &str); 7] = [
        ("shape", "size"),
        ("name", "func"),
        ("schema", "func"),
        ("func", "rule"),
        ("kernel", "exec"),
        ("message", "else"),
        ("op_api", "version"),
    ];
    let shares_a_stem = |name: &str| {
        let shared = written.bytes().zip(name.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
        shared >= 7 && shared * 4 >= name.len() * 3
    };
    closest(written, absent.clone())
        .or_else(|| absent.find(|name| OTHER_WORDS.contains(&(written, name)) || shares_a_stem(name)))
}

/// Finds the key of `table` under which `key` would belong, if it were indented further.
fn parent_of(table: &KeyTable, key: &str) -> Option<&'static str> {
    let holds_key = |shape| match shape {
        Shape::KeyTable(inner) => inner.key(key).is_some(),
        Shape::Map(values) => matches!(*values, Shape::KeyTable(inner) if inner.key(key).is_some()),
        _ => false,
    };
    table.keys.iter().chain(&table.rest).find(|parent| holds_key((parent.shape)())).map(|parent| parent.name)
}

/// Reports an unknown key. The fix is not certain if the key resembles one that the mapping already has.
fn unknown(table: &KeyTable, key: &Text, meant: Option<&str>) -> Diagnostic {
    let unknown =
        Diagnostic::new(Code::UnknownKey, key.span(), format!("`{key}` is not a key of {}", table.name));
    let names = || table.keys.iter().map(|key| key.name);
    match (meant, parent_of(table, key), &table.rest) {
        (Some(meant), ..) => {
            let has_rival = names().any(|other| other != meant && is_one_slip(key, other));
            unknown.did_you_mean(key, meant).certain_if(is_clear_slip(key, meant) && !has_rival)
        }
        (_, Some(parent), _) if table.key(parent).is_some() => {
            unknown.help(format!("it belongs under `{parent}`; check its indentation"))
        }
        (_, Some(parent), _) => unknown.help(format!(
            "it belongs under the name of an {}; check its indentation",
            parent.to_lowercase()
        )),
        _ if key.contains(['(', ')']) => {
            unknown.help("in braces a comma ends a value, so put an expression that has one in quotes")
        }
        (.., rest) => {
            let (keys, further_out) = (listed(names()), "if it belongs further out, check its indentation");
            let help = match rest {
                Some(Key { name, doc, .. }) => {
                    format!("{further_out}; the keys here are {keys}, and any other is {name}: {doc}")
                }
                None => format!("the keys are {keys}; {further_out}"),
            };
            unknown.help(help).suggest(key, names()).certain_if(false)
        }
    }
}
