//! The expressions in a lambda's body. Only a compiler can tell `a * b` from a declaration, so each is known by what
//! stands around it.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take};
use nom::character::complete::char;
use nom::combinator::recognize;
use nom::multi::many1;

use super::{Expr, ExprKind, parse};
use crate::Text;
use crate::parsing::{identifier, quoted, skip};

/// The parser of expressions would take these for names.
#[rustfmt::skip]
const KEYWORDS: [&str; 14] = [
    "auto", "case", "catch", "const", "constexpr", "delete", "do", "else", "for", "if", "return", "switch", "throw", "while",
];

/// Lists the expressions that the body of a `lambda` computes when it runs.
pub fn in_lambda(text: &Text, lambda: &Expr) -> Vec<Expr> {
    let mut found = Vec::new();
    let Some(open) = text[lambda.range.clone()].find('{') else { return found };
    let (mut rest, mut before) = (&text[lambda.range.start + open..], ["", ""]);
    while text.len() - rest.len() < lambda.range.end {
        let mut token = alt((
            identifier,
            quoted('"'),
            quoted('\''),
            tag("::"),
            recognize(many1(char('='))),
            take(1_usize),
        ));
        let Ok((after, word)) = token.parse(skip(rest)) else { break };
        let parsed = (!KEYWORDS.contains(&word)).then(|| parse::leading(text, rest)).flatten();
        (rest, before) = match (word, parsed) {
            // The compiler computes these, and refuses what is undefined.
            ("constexpr" | "enum" | "static_assert" | "typedef" | "using", _) if before[1] != "if" => {
                (after.trim_start_matches(|c| c != ';'), ["", ""])
            }
            (_, Some((after, part))) if is_expression(before, &part, skip(after)) => {
                found.push(part);
                (after, ["", ""])
            }
            // What follows `<=` may not bind as it would alone.
            ("=", _) if matches!(before[1], "<" | ">" | "!") => (after, ["", ""]),
            _ => (after, [before[1], word]),
        };
    }
    found
}

/// Whether `part` is what it was parsed as, between the two tokens `before` it and the text `after` it.
fn is_expression(before: [&str; 2], part: &Expr, after: &str) -> bool {
    // A declaration's name and its initializer, as in `v(n * 2)`, read as a call or a list with the same arguments.
    let is_call = matches!(part.kind, ExprKind::Call(..) | ExprKind::Braces(..));
    let updates = part.assigned().is_some_and(|target| !matches!(target.kind, ExprKind::Binary(..)));
    after.starts_with([';', ',', ')'])
        && match before {
            [_, "return" | "throw" | "="] => true,
            [_, "::" | "."] => false,
            [_, ";" | "{" | "}" | ")" | ":" | "else" | "do"] | ["if" | "while" | "for" | "switch", "("] => {
                is_call || updates || !(after.starts_with(',') || may_declare(part, after))
            }
            [_, ","] => is_call || (updates && !matches!(part.kind, ExprKind::Binary("=", ..))),
            _ => is_call,
        }
}

/// Whether it reads as `T& r = x`, `T* p;` or `std::vector<T> v`.
fn may_declare(part: &Expr, after: &str) -> bool {
    match &part.kind {
        ExprKind::Binary("=", ..) => true,
        ExprKind::Binary("*", ..) => after.starts_with(';'),
        ExprKind::Binary("<" | ">", left, _) => matches!(left.kind, ExprKind::Binary("<", ..)),
        _ => false,
    }
}
