//! Finds where each byte of a YAML scalar's value was written. Folding changes only white space, and
//! an escape gives one character, so the other characters of the two can be paired off in order.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quotes {
    None,
    Single,
    Double,
}

/// The file offset of each byte of `value`, where `written` stands at `start`.
pub(crate) fn align(value: &str, written: &str, start: usize, quotes: Quotes) -> Vec<u32> {
    let mut offsets = Vec::with_capacity(value.len());
    let mut end = usize::from(quotes != Quotes::None);
    // A block scalar's leading blank lines come before `written`.
    let unwritten = if written.starts_with(is_space) || quotes != Quotes::None {
        0
    } else {
        value.len() - value.trim_start_matches(is_space).len()
    };
    offsets.resize(unwritten, start.saturating_sub(1) as u32);
    for c in value[unwritten..].chars() {
        let place = if is_space(c) { None } else { next_visible(written, end, quotes) };
        // White space is placed just after what it follows.
        let Range { start: first, end: past } = place.clone().unwrap_or(end..end + 1);
        end = place.map_or(end, |place| place.end);
        let bytes = (first..first + c.len_utf8() - 1).chain([past - 1]);
        offsets.extend(bytes.map(|offset| (start + offset) as u32));
    }
    offsets
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// The next character or escape, from `at` on, that does not stand for white space.
fn next_visible(written: &str, mut offset: usize, quotes: Quotes) -> Option<Range<usize>> {
    loop {
        let rest = written.get(offset..)?;
        let (length, is_blank) = match (rest.chars().next()?, quotes) {
            ('\'', Quotes::Single) => (2, false),
            ('\\', Quotes::Double) => escape(rest)?,
            (c, _) => (c.len_utf8(), is_space(c)),
        };
        if !is_blank {
            return Some(offset..offset + length);
        }
        offset += length;
    }
}

/// The length of the escape that `text` starts with, and whether it gives white space or nothing.
fn escape(text: &str) -> Option<(usize, bool)> {
    let length = match text[1..].chars().next()? {
        'x' => 4,
        'u' => 6,
        'U' => 10,
        c => return Some((1 + c.len_utf8(), is_space(c) || matches!(c, 't' | 'n' | 'r'))),
    };
    Some(match char::from_u32(u32::from_str_radix(text.get(2..length)?, 16).ok()?) {
        Some(c) => (length, is_space(c)),
        // This is the first half of a surrogate pair, as JSON writes them.
        None => (2 * length, false),
    })
}
