//! Characters that an input method or a word processor puts where ASCII was meant. They are hard
//! to see, so a reader that trips over one names it instead of saying what it expected.

use std::ops::Range;

use crate::{Code, Diagnostic, Span, Text};

/// A diagnostic for the first such character in `text`.
pub fn lookalike(text: &Text) -> Option<Diagnostic> {
    lookalike_in(text, |range| text.span_of(range))
}

pub(crate) fn lookalike_in(text: &str, span_of: impl Fn(Range<usize>) -> Span) -> Option<Diagnostic> {
    let (at, found, (kind, meant)) = text.char_indices().find_map(|(at, c)| Some((at, c, describe(c)?)))?;
    let message = format!("{kind} `{found}` (U+{:04X}) cannot stand here", found as u32);
    let help = match meant {
        None => "delete it".to_owned(),
        Some(' ') => "write an ordinary space".to_owned(),
        Some(meant) => format!("write the ASCII `{meant}`"),
    };
    Some(Diagnostic::new(Code::LookalikeCharacter, span_of(at..at + found.len_utf8()), message).help(help))
}

fn describe(c: char) -> Option<(&'static str, Option<char>)> {
    const FULL_WIDTH: &str = "the full-width character";
    Some(match c {
        '\u{ff01}'..='\u{ff5e}' => (FULL_WIDTH, char::from_u32(c as u32 - 0xfee0)),
        '、' => (FULL_WIDTH, Some(',')),
        '。' => (FULL_WIDTH, Some('.')),
        '【' => (FULL_WIDTH, Some('[')),
        '】' => (FULL_WIDTH, Some(']')),
        '《' => (FULL_WIDTH, Some('<')),
        '》' => (FULL_WIDTH, Some('>')),
        '\u{3000}' => ("the full-width space", Some(' ')),
        '‘' | '’' => ("the curly quote", Some('\'')),
        '“' | '”' => ("the curly quote", Some('"')),
        '–' | '—' | '−' => ("the typographic dash", Some('-')),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' => ("the invisible character", None),
        _ => return None,
    })
}
