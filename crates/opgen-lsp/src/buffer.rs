//! A file's text, which converts between byte offsets and an editor's lines and columns.

use std::ops;

use gen_lsp_types::{Position, Range};

use crate::client::Encoding;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Every line break is held as `\n`, which moves no line and no column.
#[derive(Debug)]
pub struct Buffer {
    text: String,
    line_starts: Vec<usize>,
    encoding: Encoding,
    has_crlf: bool,
}

impl Buffer {
    pub fn new(text: String, encoding: Encoding) -> Self {
        let has_crlf = text.contains('\r');
        let text = if has_crlf { text.replace("\r\n", "\n").replace('\r', "\n") } else { text };
        let after_breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { line_starts: [0].into_iter().chain(after_breaks).collect(), text, encoding, has_crlf }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn edited(&self, range: Range, replacement: &str) -> Self {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        let text = [&self.text[..start.min(end)], replacement, &self.text[start.max(end)..]].concat();
        let edited = Self::new(text, self.encoding);
        Self { has_crlf: self.has_crlf || edited.has_crlf, ..edited }
    }

    /// Gives `text` the line breaks that the editor has in this file.
    pub fn with_own_breaks(&self, text: &str) -> String {
        if self.has_crlf { text.replace('\n', "\r\n") } else { text.to_owned() }
    }

    /// A position past the end of its line, or of the file, means that end. One inside a character means its start.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let line = self.line(line as usize);
        let mut column = 0;
        let holder = self.text[line.clone()].char_indices().find(|&(_, next)| {
            column += self.encoding.width(next);
            column > character
        });
        holder.map_or(line.end, |(offset, _)| line.start + offset)
    }

    /// Converts a diagnostic's position, whose column counts characters and skips a byte-order mark.
    pub fn offset_of(&self, opgen_syntax::Position { line, column }: opgen_syntax::Position) -> usize {
        let line = self.line(line - 1);
        let mut counted = self.text[line.clone()].char_indices().filter(|&(_, next)| next != BYTE_ORDER_MARK);
        counted.nth(column - 1).map_or(line.end, |(offset, _)| line.start + offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let start = self.line_starts[line];
        let before = self.text[start..].char_indices().take_while(|(next, _)| start + next < offset);
        Position {
            line: line as u32,
            character: before.map(|(_, character)| self.encoding.width(character)).sum(),
        }
    }

    pub fn range(&self, bytes: ops::Range<usize>) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// Returns the bytes of a line, without its line break.
    fn line(&self, line: usize) -> ops::Range<usize> {
        let start = self.line_starts.get(line).copied().unwrap_or(self.text.len());
        start..self.line_starts.get(line.saturating_add(1)).map_or(self.text.len(), |next| next - 1)
    }
}
