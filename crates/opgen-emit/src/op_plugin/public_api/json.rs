//! Edits JSON as text, so that a hand-kept file's order and white space survive. Removing an item
//! exactly undoes inserting it. The YAML reader will not do: real files have tabs and repeated keys.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};

/// An object or a list, in the text that it was read from. Any edit makes it out of date.
pub struct Container {
    /// Between the brackets.
    inside: Range<usize>,
    pub items: Vec<Item>,
}

pub struct Item {
    /// A member's key, or a list's string.
    pub name: String,
    /// Where the name stands, with its quotes.
    pub name_at: Range<usize>,
    /// In a list, the same as `name_at`.
    pub value: Range<usize>,
}

/// What is wrong with a file, and on which line.
pub struct Malformed {
    pub line: usize,
    pub message: String,
}

impl Malformed {
    pub fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        Self { line: text[..offset].matches('\n').count() + 1, message: message.into() }
    }
}

pub fn quoted(name: &str) -> String {
    serde_json::Value::from(name).to_string()
}

impl Container {
    pub fn root(text: &str) -> Result<Self, Malformed> {
        let body = text.trim_start_matches('\u{feff}');
        serde_json::from_str::<IgnoredAny>(body).map_err(|error| Malformed {
            line: error.line(),
            message: format!("this is not JSON: {error}"),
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
        let next =
            |at: usize| text.len() - text[at..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':']).len();
        let mut items = Vec::new();
        let mut at = next(start + 1);
        while !text[at..].starts_with(['}', ']']) {
            let (name, name_at) = value_at::<String>(text, at)?;
            let value = match bracket {
                '{' => value_at::<IgnoredAny>(text, next(name_at.end))?.1,
                _ => name_at.clone(),
            };
            at = next(value.end);
            items.push(Item { name, name_at, value });
        }
        Some(Self { inside: start + 1..at, items })
    }

    /// With the brackets.
    pub fn range(&self) -> Range<usize> {
        self.inside.start - 1..self.inside.end + 1
    }

    /// Of repeated keys, Python reads the last.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.items.iter().rposition(|item| item.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Item> {
        self.find(name).map(|index| &self.items[index])
    }

    pub fn names(&self) -> Vec<&str> {
        self.items.iter().map(|item| item.name.as_str()).collect()
    }

    /// Where `name` belongs: in its turn if the items are sorted, else after the first of `neighbours`
    /// that is here. It then never goes last, where it would add a comma to another item's line.
    pub fn place<'a>(&self, name: &str, mut neighbours: impl Iterator<Item = &'a str>) -> usize {
        let names = self.names();
        if names.len() > 2 && names.is_sorted() {
            return names.partition_point(|other| *other < name);
        }
        let last = names.len().saturating_sub(1);
        neighbours.find_map(|other| self.find(other)).map_or(last, |index| last.min(index + 1))
    }

    pub fn insert(&self, text: &mut String, index: usize, item: &str) {
        let (at, addition) = match (self.items.get(index), self.items.last()) {
            (Some(next), _) => (next.name_at.start, format!("{item},{}", self.gap(text, index))),
            (None, Some(last)) => (last.value.end, format!(",{}{item}", self.gap(text, index - 1))),
            (None, None) => {
                let closing = &text[self.inside.clone()];
                let lead =
                    if closing.contains('\n') { [closing, indent(text)].concat() } else { String::new() };
                (self.inside.start, lead + item)
            }
        };
        text.insert_str(at, &addition);
    }

    pub fn remove(&self, text: &mut String, index: usize) {
        let item = &self.items[index];
        let range = match (self.items[..index].last(), self.items.get(index + 1)) {
            (_, Some(next)) => item.name_at.start..next.name_at.start,
            (Some(previous), None) => previous.value.end..item.value.end,
            (None, None) => self.inside.start..item.value.end,
        };
        text.replace_range(range, "");
    }

    /// The white space that follows a comma near this item.
    pub fn gap<'t>(&self, text: &'t str, index: usize) -> &'t str {
        let Some(item) = self.items.get(index.max(1)).or(self.items.first()) else { return " " };
        let before = &text[..item.name_at.start];
        match &before[before.trim_end().len()..] {
            "" if self.items.len() == 1 => " ",
            gap => gap,
        }
    }

    /// Whether nothing at all stands between the brackets.
    pub fn is_shut(&self) -> bool {
        self.inside.is_empty()
    }

    /// Replaces the white space in an empty container.
    pub fn pad(&self, text: &mut String, space: &str) {
        text.replace_range(self.inside.clone(), space);
    }

    /// A list of `names`, laid out as this one is.
    pub fn imitate(&self, text: &str, names: &[String]) -> String {
        let inside = &text[self.inside.clone()];
        let (lead, tail) =
            (&inside[..inside.len() - inside.trim_start().len()], &inside[inside.trim_end().len()..]);
        let names: Vec<String> = names.iter().map(|name| quoted(name)).collect();
        format!("[{lead}{}{tail}]", names.join(&format!(",{}", self.gap(text, 0))))
    }
}

fn value_at<T: DeserializeOwned>(text: &str, start: usize) -> Option<(T, Range<usize>)> {
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
    let value = values.next()?.ok()?;
    Some((value, start..start + values.byte_offset()))
}

/// One step of the file's indentation.
fn indent(text: &str) -> &str {
    let mut indents = text.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    indents.find(|indent| !indent.is_empty()).unwrap_or("  ")
}
