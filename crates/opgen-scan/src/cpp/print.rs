//! Joins tokens with conventional spacing, so that generated text doesn't change when someone reformats
//! the source it was read from.

use super::tokens::{after_angles, is_word};

/// What decides the spaces around a token.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Operand,
    Open,
    Close,
    /// It has a space on each side.
    Binary,
    /// It has no space after it.
    Prefix,
    /// It has no space before it, like a comma or the `&` of a type.
    Suffix,
    /// It has no space on either side, like `::` and `.`.
    Joint,
}

/// Prints a type, which may be followed by a name. `&` and `*` stay with the type.
pub fn declaration(tokens: &[&str]) -> String {
    join(tokens, true)
}

pub fn expression(tokens: &[&str]) -> String {
    join(tokens, false)
}

fn join(tokens: &[&str], is_declaration: bool) -> String {
    let mut text = String::new();
    let mut previous = Role::Open;
    let mut template_ends = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let before = tokens[..index].last().copied().unwrap_or_default();
        let follows_value = matches!(previous, Role::Operand | Role::Close);
        let in_type = is_declaration || !template_ends.is_empty();
        let role = match token {
            "<" => after_angles(tokens, index).map_or(Role::Binary, |end| {
                template_ends.push(end - 1);
                Role::Open
            }),
            ">" if template_ends.pop_if(|end| *end == index).is_some() => Role::Close,
            "(" | "[" | "{" => Role::Open,
            ")" | "]" | "}" => Role::Close,
            "::" if !follows_value || before == "const" => Role::Prefix,
            "::" | "." | "->" => Role::Joint,
            "," | "..." => Role::Suffix,
            "&" | "&&" | "*" if in_type && before != "(" => Role::Suffix,
            "!" | "~" => Role::Prefix,
            "-" | "+" | "&" | "*" | "++" | "--" if !follows_value => Role::Prefix,
            _ if is_word(token) || token.contains(|c: char| c.is_ascii_digit() || c == '"' || c == '\'') => {
                Role::Operand
            }
            _ => Role::Binary,
        };
        let spaced = match (previous, role) {
            // These are the two halves of `>>` or `>=`.
            (Role::Binary, Role::Binary) => false,
            // Two signs must not fuse into `--`.
            (Role::Prefix, Role::Prefix) => before == token && matches!(token, "-" | "+"),
            (Role::Open | Role::Prefix | Role::Joint, _) | (_, Role::Close | Role::Suffix | Role::Joint) => {
                false
            }
            (_, Role::Open) => previous == Role::Binary || before == ",",
            _ => true,
        };
        if spaced {
            text.push(' ');
        }
        text.push_str(token);
        previous = role;
    }
    text
}
