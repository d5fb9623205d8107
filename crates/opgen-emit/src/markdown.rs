//! Everything that is spelt in Markdown. Whatever a text says, it stays text.

/// Escapes text for the middle of a line.
pub fn escaped(text: &str) -> String {
    let escape = |(at, character): (usize, char)| {
        // Within a word, `_` starts no emphasis.
        let is_in_word = character == '_'
            && text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric);
        let is_markup = "\\`*_[]<>&|~^$@#".contains(character) && !is_in_word;
        is_markup.then_some('\\').into_iter().chain([character])
    };
    text.char_indices().flat_map(escape).collect()
}

/// Escapes whole lines. A blank one still parts two paragraphs, and no other starts a block of its own.
pub(crate) fn paragraphs(text: &str) -> String {
    let line = |line: &str| {
        let mut line = escaped(line.trim());
        let digits = line.find(|it: char| !it.is_ascii_digit()).unwrap_or(line.len());
        let marks: &[char] = if digits == 0 { &['-', '+', '=', ':'] } else { &['.', ')'] };
        let is_decimal = line[digits..].chars().nth(1).is_some_and(|it| it.is_ascii_digit());
        if line[digits..].starts_with(marks) && !is_decimal {
            line.insert(digits, '\\');
        }
        line
    };
    text.trim().replace("\r\n", "\n").split(['\n', '\r']).map(line).collect::<Vec<_>>().join("\n")
}

pub fn span(code: &str) -> String {
    let (ticks, pad) = (ticks(code, 1), if code.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

/// A fenced block, with no line break after it.
pub fn block(language: &str, code: &str) -> String {
    let fence = ticks(code, 3);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end_matches('\n'))
}

/// A run of backticks that nothing in `code` can close.
fn ticks(code: &str, fewest: usize) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}
