//! Text for a comment on a pull request. Whatever it says stays text.

/// GitHub refuses a comment of more than 65,536 characters. The rest is for the closing lines, and
/// for what its sender adds.
pub const MOST_BYTES: usize = 60_000;

/// Formats a message, with its quotations as code. A quotation can hold backticks of its own, so it ends only at one
/// that ends a word.
pub fn inline(message: &str) -> String {
    // A line break would let the next line start a block of its own.
    let message = message.replace(['\r', '\n'], " ");
    let (mut out, mut rest) = (String::new(), message.as_str());
    while let Some((prose, quoted)) = rest.split_once('`') {
        let ends_word =
            |&tick: &usize| tick + 1 == quoted.len() || quoted[tick + 1..].starts_with([' ', ',', ':']);
        let Some(end) =
            quoted.match_indices('`').map(|(tick, _)| tick).filter(|&tick| tick > 0).find(ends_word)
        else {
            break;
        };
        out += &(escaped(prose) + &span(&quoted[..end]));
        rest = &quoted[end + 1..];
    }
    out + &escaped(rest)
}

fn escaped(prose: &str) -> String {
    let escape = |character| "\\`*_[]<>&|~$@#".contains(character).then_some('\\');
    prose.chars().flat_map(|character| escape(character).into_iter().chain([character])).collect()
}

pub fn span(code: &str) -> String {
    let (ticks, pad) = (ticks(code, 1), if code.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

/// A run of backticks that nothing in `code` can close.
pub fn ticks(code: &str, fewest: usize) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}
