//! A C++ file as the preprocessor reads it: code, and directives.

use opgen_scan::cpp::{is_word, lexemes};
use opgen_scan::range_in;

/// This token stands in the code for each `#include`.
pub const INCLUDE: &str = "#include";

#[derive(Clone)]
pub struct Include {
    pub target: Target,
    /// Whether it is outside every `#if` but the include guard.
    pub is_certain: bool,
}

#[derive(Clone)]
pub enum Target {
    Quoted(String),
    Angled(String),
    /// The header of an `#include_next`.
    Next(String),
    Macro(String),
}

#[derive(Default)]
pub struct Tokens<'a> {
    pub code: Vec<&'a str>,
    /// What follows each `#define`.
    pub definitions: Vec<Vec<&'a str>>,
}

/// Joins continued lines, since a `\` can stand in the middle of a name.
pub fn spliced(bytes: &[u8]) -> String {
    let text = opgen_syntax::EncodedText::read(bytes).code();
    let mut joined = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        joined += line.trim_ascii_end().strip_suffix('\\').unwrap_or(line);
    }
    joined
}

pub fn tokens(text: &str) -> Tokens<'_> {
    let mut tokens = Tokens::default();
    for lexeme in lexemes(text) {
        match directive(lexeme) {
            None => tokens.code.push(lexeme),
            Some(("define", rest)) => tokens.definitions.push(definition(rest)),
            Some(("include" | "include_next" | "import", _)) => tokens.code.push(INCLUDE),
            Some(_) => {}
        }
    }
    tokens
}

pub fn includes(text: &str) -> Vec<Include> {
    let (mut includes, mut depth) = (Vec::new(), 0);
    let has_guard = lexemes(text).next().and_then(directive).is_some_and(|(keyword, _)| keyword == "ifndef");
    for (keyword, rest) in lexemes(text).filter_map(directive) {
        match keyword {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth -= 1,
            "include" | "include_next" | "import" => includes.extend(
                target(keyword, rest)
                    .map(|target| Include { target, is_certain: depth <= i32::from(has_guard) }),
            ),
            _ => {}
        }
    }
    includes
}

/// Gives the keyword of a directive, such as `define`.
pub fn keyword(lexeme: &str) -> Option<&str> {
    Some(directive(lexeme)?.0)
}

/// The keyword, and what follows it.
fn directive(lexeme: &str) -> Option<(&str, &str)> {
    let line = lexeme.strip_prefix('#')?;
    let keyword = lexemes(line).next().unwrap_or(line);
    Some((keyword, &line[range_in(line, keyword).end..]))
}

fn target(keyword: &str, rest: &str) -> Option<Target> {
    let first = lexemes(rest).next()?;
    if is_word(first) {
        return Some(Target::Macro(first.to_owned()));
    }
    let name = rest[range_in(rest, first).start..].get(1..)?.split(['"', '>']).next()?.to_owned();
    Some(match keyword {
        "include_next" => Target::Next(name),
        _ if first == "<" => Target::Angled(name),
        _ => Target::Quoted(name),
    })
}

/// Splits what follows a `#define`, where `#` and `##` are operators and start no directive.
fn definition(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(lexeme) = lexemes(rest).next() {
        let token = ["##", "#"].iter().find(|operator| lexeme.starts_with(**operator));
        let token = token.map_or(lexeme, |operator| &lexeme[..operator.len()]);
        tokens.push(token);
        rest = &rest[range_in(rest, token).end..];
    }
    tokens
}

/// Whether each `open` has its `close`.
pub fn is_balanced(tokens: &[&str], open: &str, close: &str) -> bool {
    let step = |depth: usize, &token: &&str| {
        (depth + usize::from(token == open)).checked_sub(usize::from(token == close))
    };
    tokens.iter().try_fold(0, step) == Some(0)
}
