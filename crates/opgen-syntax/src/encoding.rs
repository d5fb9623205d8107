//! The one place where a file's bytes become text, and where edited text becomes that file's bytes again.
//!
//! A file is Unicode, or else GBK if the detector says so of its values. In any other encoding, the bytes that are not
//! UTF-8 are carried along unread, so that they are allowed in a comment and survive an edit.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE, X_USER_DEFINED};

use crate::values;

/// Below this many characters, the detector often takes Big5, EUC-JP or EUC-KR for GBK.
const FEWEST_CHARACTERS: usize = 4;

/// The private characters that stand for unread bytes, one for each.
const UNREAD: RangeInclusive<char> = '\u{f780}'..='\u{f7ff}';

/// A file's bytes, with their encoding and the text that they decode to.
pub struct EncodedText<'a> {
    bytes: &'a [u8],
    mark: &'a [u8],
    encoding: &'static Encoding,
    text: Cow<'a, str>,
    pub(crate) is_damaged: bool,
}

impl<'a> EncodedText<'a> {
    pub fn read(bytes: &'a [u8]) -> Self {
        let (encoding, length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (mark, body) = bytes.split_at(length);
        let (text, is_damaged) = encoding.decode_without_bom_handling(body);
        let mut encoded = Self { bytes, mark, encoding, text, is_damaged };
        if is_damaged && encoding == UTF_8 {
            encoded.text = with_unread_bytes(body).into();
            if mark.is_empty() && encoded.has_values_in_gbk() {
                (encoded.text, encoded.is_damaged) = GB18030.decode_without_bom_handling(body);
                encoded.encoding = GB18030;
            }
        }
        encoded
    }

    /// The text keeps its own line breaks, so that it can be edited. It leaves out the byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of code, which unlike a spec may hold any character. Lines end in `\n`, and each unread byte is a
    /// replacement character.
    pub fn code(&self) -> String {
        let text = match self.text.contains('\r') {
            true => self.text.replace("\r\n", "\n").replace('\r', "\n"),
            false => self.text.to_string(),
        };
        if self.is_damaged { text.replace(|c| UNREAD.contains(&c), "\u{fffd}") } else { text }
    }

    pub fn encoding(&self) -> &'static str {
        if self.is_gbk() { GBK.name() } else { self.encoding.name() }
    }

    pub(crate) fn is_gbk(&self) -> bool {
        self.encoding == GB18030
    }

    /// A word of GBK can be valid UTF-8 too, in which it spells letters that take two bytes. Where the comments are in
    /// GBK, nothing tells which was meant.
    pub(crate) fn may_be_gbk(&self, value: &str) -> bool {
        self.is_damaged
            && !self.is_gbk()
            && value.chars().map(char::len_utf8).max() == Some(2)
            && guess(self.bytes) == GBK
    }

    /// Returns bytes that can follow lines of ASCII in another file. The byte-order mark is dropped, and UTF-16 becomes
    /// UTF-8.
    pub fn embedded(&self) -> &[u8] {
        if self.encoding.is_ascii_compatible() {
            &self.bytes[self.mark.len()..]
        } else {
            self.text.as_bytes()
        }
    }

    /// Encodes the `edited` text as this file is encoded. Returns `None` if that would change other bytes too.
    pub fn with_text(&self, edited: &str) -> Option<Vec<u8>> {
        if edited == self.text {
            return Some(self.bytes.to_vec());
        }
        (self.encode(&self.text) == self.bytes).then(|| self.encode(edited))
    }

    /// Returns the file's bytes with some ranges of `read` replaced. `read` is its text as diagnostics see it, with
    /// plain line breaks and spaces. The ranges are in order and do not overlap.
    pub fn with_edits(&self, read: &str, edits: &[(Range<usize>, &str)]) -> Option<Vec<u8>> {
        let (mut rest, mut edited) = (self.text(), String::with_capacity(self.text.len()));
        let mut done = 0;
        for (range, replacement) in edits {
            edited += take_like(&mut rest, read.get(done..range.start)?)?;
            take_like(&mut rest, read.get(range.clone())?)?;
            edited += replacement;
            done = range.end;
        }
        self.with_text(&(edited + rest))
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        let body = if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else if self.encoding == UTF_8 && self.is_damaged {
            original_bytes(text)
        } else {
            self.encoding.encode(text).0.into_owned()
        };
        [self.mark, &body].concat()
    }

    /// Comments may have been pasted from anywhere, so they count only where the values are too short to judge.
    fn has_values_in_gbk(&self) -> bool {
        let values: Vec<&str> =
            values::places(&self.text).into_iter().map(|range| &self.text[range]).collect();
        let is_utf8 = |value: &&str| !value.contains(|c| UNREAD.contains(&c));
        let is_chinese = |value: &str| value.chars().any(|c| c.len_utf8() > 2);
        if values.iter().all(is_utf8) || values.iter().copied().filter(is_utf8).any(is_chinese) {
            return false;
        }
        let is_enough = |bytes: &&[u8]| {
            let text = GB18030.decode_without_bom_handling(bytes).0;
            text.chars().filter(|c| !c.is_ascii()).count() >= FEWEST_CHARACTERS
        };
        let own = original_bytes(&(values.join("\n") + "\n"));
        [&own, self.bytes].into_iter().find(is_enough).is_some_and(|evidence| guess(evidence) == GBK)
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

fn with_unread_bytes(bytes: &[u8]) -> String {
    let read = |chunk: std::str::Utf8Chunk<'_>| {
        chunk.valid().to_owned() + &X_USER_DEFINED.decode_without_bom_handling(chunk.invalid()).0
    };
    bytes.utf8_chunks().map(read).collect()
}

fn original_bytes(text: &str) -> Vec<u8> {
    let write = |c: char| {
        let encoding = if UNREAD.contains(&c) { X_USER_DEFINED } else { UTF_8 };
        encoding.encode(c.encode_utf8(&mut [0; 4])).0.into_owned()
    };
    text.chars().flat_map(write).collect()
}

/// Removes and returns the start of `original` that was read as `read`.
fn take_like<'t>(original: &mut &'t str, read: &str) -> Option<&'t str> {
    let mut rest = *original;
    for character in read.chars() {
        if character != '\u{feff}' {
            rest = rest.trim_start_matches('\u{feff}');
        }
        rest = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(|_: char| true))?;
    }
    let taken = &original[..original.len() - rest.len()];
    *original = rest;
    Some(taken)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_JP, EUC_KR, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;
    use crate::{Code, Diagnostics, Sources, yaml};

    const PROSE: &str = "返回输入张量的相反数。";
    const OTHERS: [(&Encoding, &str); 6] = [
        (BIG5, "將輸入張量的每個元素取相反數，並且返回一個新的張量。功能許可"),
        (SHIFT_JIS, "入力テンソルの各要素の符号を反転し、表に出力します。"),
        (EUC_JP, "入力テンソルの各要素の符号を反転します。"),
        (EUC_KR, "입력 텐서의 각 요소의 부호를 바꿉니다."),
        (WINDOWS_1251, "Оператор считает сумму каждой строки"),
        (WINDOWS_1252, "écrit à Orléans"),
    ];

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    /// The value of the file's first key, or the error.
    fn value_in(bytes: &[u8]) -> Result<String, Code> {
        let (mut sources, mut report) = (Sources::default(), Diagnostics::default());
        let root = sources
            .add_bytes("a", bytes, &mut report)
            .and_then(|file| yaml::read(&sources, file, &mut report));
        let value = root
            .map(|root| sources.text(root.span.file)[root.as_map().unwrap()[0].1.span.range()].to_owned());
        value.ok_or_else(|| report.into_sorted().last().unwrap().code)
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = format!("# 自定义算子\nsummary: {PROSE}\n");
        let marked = format!("\u{feff}{clean}");
        let encoded: [Vec<u8>; 7] = [
            marked.clone().into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.replace(' ', "\u{a0}").into(),
            GB18030.encode(&clean).0.into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ];
        for bytes in encoded {
            assert_eq!(crate::plain::text(&EncodedText::read(&bytes)), (clean.clone(), None), "{bytes:?}");
        }
    }

    #[test]
    fn every_part_of_a_sentence_is_right_or_refused() {
        for (encoding, sentence) in OTHERS.into_iter().chain([(GBK, PROSE)]) {
            let characters: Vec<char> = sentence.chars().collect();
            for part in (1..=characters.len()).flat_map(|length| characters.windows(length)) {
                let value = format!("'{}'", String::from_iter(part));
                let line = format!("summary: {value}\n");
                let bytes = encoding.encode(&line).0;
                // No reader can tell that valid UTF-8 was meant as something else.
                if str::from_utf8(&bytes).is_err() {
                    let read = value_in(&bytes);
                    assert!(read == Ok(value) || read == Err(Code::InvalidEncoding), "{line}: {read:?}");
                }
            }
        }
    }

    #[test]
    fn a_comment_never_matters() {
        for (encoding, sentence) in OTHERS.into_iter().chain([(GBK, PROSE)]) {
            let comment = [b" # ", &*encoding.encode(sentence).0, b"\n"].concat();
            for (own, value) in [(UTF_8, "plain"), (UTF_8, PROSE), (GBK, PROSE)] {
                let line = own.encode(&format!("summary: {value}")).0.into_owned();
                let file = [&comment[..], &line, &comment, &comment].concat();
                assert_eq!(value_in(&file).as_deref(), Ok(value), "{}", encoding.name());
            }
        }
    }

    #[test]
    fn what_has_two_readings_is_refused() {
        let word_in_gbk = GBK.encode(&format!("# {PROSE}\nsummary: 模式\n")).0.into_owned();
        let mixed = [format!("a: {PROSE}{PROSE}\nb: ").as_bytes(), &GBK.encode(&PROSE.repeat(9)).0].concat();
        for bytes in [word_in_gbk, mixed, utf16("a: b\n", u16::to_le_bytes)] {
            assert_eq!(value_in(&bytes), Err(Code::InvalidEncoding));
        }
    }

    #[test]
    fn an_edit_keeps_all_other_bytes() {
        let in_gbk = GBK.encode(&format!("old: {PROSE}\n")).0.into_owned();
        let files: [&[u8]; 4] = [
            b"# \xcb\xe3\xd7\xd3\xa2\xe3\r\nold # \xb9\xa6",
            b"# caf\xe9\nold\n",
            b"\xef\xbb\xbfold\n\xfe\n\xff",
            &in_gbk,
        ];
        for bytes in files {
            let encoded = EncodedText::read(bytes);
            let start = bytes.windows(3).position(|window| window == b"old").unwrap();
            let expected = [&bytes[..start], b"new\nlines", &bytes[start + 3..], b"\nend"].concat();
            assert_eq!(
                encoded.with_text(&(encoded.text().replace("old", "new\nlines") + "\nend")),
                Some(expected)
            );
        }
        let wide = utf16("\u{feff}子\n", u16::to_be_bytes);
        assert_eq!(
            EncodedText::read(&wide).with_text("算子\n"),
            Some(utf16("\u{feff}算子\n", u16::to_be_bytes))
        );
        assert_eq!(EncodedText::read(&[&in_gbk[..], b"# \xff"].concat()).with_text("new"), None);
    }
}
