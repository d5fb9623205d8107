//! The files of a run, and places within them.

use std::ops::Range;
use std::sync::OnceLock;

use crate::{Code, Diagnostic, Diagnostics, encoding, limits};

/// One of the files in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// Offsets fit 32 bits because [`limits::FILE_BYTES`] is enforced before any span is made.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end.max(range.start) as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `other`, if that lies further on.
    pub fn to(self, other: Span) -> Self {
        Self { end: self.end.max(other.end), ..self }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.start <= self.end
    }
}

/// A line and a column, both counted from one. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// Every file that a diagnostic may point into.
#[derive(Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    /// Adds a file whose text is already known.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.0.push(Source { name: name.into(), text: text.into(), line_starts: OnceLock::new() });
        FileId(self.0.len() as u32 - 1)
    }

    /// Adds a file as an editor saved it. Reports, and gives `None`, if it is too large or not text.
    pub fn add_bytes(&mut self, name: &str, bytes: &[u8], report: &mut Diagnostics) -> Option<FileId> {
        if bytes.len() > limits::FILE_BYTES {
            let start = Span::new(self.add(name, ""), 0..0);
            let message = format!("this file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
            return report.fail(Diagnostic::new(Code::LimitExceeded, start, message));
        }
        let (text, fault) = encoding::decode(bytes);
        let file = self.add(name, text);
        match fault {
            None => Some(file),
            Some((range, message)) => report.fail(
                Diagnostic::new(Code::InvalidEncoding, Span::new(file, range), message)
                    .help("save the file as UTF-8"),
            ),
        }
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.0[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.0[file.0 as usize].text
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self.position_of(span.file, span.range().start)
    }

    /// Where a span ends: just past its last character.
    pub fn end_position(&self, span: Span) -> Position {
        self.position_of(span.file, span.range().end)
    }

    fn position_of(&self, file: FileId, offset: usize) -> Position {
        let (line, range) = self.line_at(file, offset);
        let text = self.text(file);
        let end = (offset..range.end).find(|&at| text.is_char_boundary(at)).unwrap_or(range.end);
        Position { line, column: text[range.start..end].chars().count() + 1 }
    }

    /// The number and the extent, without its line break, of the line that holds `offset`.
    pub(crate) fn line_at(&self, file: FileId, offset: usize) -> (usize, Range<usize>) {
        let Source { text, line_starts, .. } = &self.0[file.0 as usize];
        let starts = line_starts
            .get_or_init(|| [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect());
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1]..starts.get(line).map_or(text.len(), |next| next - 1))
    }
}
