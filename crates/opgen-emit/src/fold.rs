//! Breaks long lines of code, so that templates need not think about width. Only white space is
//! added, and in Python a trailing comma. A line's shape depends on that line alone, which keeps
//! diffs small.

use std::ops::Range;

const WIDTH: usize = 120;
const INDENT: usize = 4;

/// The bytes at which a scan has to stop. A table is quicker than a comparison with each, and a scan that
/// stops at fewer is quicker still.
struct Stops([bool; 256]);

const BRACKETS: Stops = Stops::of(b"");
const COMMAS: Stops = Stops::of(b"<>,");
const SPACES: Stops = Stops::of(b"<> ");

impl Stops {
    /// Every scan stops at brackets, and where a string or a comment may start.
    const fn of(more: &[u8]) -> Self {
        Self([false; 256]).with(b"()[]{}\"'#/").with(more)
    }

    const fn with(mut self, mut marks: &[u8]) -> Self {
        while let [mark, rest @ ..] = marks {
            (self.0[*mark as usize], marks) = (true, rest);
        }
        self
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Cpp,
    Python,
}

pub(crate) fn fold(code: &str, language: Language) -> String {
    let mut folder = Folder { out: String::with_capacity(code.len() + code.len() / 4), language };
    let unended = (!code.is_empty() && !code.ends_with('\n')).then_some(code.len());
    let (mut copied, mut start) = (0, 0);
    for end in memchr::memchr_iter(b'\n', code.as_bytes()).chain(unended) {
        let line = &code[start..end];
        if line.len() > WIDTH && can_break(line) {
            let text = line.trim_start_matches(' ');
            folder.out.push_str(&code[copied..start]);
            folder.fold(line.len() - text.len(), text, "");
            copied = end + 1;
        }
        start = end + 1;
    }
    if copied < start {
        folder.out.extend([&code[copied..start - 1], "\n"]);
    }
    folder.out
}

/// Comments, directives and the lines of a macro cannot be broken, since a line break ends them.
fn can_break(line: &str) -> bool {
    let text = line.trim_start_matches(' ');
    !(text.starts_with('#') || text.starts_with("//") || text.ends_with('\\'))
}

struct Folder {
    out: String,
    language: Language,
}

impl Folder {
    /// Writes `text` and then `suffix`, on as many lines as they need.
    fn fold(&mut self, indent: usize, text: &str, suffix: &str) {
        let fits = indent + text.len() + suffix.len() <= WIDTH;
        let Some(inside) = (!fits).then(|| self.widest_brackets(text)).flatten() else {
            return self.line(indent, &[text, suffix]);
        };
        let (head, tail) = (&text[..inside.start], [&text[inside.end..], suffix].concat());
        let contents = &text[inside];
        self.line(indent, &[head]);
        match self.language {
            Language::Cpp => self.items(indent + INDENT, contents, &tail),
            Language::Python => {
                self.items(indent + INDENT, contents, "");
                self.line(indent, &[&tail]);
            }
        }
    }

    /// Writes the items on one line if they fit. Otherwise plain names fill lines, and anything longer gets a line of
    /// its own.
    fn items(&mut self, indent: usize, contents: &str, suffix: &str) {
        if indent + contents.len() + suffix.len() <= WIDTH {
            return self.line(indent, &[contents, suffix]);
        }
        let mut items = self.split(contents, &COMMAS, &[", "]);
        let is_list = items.len() > 1;
        if !is_list {
            items = self.split(contents, &SPACES, &[" && ", " || ", " and ", " or "]);
        }
        let suffix = if is_list && self.language == Language::Python { "," } else { suffix };
        let fills = self.language == Language::Cpp
            && items
                .iter()
                .all(|item| item.starts_with('"') || !item.trim_end_matches([' ', '&', '|']).contains(' '));
        let mut start = 0;
        let mut end = 0;
        for (offset, item) in items.iter().enumerate() {
            let last_suffix = if offset + 1 == items.len() { suffix.len() } else { 0 };
            if end > start && (!fills || indent + end - start + item.trim_end().len() + last_suffix > WIDTH) {
                self.fold(indent, contents[start..end].trim_end(), "");
                start = end;
            }
            end += item.len();
        }
        self.fold(indent, &contents[start..], suffix);
    }

    fn line(&mut self, indent: usize, parts: &[&str]) {
        (0..indent / INDENT).for_each(|_| self.out.push_str("    "));
        self.out.extend(std::iter::repeat_n(' ', indent % INDENT));
        parts.iter().for_each(|part| self.out.push_str(part));
        self.out.push('\n');
    }

    /// Finds the contents of the longest outermost pair of brackets.
    fn widest_brackets(&self, text: &str) -> Option<Range<usize>> {
        let (mut open, mut widest) = (0, 0..0);
        self.scan(text, &BRACKETS, |offset, byte| match byte {
            b'(' | b'[' | b'{' => open = offset + 1,
            b')' | b']' | b'}' if open > 0 && offset - open > widest.len() => widest = open..offset,
            _ => {}
        });
        (!widest.is_empty()).then_some(widest)
    }

    /// Splits after each separator that no bracket or template argument list encloses.
    fn split<'a>(&self, text: &'a str, stops: &Stops, separators: &[&str]) -> Vec<&'a str> {
        let (mut parts, mut start, mut angles) = (Vec::with_capacity(16), 0, 0_usize);
        let bytes = text.as_bytes();
        self.scan(text, stops, |offset, byte| match byte {
            b'<' if offset > 0 && bytes[offset - 1] != b' ' => angles += 1,
            b'>' => angles = angles.saturating_sub(1),
            b',' | b' ' if angles == 0 && offset >= start => {
                if let Some(separator) =
                    separators.iter().find(|separator| bytes[offset..].starts_with(separator.as_bytes()))
                {
                    parts.push(&text[start..offset + separator.len()]);
                    start = offset + separator.len();
                }
            }
            _ => {}
        });
        parts.push(&text[start..]);
        parts
    }

    /// Visits the outermost brackets, and the punctuation outside them that is in no string or comment.
    fn scan(&self, text: &str, stops: &Stops, mut visit: impl FnMut(usize, u8)) {
        let bytes = text.as_bytes();
        let (mut offset, mut depth) = (0, 0_usize);
        let next = |from: usize| bytes.get(from..)?.iter().position(|&byte| stops.0[usize::from(byte)]);
        while let Some(skipped) = next(offset) {
            offset += skipped;
            let byte = bytes[offset];
            match byte {
                b'"' | b'\'' => {
                    offset += 1;
                    while bytes.get(offset).is_some_and(|&inner| inner != byte) {
                        offset += if bytes[offset] == b'\\' { 2 } else { 1 };
                    }
                }
                b'#' if self.language == Language::Python => return,
                b'/' if self.language == Language::Cpp && bytes.get(offset + 1) == Some(&b'/') => return,
                b'/' if self.language == Language::Cpp && bytes.get(offset + 1) == Some(&b'*') => {
                    offset += text[offset + 2..].find("*/").map_or(text.len(), |end| end + 3);
                }
                _ => {
                    depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
                    if depth == 0 {
                        visit(offset, byte);
                    }
                    depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                }
            }
            offset += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn parameters_get_a_line_each_and_names_fill_lines() {
        let (a, b) = ("a".repeat(50), "b".repeat(50));
        let declaration = format!("void f(std::array<bool, 3> {a}, int {b});");
        assert_eq!(
            fold(&declaration, Language::Cpp),
            format!("void f(\n    std::array<bool, 3> {a},\n    int {b});\n")
        );
        assert_eq!(
            fold(&format!("f({a}, {b}, {a});"), Language::Cpp),
            format!("f(\n    {a}, {b},\n    {a});\n")
        );
        assert_eq!(
            fold(&format!("f({a}, {b}, {a})"), Language::Python),
            format!("f(\n    {a},\n    {b},\n    {a},\n)\n")
        );
    }

    #[test]
    fn strings_stay_whole() {
        let string = format!("\"{}\"", "a, (b\\\", ".repeat(20));
        assert!(fold(&format!("f({string}, x);"), Language::Cpp).contains(&string));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_white_space_changes(line in "([a-c(){}<>\"'\\\\/*算]|, | && ){100,300}") {
            let squeezed = |text: &str| text.replace([' ', '\n'], "");
            prop_assert_eq!(squeezed(&fold(&line, Language::Cpp)), squeezed(&line));
        }
    }
}
