//! Cuts generated C++ into the pieces that stand side by side in its scopes.

use opgen_scan::cpp::{after_group, is_word, lexemes};
use opgen_scan::range_in;

use crate::text::keyword;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Directive,
    /// The head of a scope, with its `{`.
    Open,
    Close,
    /// It ends in a `;`, which may be all of it.
    Statement,
    /// A head and a body, with no `;` after it.
    Function,
    /// The definition of a struct or a class, with its `;`.
    Type,
}

pub struct Piece<'a> {
    pub shape: Shape,
    /// It runs from the first token to the last, so the comments between pieces are in none.
    pub text: &'a str,
    pub tokens: Vec<&'a str>,
    /// How many tokens come before the first `{` or `;`.
    head: usize,
}

impl<'a> Piece<'a> {
    pub fn head(&self) -> &[&'a str] {
        &self.tokens[..self.head]
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().copied().filter(|token| is_word(token))
    }

    /// The name of a [`Shape::Type`].
    pub fn type_name(&self) -> Option<&'a str> {
        let before_bases = self.head()[1..].iter().take_while(|&&token| !matches!(token, ":" | "final"));
        before_bases.last().copied().filter(|name| is_word(name))
    }

    /// How a message names it.
    pub fn start(&self) -> String {
        first_line(self.text)
    }
}

/// Every namespace is a scope, and so is whatever `is_scope` accepts, given a head and its body. The error is the
/// start of something that cannot be cut out whole.
pub fn pieces(text: &str, is_scope: impl Fn(&[&str], &[&str]) -> bool) -> Result<Vec<Piece<'_>>, String> {
    let tokens: Vec<&str> = lexemes(text).collect();
    let (mut pieces, mut start, mut open) = (Vec::new(), 0, Vec::new());
    while let Some(&first) = tokens.get(start) {
        let from = range_in(text, first).start;
        let refusal = || first_line(&text[from..]);
        let (shape, head, end) = cut(&tokens[start..], &is_scope).ok_or_else(refusal)?;
        let tokens = tokens[start..start + end].to_vec();
        match shape {
            Shape::Directive => {}
            Shape::Open => open.push(from),
            Shape::Close => _ = open.pop().ok_or_else(refusal)?,
            _ if !has_only_whole_conditionals(&tokens) => return Err(refusal()),
            _ => {}
        }
        let text = &text[from..range_in(text, tokens[end - 1]).end];
        pieces.push(Piece { shape, text, tokens, head });
        start += end;
    }
    open.pop().map_or(Ok(pieces), |from| Err(first_line(&text[from..])))
}

/// The shape of the first piece, the length of its head, and its length.
fn cut(tokens: &[&str], is_scope: impl Fn(&[&str], &[&str]) -> bool) -> Option<(Shape, usize, usize)> {
    match tokens {
        ["}", ..] => return Some((Shape::Close, 0, 1)),
        [first, ..] if first.starts_with('#') => return Some((Shape::Directive, 0, 1)),
        // These macros are pragmas.
        [first, "(", ..] if first.starts_with("C10_DIAGNOSTIC_") => {
            return Some((Shape::Directive, 0, after_group(tokens, 1)));
        }
        _ => {}
    }
    let mut index = 0;
    while !matches!(*tokens.get(index)?, "{" | ";") {
        if tokens[index] == "}" || tokens[index].starts_with('#') {
            return None;
        }
        index = after_group(tokens, index);
    }
    let (head, end) = (&tokens[..index], after_group(tokens, index));
    let with_semicolon = |shape| (tokens.get(end) == Some(&";")).then_some((shape, index, end + 1));
    match head {
        _ if tokens[index] == ";" => Some((Shape::Statement, index, end)),
        ["namespace", ..] => Some((Shape::Open, index, index + 1)),
        _ if is_scope(head, &tokens[index..end]) => Some((Shape::Open, index, index + 1)),
        [.., "="] => with_semicolon(Shape::Statement),
        ["struct" | "class", ..] => with_semicolon(Shape::Type),
        _ => Some((Shape::Function, index, end)),
    }
}

/// Any other directive inside a piece would have an effect on the pieces after it.
fn has_only_whole_conditionals(tokens: &[&str]) -> bool {
    let step = |depth: usize, keyword| match keyword {
        "if" | "ifdef" | "ifndef" => Some(depth + 1),
        "elif" | "else" => (depth > 0).then_some(depth),
        "endif" => depth.checked_sub(1),
        _ => None,
    };
    tokens.iter().filter_map(|token| keyword(token)).try_fold(0, step) == Some(0)
}

fn first_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().chars().take(80).collect()
}
