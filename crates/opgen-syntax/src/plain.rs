//! A spec's text as its author saw it, whatever line breaks and spaces an editor put in.

use std::ops::Range;

use crate::{EncodedText, values};

pub(crate) const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// The text, with plain line breaks and spaces, and the first place where it is damaged, if any.
pub(crate) fn text(encoded: &EncodedText<'_>) -> (String, Option<(Range<usize>, String)>) {
    let mut text = normalize(encoded.code());
    if encoded.is_damaged {
        // An unread comment can hold a control character by chance, which the parser would refuse.
        text = text.replace(|c: char| c.is_control() && !c.is_ascii(), "\u{fffd}");
    }
    let is_control = |c: char| c.is_control() && c != '\n' && c != '\t';
    // A scan of bytes with no early exit is many times as quick. 0xc2 starts each control character past ASCII.
    let may_be_control =
        |byte: u8| (byte.is_ascii_control() && byte != b'\n' && byte != b'\t') || byte == 0xc2;
    let is_suspect = text.bytes().fold(false, |any, byte| any | may_be_control(byte));
    let Some((offset, control)) =
        is_suspect.then(|| text.char_indices().find(|&(_, c)| is_control(c))).flatten()
    else {
        let fault = encoded.is_damaged.then(|| unread_value(encoded, &text)).flatten();
        return (text, fault);
    };
    let message = match control {
        '\0' => "this file has zero bytes, as UTF-16 with no byte-order mark does".to_owned(),
        _ => format!("the control character U+{:04X} cannot stand in a spec", control as u32),
    };
    // The text is now only quoted in a message, where control characters would drive the terminal.
    let place = offset..offset + char::REPLACEMENT_CHARACTER.len_utf8();
    (text.replace(is_control, "\u{fffd}"), Some((place, message)))
}

fn unread_value(encoded: &EncodedText<'_>, text: &str) -> Option<(Range<usize>, String)> {
    let values = values::places(text);
    let unread = values.iter().find(|range| text[(*range).clone()].contains(char::REPLACEMENT_CHARACTER));
    if let Some(range) = unread {
        let message = match encoded.encoding() {
            "UTF-8" => "this text is not UTF-8, and its encoding cannot be told for certain".to_owned(),
            encoding => format!("this text is not valid {encoding}"),
        };
        return Some((range.clone(), message));
    }
    let doubtful = encoded.may_be_gbk(&values.iter().map(|range| &text[range.clone()]).collect::<String>());
    let range = values.into_iter().find(|range| doubtful && !text[range.clone()].is_ascii())?;
    Some((range, "this text may be UTF-8, or GBK as the file's comments are".to_owned()))
}

fn normalize(mut text: String) -> String {
    if NO_BREAK_SPACES.iter().chain(&['\u{feff}']).any(|&c| text.contains(c)) {
        text = text.replace(NO_BREAK_SPACES, " ").replace('\u{feff}', "");
    }
    // DOS tools end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    text
}
