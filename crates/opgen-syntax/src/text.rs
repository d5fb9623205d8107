//! A string that remembers where each of its bytes came from, so that a caret can point inside it.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::Span;
use crate::align::{Quotes, align};

/// The value of a YAML scalar, or a part of one.
#[derive(Clone, Debug, Default)]
pub struct Text {
    value: Arc<str>,
    span: Span,
    /// The file offset of each byte of `value`, where escapes or folding make the two differ.
    offsets: Option<Arc<[u32]>>,
}

impl Text {
    /// `value` was read from `written`, which stands at `span`.
    pub fn new(value: &str, written: &str, span: Span) -> Self {
        Self::in_quotes(value, written, span, Quotes::None)
    }

    /// Works like [`Text::new`], for a `written` that begins and ends with `quotes`.
    pub(crate) fn in_quotes(value: &str, written: &str, span: Span, quotes: Quotes) -> Self {
        let start = span.range().start;
        let is_at = |skipped: &usize| written.as_bytes()[*skipped..].starts_with(value.as_bytes());
        if let Some(skipped) = written
            .len()
            .checked_sub(value.len())
            .filter(|&spare| spare <= 2)
            .and_then(|spare| (0..=spare).find(is_at))
        {
            let span = if value.is_empty() {
                span
            } else {
                Span::new(span.file, start + skipped..start + skipped + value.len())
            };
            return Self { value: value.into(), span, offsets: None };
        }
        Self { value: value.into(), span, offsets: Some(align(value, written, start, quotes).into()) }
    }

    /// Text that stands for whatever is at `span`, such as a name that opgen supplies.
    pub fn standing_for(value: &str, span: Span) -> Self {
        Self { value: value.into(), span, offsets: Some([].into()) }
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// Where a range of the value stands in the file.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let start = self.span.range().start;
        let Some(offsets) = &self.offsets else {
            return Span::new(self.span.file, start + range.start..start + range.end);
        };
        let past = |end: usize| Some(*offsets.get(end.checked_sub(1)?)? as usize + 1);
        let first = offsets.get(range.start).map(|&first| first as usize).or_else(|| past(range.start));
        let end = if range.is_empty() { first } else { past(range.end) };
        // A block scalar that ends its file has a last line break which was never written.
        let limit = self.span.range().end;
        first
            .zip(end)
            .map_or(self.span, |(first, end)| Span::new(self.span.file, first.min(limit)..end.min(limit)))
    }

    /// A part of the value, without the white space around it.
    pub fn slice(&self, range: Range<usize>) -> Text {
        let part = &self.value[range.clone()];
        let start = range.start + part.len() - part.trim_start().len();
        let range = start..start + part.trim().len();
        let offsets =
            self.offsets.as_ref().map(|offsets| offsets.get(range.clone()).unwrap_or_default().into());
        Text { value: self.value[range.clone()].into(), span: self.span_of(range), offsets }
    }

    /// The comma-separated parts of the value.
    pub fn split_commas(&self) -> Vec<Text> {
        let mut start = 0;
        let part = |part: &str| {
            let range = start..start + part.len();
            start = range.end + 1;
            self.slice(range)
        };
        self.value.split(',').map(part).collect()
    }
}

pub fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether `name` is an identifier in schemas, C++ and Python alike.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word_character)
}

/// Text that belongs to no file.
impl From<&str> for Text {
    fn from(value: &str) -> Self {
        Self::new(value, value, Span::default())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.value)
    }
}

/// Texts are equal when they say the same, wherever they stand.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}
