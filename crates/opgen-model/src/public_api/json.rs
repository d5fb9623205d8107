//! Finds where things stand in a hand-kept JSON file. The YAML reader will not do: real files have
//! tabs and repeated keys.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};

/// An object or a list, as places in the text that it was read from.
pub struct Outline {
    /// The bytes between the brackets.
    pub inside: Range<usize>,
    pub items: Vec<Item>,
}

pub struct Item {
    /// A member's key, or a list's string.
    pub name: String,
    /// Where the name stands, with its quotes.
    pub name_at: Range<usize>,
    /// In a list, this is the same as `name_at`.
    pub value: Range<usize>,
}

/// A key or a string, and where it stands in the text that was read, without its quotes.
pub struct Name {
    pub text: String,
    pub range: Range<usize>,
}

/// What is wrong with a file, and on which line.
pub struct Malformed {
    pub line: usize,
    /// It counts bytes from the start of the file.
    pub offset: usize,
    pub message: String,
}

impl Malformed {
    pub fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        Self { line: text[..offset].matches('\n').count() + 1, offset, message: message.into() }
    }
}

pub fn quoted(name: &str) -> String {
    serde_json::Value::from(name).to_string()
}

impl Outline {
    pub fn root(text: &str) -> Result<Self, Malformed> {
        let body = text.trim_start_matches('\u{feff}');
        serde_json::from_str::<serde_json::Value>(body).map_err(|error| {
            let lines_before: usize =
                text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let offset = (lines_before + error.column().saturating_sub(1)).min(text.len());
            Malformed { line: error.line(), offset, message: format!("this is not JSON: {error}") }
        })?;
        Self::object(text, text.len() - body.trim_start().len())
    }

    pub fn object(text: &str, start: usize) -> Result<Self, Malformed> {
        Self::read(text, start, '{').ok_or_else(|| Malformed::at(text, start, "expected an object"))
    }

    pub fn strings(text: &str, start: usize) -> Result<Self, Malformed> {
        Self::read(text, start, '[').ok_or_else(|| Malformed::at(text, start, "expected a list of strings"))
    }

    /// The text is known to be JSON, so punctuation need only be stepped over.
    fn read(text: &str, start: usize, bracket: char) -> Option<Self> {
        text[start..].starts_with(bracket).then_some(())?;
        let next = |from: usize| {
            text.len() - text[from..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':']).len()
        };
        let mut items = Vec::new();
        let mut cursor = next(start + 1);
        while !text[cursor..].starts_with(['}', ']']) {
            let (name, name_at) = value_at::<String>(text, cursor)?;
            let value = match bracket {
                '{' => value_at::<IgnoredAny>(text, next(name_at.end))?.1,
                _ => name_at.clone(),
            };
            cursor = next(value.end);
            items.push(Item { name, name_at, value });
        }
        Some(Self { inside: start + 1..cursor, items })
    }

    /// If a key is repeated, this finds the last, as Python does.
    pub fn get(&self, name: &str) -> Option<&Item> {
        self.items.iter().rfind(|item| item.name == name)
    }
}

fn value_at<T: DeserializeOwned>(text: &str, start: usize) -> Option<(T, Range<usize>)> {
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
    let value = values.next()?.ok()?;
    Some((value, start..start + values.byte_offset()))
}

/// One step of the file's indentation.
pub fn indent(text: &str) -> &str {
    let mut indents = text.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    indents.find(|indent| !indent.is_empty()).unwrap_or("  ")
}
