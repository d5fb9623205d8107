//! The one place where a file's bytes become text, and where edited text becomes that file's bytes again.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Where most files for Ascend are written. A comment of a few characters fits many encodings.
const REGION: &[u8] = b"cn";

/// A file as an editor saved it.
pub struct Saved<'a> {
    bytes: &'a [u8],
    encoding: &'static Encoding,
    text: Cow<'a, str>,
    is_damaged: bool,
}

impl<'a> Saved<'a> {
    pub fn read(bytes: &'a [u8]) -> Self {
        let encoding = detect(bytes);
        let (text, is_damaged) = encoding.decode_without_bom_handling(bytes);
        Self { bytes, encoding, text, is_damaged }
    }

    /// With its own line breaks, and its byte-order mark if it has one.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of code, which unlike a spec may hold any character: no mark, and `\n` for `\r\n`.
    pub fn code(&self) -> String {
        self.unmarked().replace("\r\n", "\n")
    }

    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    pub(crate) fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    /// For a file that is not Unicode: the first line that shows it, counted from zero.
    pub(crate) fn first_legacy_line(&self) -> Option<usize> {
        let sound = (!self.is_unicode()).then(|| Encoding::utf8_valid_up_to(self.bytes))?;
        Some(self.bytes[..sound].iter().filter(|&&byte| byte == b'\n').count())
    }

    /// The bytes, to stand after lines of ASCII in another file. A byte-order mark cannot stand there,
    /// and neither can UTF-16, which becomes UTF-8.
    pub fn embedded(&self) -> &[u8] {
        match self.encoding.is_ascii_compatible() {
            true => &self.bytes[Encoding::for_bom(self.bytes).map_or(0, |(_, length)| length)..],
            false => self.unmarked().as_bytes(),
        }
    }

    /// The file once its text is `edited`. A line that stays keeps its bytes, even if they were misread.
    /// `None` if a new line cannot be written in the file's encoding.
    pub fn with_text(&self, edited: &str) -> Option<Vec<u8>> {
        if edited == self.text {
            return Some(self.bytes.to_vec());
        }
        if !self.encoding.is_ascii_compatible() {
            let unit = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return (!self.is_damaged).then(|| edited.encode_utf16().flat_map(unit).collect());
        }
        if self.encoding == UTF_8 && !self.is_damaged {
            return Some(edited.into());
        }
        // No such encoding has a line break's byte inside a character, so lines pair up.
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let mut kept: HashMap<&str, VecDeque<&[u8]>> = HashMap::new();
        for (line, bytes) in self.text.split(['\n', '\r']).zip(self.bytes.split(is_break)) {
            kept.entry(line).or_default().push_back(bytes);
        }
        let mut breaks = edited.bytes().filter(is_break);
        let mut bytes = Vec::with_capacity(edited.len());
        for line in edited.split(['\n', '\r']) {
            match kept.get_mut(line).and_then(VecDeque::pop_front) {
                Some(old) => bytes.extend(old),
                None => bytes.extend(self.encode(line)?.iter()),
            }
            bytes.extend(breaks.next());
        }
        Some(bytes)
    }

    /// The file once some ranges of `read` are replaced. That is its text as diagnostics see it, with
    /// plain line breaks and spaces, and no mark. The ranges are in order, and apart.
    pub fn with_edits(&self, read: &str, edits: &[(Range<usize>, &str)]) -> Option<Vec<u8>> {
        let (mut rest, mut edited) = (self.text(), String::with_capacity(self.text.len()));
        let mut done = 0;
        for (range, replacement) in edits {
            edited += take_like(&mut rest, read.get(done..range.start)?)?;
            let unmarked = rest.trim_start_matches('\u{feff}');
            edited += &rest[..rest.len() - unmarked.len()];
            rest = unmarked;
            take_like(&mut rest, read.get(range.clone())?)?;
            edited += replacement;
            done = range.end;
        }
        self.with_text(&(edited + rest))
    }

    fn encode<'t>(&self, line: &'t str) -> Option<Cow<'t, [u8]>> {
        let (bytes, _, is_unmappable) = self.encoding.encode(line);
        (!is_unmappable && !line.contains(char::REPLACEMENT_CHARACTER)).then_some(bytes)
    }

    fn unmarked(&self) -> &str {
        self.text.trim_start_matches('\u{feff}')
    }

    fn is_unicode(&self) -> bool {
        self.encoding.output_encoding() == UTF_8
    }
}

/// Takes from the start of `saved` the part that was read as `read`.
fn take_like<'t>(saved: &mut &'t str, read: &str) -> Option<&'t str> {
    let mut rest = *saved;
    for character in read.chars() {
        if character != '\u{feff}' {
            rest = rest.trim_start_matches('\u{feff}');
        }
        rest = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(|_: char| true))?;
    }
    let taken = &saved[..saved.len() - rest.len()];
    *saved = rest;
    Some(taken)
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) => marked,
        // UTF-16 with no mark, as section 5.2 of YAML 1.2 defines it.
        (None, [1..=0x7f, 0, ..]) => UTF_16LE,
        (None, [0, 1..=0x7f, ..]) => UTF_16BE,
        _ if Encoding::utf8_valid_up_to(bytes) == bytes.len() => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(Some(REGION), Utf8Detection::Deny)
        }
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GB18030, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    const CLEAN: &str = "# 自定义算子\ncustom: []\n";

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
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
            assert_eq!(crate::plain::text(&Saved::read(&bytes)), (CLEAN.to_owned(), None), "{bytes:?}");
        }
    }

    #[test]
    fn a_word_of_gbk_is_enough() {
        for word in ["和", "算子", "输入", "求和", "张量", "归一化", "激活函数", "（可选）", "矩阵乘𠀀"]
        {
            let text = format!("doc: {{summary: {word}}}\n");
            assert_eq!(Saved::read(&GB18030.encode(&text).0).text(), text);
        }
    }

    #[test]
    fn what_cannot_be_gbk_is_detected() {
        for (encoding, text) in [
            (WINDOWS_1251, "# Оператор считает сумму каждой строки\n"),
            (WINDOWS_1252, "# écrit par René à Orléans\n"),
        ] {
            let bytes = encoding.encode(text).0;
            let saved = Saved::read(&bytes);
            assert_eq!((saved.encoding(), saved.text()), (encoding.name(), text));
        }
    }

    #[test]
    fn an_edit_keeps_the_bytes_of_other_lines() {
        // The euro sign has two spellings in GBK, and the last file is damaged UTF-8.
        let files: [&[u8]; 3] = [
            b"# \xcb\xe3\xd7\xd3\xa2\xe3\r\nold\n# \xb9\xa6",
            b"# caf\xe9\nold\n",
            b"\xef\xbb\xbf\xff\nold\n\xfe\n\xff",
        ];
        for bytes in files {
            let saved = Saved::read(bytes);
            let start = bytes.windows(3).position(|window| window == b"old").unwrap();
            let expected = [&bytes[..start], b"new\nlines", &bytes[start + 3..], b"\nend"].concat();
            assert_eq!(
                saved.with_text(&(saved.text().replace("old", "new\nlines") + "\nend")),
                Some(expected)
            );
        }
        let wide = utf16("\u{feff}算\n", u16::to_be_bytes);
        assert_eq!(
            Saved::read(&wide).with_text("\u{feff}算\n子"),
            Some(utf16("\u{feff}算\n子", u16::to_be_bytes))
        );
        assert_eq!(Saved::read(files[1]).with_text("算子"), None);
    }
}
