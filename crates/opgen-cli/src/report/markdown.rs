//! Text for a comment on a pull request. Whatever it says stays text.

use opgen_emit::markdown::{escaped, span};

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
