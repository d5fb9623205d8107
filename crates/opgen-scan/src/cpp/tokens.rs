//! Splits C++ into tokens, so that a brace in a comment, a literal or a macro's body is never counted.

use std::ops::Range;

use logos::{Lexer, Logos};

use super::Condition;

#[derive(Logos)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
enum Token {
    #[regex(r"//([^\n\\]|\\[^\r]|\\\r\n?)*")]
    #[token("/*", |lexer| skip_past(lexer, "*/"))]
    Comment,
    #[token("#", directive)]
    Directive,
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    #[regex(r"\.?[0-9]([0-9A-Za-z_.']|[eEpP][+-])*")]
    #[regex(r#"(u8|[uUL])?"([^"\\\n]|\\[^\r]|\\\r\n?)*"[A-Za-z_]*"#)]
    #[regex(r"(u8|[uUL])?'([^'\\\n]|\\.)+'")]
    #[regex(r#"(u8|[uUL])?R""#, raw_string)]
    // `>>` stays two tokens, because it usually closes two templates.
    #[regex(r"::|->|&&|\|\||<<|[=!<]=|\+\+|--|\.\.\.")]
    #[regex(r"[!%&()*+,\-./:;<=>?\[\]^{|}~]")]
    Code,
}

fn skip_past(lexer: &mut Lexer<'_, Token>, end: &str) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |offset| offset + end.len()));
}

fn raw_string(lexer: &mut Lexer<'_, Token>) {
    if let Some((delimiter, _)) = lexer.remainder().split_once('(') {
        skip_past(lexer, &format!("){delimiter}\""));
    }
}

/// A directive goes on past a line end that is escaped or inside a block comment.
fn directive(lexer: &mut Lexer<'_, Token>) {
    let mut in_string = false;
    while let Some(next) = lexer.remainder().chars().next() {
        match lexer.remainder().as_bytes() {
            [b'\n', ..] => return,
            [b'\\', b'\r', b'\n', ..] => lexer.bump(3),
            [b'\\', b'\n' | b'"' | b'\\', ..] => lexer.bump(2),
            [b'/', b'/', ..] if !in_string => return,
            [b'/', b'*', ..] if !in_string => skip_past(lexer, "*/"),
            _ => {
                in_string ^= next == '"';
                lexer.bump(next.len_utf8());
            }
        }
    }
}

/// The tokens in every arm of every `#if`, with each directive as one token that starts with `#`.
pub fn lexemes(source: &str) -> impl Iterator<Item = &str> {
    let kept = Token::lexer(source)
        .spanned()
        .filter(|(token, _)| matches!(token, Ok(Token::Code | Token::Directive)));
    kept.filter_map(|(_, span)| source.get(span))
}

/// Where the current arm of an `#if` began.
struct Arm<'a> {
    start: usize,
    offset: usize,
    depth: isize,
    disabled: bool,
    /// The negated conditions of the earlier arms, and then its own.
    conditions: Vec<Condition<'a>>,
}

/// The bytes of an arm whose braces pair up, and what has to hold for it to be compiled.
pub type Region<'a> = (Range<usize>, Vec<Condition<'a>>);

/// Conditions can't be evaluated, so every arm of an `#if` is kept, with two exceptions: `#if 0`, and
/// arms that each open the same brace, of which only the last is kept so that braces still pair up.
pub fn read(source: &str) -> Vec<&str> {
    read_with_regions(source).0
}

pub fn read_with_regions(source: &str) -> (Vec<&str>, Vec<Region<'_>>) {
    let (mut tokens, mut regions) = (Vec::new(), Vec::new());
    let mut arms: Vec<Arm<'_>> = Vec::new();
    let mut depth = 0;
    for (token, span) in Token::lexer(source).spanned() {
        let Some(text) = source.get(span.clone()) else { continue };
        match token {
            Ok(Token::Code) => {
                depth += isize::from(text == "{") - isize::from(text == "}");
                tokens.push(text);
            }
            Ok(Token::Directive) => {
                let directive = text[1..].trim_start();
                let rest = directive.trim_start_matches(|c: char| c.is_ascii_alphabetic());
                let keyword = &directive[..directive.len() - rest.len()];
                let is_alternative = keyword.starts_with("el");
                let mut conditions = Vec::new();
                if (is_alternative || keyword == "endif")
                    && let Some(arm) = arms.pop()
                {
                    conditions.extend(arm.conditions.iter().map(|&own| Condition { holds: false, ..own }));
                    if arm.disabled || (is_alternative && arm.depth != depth) {
                        tokens.truncate(arm.start);
                        depth = arm.depth;
                    } else if arm.depth == depth {
                        regions.push((arm.offset..span.start, arm.conditions));
                    }
                }
                if is_alternative || keyword.starts_with("if") {
                    let mut words = rest.split_whitespace();
                    let disabled = words.next() == Some("0") && words.next() != Some("||");
                    let text = if matches!(keyword, "if" | "elif") { rest } else { directive };
                    conditions.extend((keyword != "else").then_some(Condition { text, holds: true }));
                    arms.push(Arm { start: tokens.len(), offset: span.end, depth, disabled, conditions });
                }
            }
            Ok(Token::Comment) | Err(()) => {}
        }
    }
    (tokens, regions)
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '$')
        && !token.contains(['"', '\''])
}

/// The index after the bracket that closes the one at `open`, or the end if none does.
pub fn after_group(tokens: &[&str], open: usize) -> usize {
    let (opener, closer) = match tokens.get(open) {
        Some(&"(") => ("(", ")"),
        Some(&"[") => ("[", "]"),
        Some(&"{") => ("{", "}"),
        _ => return tokens.len().min(open + 1),
    };
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate().skip(open) {
        depth += isize::from(token == opener) - isize::from(token == closer);
        if depth == 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// The index after the `>` that closes the `<` at `open`. There is none if that `<` is a comparison.
pub fn after_angles(tokens: &[&str], open: usize) -> Option<usize> {
    let (mut depth, mut index) = (0, open);
    loop {
        match *tokens.get(index)? {
            "<" => depth += 1,
            ">" if depth <= 1 => return (depth == 1).then_some(index + 1),
            ">" => depth -= 1,
            "?" | ")" => return None,
            "=" if tokens[..open].last() != Some(&"template") => return None,
            _ => {}
        }
        index = after_group(tokens, index);
    }
}

/// The indexes of the tokens that are inside no brackets or template arguments, openers included.
pub fn outermost<'a>(tokens: &'a [&str]) -> impl Iterator<Item = usize> + 'a {
    let next = |&index: &usize| match tokens.get(index) {
        Some(&"<") => after_angles(tokens, index).or(Some(index + 1)),
        _ => Some(after_group(tokens, index)),
    };
    std::iter::successors(Some(0), next).take_while(|&index| index < tokens.len())
}

/// What stands between the commas, inside the brackets that open at `open`.
pub fn items(tokens: &[&str], open: usize) -> impl Iterator<Item = Range<usize>> {
    let inside = tokens.get(open + 1..after_group(tokens, open) - 1).unwrap_or_default();
    let ends = outermost(inside).filter(|&index| inside[index] == ",").chain([inside.len()]);
    let mut start = open + 1;
    let items = ends.map(move |end| std::mem::replace(&mut start, open + end + 2)..open + end + 1);
    items.filter(|item| !item.is_empty())
}
