//! A spec's text as its author saw it, whatever line breaks and spaces an editor put in.

use std::borrow::Cow;
use std::ops::Range;

use crate::Saved;

pub(crate) const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

const CHUNK: usize = 64;

/// The text, with plain line breaks and spaces, and the first place where it is damaged, if any.
pub(crate) fn text(saved: &Saved<'_>) -> (String, Option<(Range<usize>, String)>) {
    let (text, damaged) = (Cow::Borrowed(saved.text()), saved.is_damaged());
    let is_special =
        |c: char| (c.is_control() && c != '\n') || c == '\u{feff}' || NO_BREAK_SPACES.contains(&c);
    let suspects = text.as_bytes().chunks(CHUNK).enumerate().filter(|(_, chunk)| !is_ordinary(chunk));
    let mut starts =
        suspects.flat_map(|(at, _)| at * CHUNK..(at + 1) * CHUNK).filter_map(|at| text.get(at..));
    if !damaged && !starts.any(|rest| rest.starts_with(is_special)) {
        return (text.into_owned(), None);
    }
    let mut text = normalize(text);
    let is_control = |c: char| c.is_control() && c != '\n' && c != '\t';
    let first_bad =
        text.char_indices().find(|&(_, c)| is_control(c) || (damaged && c == char::REPLACEMENT_CHARACTER));
    let fault = first_bad.map(|(at, c)| {
        let message = if c.is_control() {
            format!("the control character U+{:04X} cannot stand in a spec", c as u32)
        } else {
            format!("this is not valid {}", saved.encoding())
        };
        (at..at + char::REPLACEMENT_CHARACTER.len_utf8(), message)
    });
    if fault.is_some() {
        // The text is now only quoted in a message, where control characters would drive the terminal.
        text = text.replace(is_control, "\u{fffd}");
    }
    (text, fault)
}

/// Whether these bytes of UTF-8 start no character that has to be replaced or refused. Most of a file is
/// like that, and a test with no early exit reads them many bytes at a time.
fn is_ordinary(bytes: &[u8]) -> bool {
    let starts_special = |byte: u8| matches!(byte, 0x00..=0x09 | 0x0b..=0x1f | 0x7f | 0xc2 | 0xe2 | 0xef);
    !bytes.iter().fold(false, |found, &byte| found | starts_special(byte))
}

fn normalize(mut text: Cow<'_, str>) -> String {
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if !text.is_ascii() {
        text = text.replace(NO_BREAK_SPACES, " ").replace('\u{feff}', "").into();
    }
    // DOS tools end a file with Ctrl-Z.
    text.trim_end_matches('\u{1a}').to_owned()
}
