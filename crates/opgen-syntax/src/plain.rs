//! A spec's text as its author saw it, whatever line breaks and spaces an editor put in.

use std::borrow::Cow;
use std::ops::Range;

use crate::Saved;

pub(crate) const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// The text, with plain line breaks and spaces, and the first place where it is damaged, if any.
pub(crate) fn text(saved: &Saved<'_>) -> (String, Option<(Range<usize>, String)>) {
    let (mut text, damaged) = (normalize(saved.text().into()), saved.is_damaged());
    let is_control = |c: char| c.is_control() && c != '\n' && c != '\t';
    let first_bad =
        text.char_indices().find(|&(_, c)| is_control(c) || (damaged && c == char::REPLACEMENT_CHARACTER));
    let fault = first_bad.map(|(offset, c)| {
        let message = if c.is_control() {
            format!("the control character U+{:04X} cannot stand in a spec", c as u32)
        } else {
            format!("this is not valid {}", saved.encoding())
        };
        (offset..offset + char::REPLACEMENT_CHARACTER.len_utf8(), message)
    });
    if fault.is_some() {
        // The text is now only quoted in a message, where control characters would drive the terminal.
        text = text.replace(is_control, "\u{fffd}");
    }
    (text, fault)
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
