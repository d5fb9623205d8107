//! Matches a mapping's keys against a key table. This is all that derived decoders call.

use super::{Decode, Entries, Record, Shape, mismatch};
use crate::yaml::Node;
use crate::{Code, Diagnostic, Diagnostics, Span, Text, closest, is_typo_of, listed, lookalike};

/// The values of one mapping, sorted under the keys of its [`Record`].
pub struct Fields<'a> {
    record: &'static Record,
    span: Span,
    known: Vec<(&'static str, &'a Node)>,
    rest: Vec<&'a (Text, Node)>,
    /// A key was reported that may be the one that seems to be missing.
    has_stray: bool,
}

impl<'a> Fields<'a> {
    /// Reports unknown keys. A misspelt key's value is read as that of the key that was meant, so
    /// that one slip gives one diagnostic.
    pub fn new(record: &'static Record, node: &'a Node, report: &mut Diagnostics) -> Option<Self> {
        let entries = match node.as_map() {
            Some(entries) => entries,
            None if node.is_null() => &[],
            None => return report.fail(mismatch(node, &format!("the keys of {}", record.name))),
        };
        let span = entries.first().map_or(node.span, |(key, _)| key.span());
        let mut fields = Self {
            record,
            span,
            known: Vec::with_capacity(entries.len()),
            rest: Vec::new(),
            has_stray: false,
        };
        for entry @ (key, value) in entries {
            if let Some(known) = record.key(key) {
                fields.known.push((known.name, value));
                continue;
            }
            let absent = record.keys.iter().map(|key| key.name).filter(|name| node.get(name).is_none());
            let meant = closest(key, absent);
            if fields.belongs_to_rest(key, value, meant) {
                fields.rest.push(entry);
                continue;
            }
            report.push(lookalike(key).unwrap_or_else(|| unknown(record, key, meant)));
            match meant {
                Some(meant) => fields.known.push((meant, value)),
                None => fields.has_stray = true,
            }
        }
        Some(fields)
    }

    /// Where the user names keys too, the value tells such a name from a slip for a fixed key.
    fn belongs_to_rest(&self, key: &str, value: &Node, meant: Option<&str>) -> bool {
        let Some(Shape::Map(shape)) = self.record.rest.as_ref().map(|rest| (rest.shape)()) else {
            return false;
        };
        match (*shape, value.as_map()) {
            (Shape::Record(inner), Some(entries)) => {
                meant.is_none() || entries.iter().any(|(key, _)| inner.key(key).is_some())
            }
            (Shape::Record(_), None) => meant.is_none() && value.is_null(),
            _ => !meant.is_some_and(|meant| is_typo_of(key, meant) || value.as_list().is_some()),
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
                Diagnostic::new(Code::MissingKey, self.span, format!("{} needs `{name}`", self.record.name));
            report
                .push(missing.help(format!("`{name}`: {}", self.record.key(name).map_or("", |key| key.doc))));
        }
        value
    }

    pub fn rest<T: Decode>(&self, report: &mut Diagnostics) -> Option<Entries<T>> {
        Entries::from_pairs(self.rest.iter().copied(), report)
    }

    /// `None` if the mapping had a key that could not be placed, since what it lacks is then unknown.
    pub fn complete(&self) -> Option<()> {
        (!self.has_stray).then_some(())
    }
}

fn unknown(record: &Record, key: &Text, meant: Option<&str>) -> Diagnostic {
    let unknown =
        Diagnostic::new(Code::UnknownKey, key.span(), format!("`{key}` is not a key of {}", record.name));
    let holds_key = |shape| match shape {
        Shape::Record(inner) => inner.key(key).is_some(),
        Shape::Map(values) => matches!(*values, Shape::Record(inner) if inner.key(key).is_some()),
        _ => false,
    };
    let parent = record.keys.iter().chain(&record.rest).find(|parent| holds_key((parent.shape)()));
    match (meant, parent) {
        (Some(meant), _) => unknown.help(format!("did you mean `{meant}`?")),
        (None, Some(parent)) => {
            unknown.help(format!("it belongs under `{}`; check its indentation", parent.name))
        }
        (None, None) => {
            let names = || record.keys.iter().map(|key| key.name);
            unknown.help(format!("the keys are {}", listed(names()))).suggest(key, names())
        }
    }
}
