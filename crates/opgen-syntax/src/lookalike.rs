//! Characters that an input method or a word processor puts where ASCII was meant. They are hard
//! to see, so a reader that trips over one names it instead of saying what it expected.

use std::ops::Range;

use crate::{Code, Diagnostic, Fix, Span, Text, is_identifier};

/// A diagnostic for the first such character in `text`.
pub fn lookalike(text: &Text) -> Option<Diagnostic> {
    lookalike_in(text, |range| text.span_of(range))
}

pub(crate) fn lookalike_in(text: &str, span_of: impl Fn(Range<usize>) -> Span) -> Option<Diagnostic> {
    let (start, found, (kind, meant)) =
        text.char_indices().find_map(|(start, c)| Some((start, c, describe(c)?)))?;
    let message = format!("{kind} `{found}` (U+{:04X}) cannot stand here", found as u32);
    let help = match meant {
        None => "delete it".to_owned(),
        Some(' ') => "write an ordinary space".to_owned(),
        Some(meant) => format!("write the ASCII `{meant}`"),
    };
    let range = start..start + found.len_utf8();
    let span = span_of(range.clone());
    let diagnostic = Diagnostic::new(Code::LookalikeCharacter, span, message).help(help);
    let quoted = quoted_by(found, &text[range.end..]);
    let range = start..range.end + quoted.map_or(0, |inner| inner.len() + found.len_utf8());
    let edited = match span_of(range.clone()).range() {
        exact if exact.len() == range.len() => Span::new(span.file, exact),
        whole if whole.len() == text.len() => {
            Span::new(span.file, whole.start + range.start..whole.start + range.end)
        }
        _ => return Some(diagnostic),
    };
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_word = |c: char| c.is_alphabetic() && !c.is_ascii() && describe(c).is_none();
    let is_in_prose = before.ends_with(is_word) || after.starts_with(is_word);
    let (replacement, is_certain) = match (meant, quoted) {
        (Some(quote), Some(inner)) => (format!("{quote}{inner}{quote}"), true),
        (Some(':'), _) if ends_key(before, after) => (": ".to_owned(), true),
        // One quote leaves its partner open, and YAML may read a quote or a `#` as its own.
        (Some(mark @ ('\'' | '"' | '#')), _) => (mark.into(), false),
        _ => (meant.map(String::from).unwrap_or_default(), !is_in_prose),
    };
    // Within a string it is part of the value, and the fault lies elsewhere.
    let is_in_string = ['"', '\''].into_iter().any(|quote| before.matches(quote).count() % 2 == 1);
    Some(diagnostic.fix(Fix { span: edited, replacement, is_certain: is_certain && !is_in_string }))
}

/// The code between an opening curly quote and its partner.
fn quoted_by(opening: char, after: &str) -> Option<&str> {
    let (_, closing) = [('‘', '’'), ('“', '”')].into_iter().find(|(open, _)| *open == opening)?;
    let (inner, _) = after.split_once(closing)?;
    (inner.is_ascii() && !inner.contains(['\'', '"', '\\', '\n'])).then_some(inner)
}

/// A full-width colon brings its own space, and the ASCII one after a key needs one.
fn ends_key(before: &str, after: &str) -> bool {
    is_identifier(before.trim_start_matches([' ', '-'])) && after.starts_with(|c| !" :：".contains(c))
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
