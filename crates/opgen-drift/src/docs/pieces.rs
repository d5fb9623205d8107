//! Cuts a signature's text into its items, whatever strings and comments it has.

use std::ops::Range;

use opgen_scan::range_in;

/// They are written as `Tensor x` or as `x: Tensor`.
pub fn name_and_type(declaration: &str) -> Option<(&str, Option<&str>)> {
    let (head, annotation) =
        declaration.split_once(':').map_or((declaration, None), |(a, b)| (a, Some(b.trim())));
    let name = head.split_whitespace().next_back()?;
    let before = head[..range_in(head, name).start].trim();
    Some((name, annotation.or((!before.is_empty()).then_some(before))))
}

/// The items in the brackets that `text` starts with, without their comments, and what follows them.
pub fn bracketed(text: &str, open: char) -> Option<(Vec<&str>, &str)> {
    let inside = text.strip_prefix(open)?;
    let (mut items, mut item, mut depth) = (Vec::new(), None::<Range<usize>>, 0);
    for piece in pieces(inside) {
        let range = range_in(inside, piece);
        match piece {
            "," | "，" | ")" | "]" if depth == 0 => {
                items.extend(item.take().map(|item| &inside[item]));
                if matches!(piece, ")" | "]") {
                    return Some((items, &inside[range.end..]));
                }
                continue;
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth > 0 => depth -= 1,
            _ if is_comment(piece) || piece == "\\" || piece.trim().is_empty() => continue,
            _ => {}
        }
        item = Some(item.map_or(range.start, |item| item.start)..range.end);
    }
    None
}

/// Cuts a text into strings, comments and single characters.
pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (first, line) = (text.chars().next()?, text.lines().next()?);
        let length = match first {
            '"' | '\'' => line[1..].find(first).map_or(1, |end| end + 2),
            '/' if line.starts_with("/*") => text.find("*/").map_or(1, |end| end + 2),
            _ if is_comment(line) => line.len(),
            _ => first.len_utf8(),
        };
        let piece;
        (piece, text) = text.split_at(length);
        Some(piece)
    })
}

pub fn is_comment(piece: &str) -> bool {
    ["#", "//", "/*"].iter().any(|start| piece.starts_with(start))
}
