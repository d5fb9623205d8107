//! Turns a file, however an editor saved it, into the text that its author saw.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, GB18030, UTF_8, UTF_16BE, UTF_16LE};

pub(crate) const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

const CHUNK: usize = 64;

/// The text, with plain line breaks and spaces, and the first place where it is damaged, if any.
pub(crate) fn decode(bytes: &[u8]) -> (String, Option<(Range<usize>, String)>) {
    let (text, encoding, damaged) = guess(bytes).decode(bytes);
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
            format!("this is not valid {}", encoding.name())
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

/// The encoding of a file with no byte-order mark. A mark, when there is one, overrides this.
fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=0x7f, 0, ..] => return UTF_16LE,
        [0, 1..=0x7f, ..] => return UTF_16BE,
        _ => {}
    }
    if std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // Damaged UTF-8 often decodes as GBK too, into nonsense. Most of its wide characters are sound.
    let (mut sound, mut damaged) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| c.len_utf8() > 2).count();
        damaged += usize::from(!chunk.invalid().is_empty());
    }
    let is_gbk =
        sound <= damaged && GB18030.decode_without_bom_handling_and_without_replacement(bytes).is_some();
    if is_gbk { GB18030 } else { UTF_8 }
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

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "# 自定义算子\ncustom: []\n";

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let utf16 =
            |text: &str, to_bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(to_bytes).collect();
        let marked = format!("\u{feff}{CLEAN}");
        let saved: [Vec<u8>; 9] = [
            marked.clone().into(),
            CLEAN.replace('\n', "\r\n").into(),
            CLEAN.replace('\n', "\r").into(),
            CLEAN.replace(' ', "\u{a0}").into(),
            GB18030.encode(CLEAN).0.into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(CLEAN, u16::to_le_bytes),
            utf16(CLEAN, u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), (CLEAN.to_owned(), None), "{bytes:?}");
        }
    }

    #[test]
    fn damaged_utf8_is_not_read_as_gbk() {
        let bytes = ["# 自定义算子啊".as_bytes(), b"\xb0\xa1\n"].concat();
        assert_eq!(decode(&bytes).1.unwrap().1, "this is not valid UTF-8");
    }
}
