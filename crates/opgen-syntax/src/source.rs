//! The files of a run, and the lines and columns of places within them.

use std::ops::Range;
use std::sync::OnceLock;

use crate::{Code, Diagnostic, Diagnostics, EncodedText, FileId, Span, limits, plain, values};

const ADVICE: &str = "save the file as UTF-8";

/// A line and a column, both counted from one. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// Every file that a diagnostic may point into.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    /// Adds a file whose text is already known.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.0.push(Source { name: name.into(), text: text.into(), line_starts: OnceLock::new() });
        FileId(self.0.len() as u32 - 1)
    }

    /// Decodes and adds a spec file. If it is too large or not text, this reports so and returns `None`.
    pub fn add_bytes(&mut self, name: &str, bytes: &[u8], report: &mut Diagnostics) -> Option<FileId> {
        let encoded = self.read(name, bytes, report)?;
        let (text, fault) = plain::text(&encoded);
        let file = self.add(name, text);
        if encoded.is_gbk() {
            self.warn_of_gbk(file, report);
        }
        if let Some((range, message)) = fault {
            let fault = Diagnostic::new(Code::InvalidEncoding, Span::new(file, range), message);
            return report.fail(fault.help(ADVICE));
        }
        Some(file)
    }

    /// Works like [`Sources::add_bytes`] for hand-written code, which may hold any character.
    pub fn add_code(&mut self, name: &str, bytes: &[u8], report: &mut Diagnostics) -> Option<FileId> {
        let encoded = self.read(name, bytes, report)?;
        Some(self.add(name, encoded.code()))
    }

    fn read<'a>(&mut self, name: &str, bytes: &'a [u8], report: &mut Diagnostics) -> Option<EncodedText<'a>> {
        if bytes.len() > limits::FILE_BYTES {
            let start = Span::new(self.add(name, ""), 0..0);
            let message = format!("this file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
            return report.fail(Diagnostic::new(Code::LimitExceeded, start, message));
        }
        Some(EncodedText::read(bytes))
    }

    fn warn_of_gbk(&self, file: FileId, report: &mut Diagnostics) {
        let text = self.text(file);
        let first = values::places(text).into_iter().find(|range| !text[range.clone()].is_ascii());
        let (span, message) =
            (Span::new(file, first.unwrap_or_default()), "this file is not Unicode, and was read as GBK");
        report.push(Diagnostic::new(Code::LegacyEncoding, span, message).help(ADVICE));
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.0[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.0[file.0 as usize].text
    }

    /// Each file's name and text.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|source| (source.name.as_str(), source.text.as_str()))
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
        let end = (offset..range.end).find(|&boundary| text.is_char_boundary(boundary)).unwrap_or(range.end);
        Position { line, column: text[range.start..end].chars().count() + 1 }
    }

    /// The number and the extent, without its line break, of the line that holds `offset`.
    pub(crate) fn line_at(&self, file: FileId, offset: usize) -> (usize, Range<usize>) {
        let Source { text, line_starts, .. } = &self.0[file.0 as usize];
        let starts = line_starts.get_or_init(|| {
            [0].into_iter().chain(text.match_indices('\n').map(|(newline, _)| newline + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1]..starts.get(line).map_or(text.len(), |next| next - 1))
    }
}
