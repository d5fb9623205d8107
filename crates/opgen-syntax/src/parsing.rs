//! What the two nom parsers share: an error that says what was expected, and the tokens.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{anychar, char, none_of};
use nom::combinator::recognize;
use nom::error::{ErrorKind, ParseError};
use nom::multi::many0_count;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use crate::lookalike::lookalike_in;
use crate::{Code, Diagnostic, Span, Text, is_word_character};

pub(crate) type Parsed<'a, T> = IResult<&'a str, T, SyntaxError<'a>>;

pub(crate) enum SyntaxError<'a> {
    /// The input at `rest` is not what is `expected`, which is empty until a parser names it.
    Unexpected { rest: &'a str, expected: &'static str },
    /// The input was understood well enough to say more than that.
    Explained(Box<Diagnostic>),
}

impl<'a> ParseError<&'a str> for SyntaxError<'a> {
    fn from_error_kind(rest: &'a str, _: ErrorKind) -> Self {
        Self::Unexpected { rest, expected: "" }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub(crate) fn explained<'a>(diagnostic: Diagnostic) -> nom::Err<SyntaxError<'a>> {
    nom::Err::Failure(SyntaxError::Explained(Box::new(diagnostic)))
}

/// Works like nom's `cut`, and names what has to come next.
pub(crate) fn expect<'a, T>(
    expected: &'static str,
    mut parser: impl Parser<&'a str, Output = T, Error = SyntaxError<'a>>,
) -> impl FnMut(&'a str) -> Parsed<'a, T> {
    move |rest| match parser.parse(rest) {
        Err(nom::Err::Error(_)) => {
            Err(nom::Err::Failure(SyntaxError::Unexpected { rest: skip(rest), expected }))
        }
        other => other,
    }
}

/// Skips white space and `/* */` comments.
#[inline]
pub(crate) fn skip(input: &str) -> &str {
    match input.as_bytes() {
        [b'!'..=b'.' | b'0'..=b'~', ..] => input,
        [b' ', b'0'..=b'~', ..] => &input[1..],
        _ => skip_several(input),
    }
}

fn skip_several(input: &str) -> &str {
    let mut rest = input.trim_ascii_start();
    while let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
        rest = after.trim_ascii_start();
    }
    rest
}

pub(crate) fn symbol<'a>(symbol: &'static str) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    move |input| tag(symbol).parse(skip(input))
}

pub(crate) fn identifier(input: &str) -> Parsed<'_, &str> {
    let input = skip(input);
    let length = input.bytes().take_while(|&byte| is_word_character(byte.into())).count();
    match input.split_at(length) {
        (word, rest) if word.starts_with(|c: char| !c.is_ascii_digit()) => Ok((rest, word)),
        _ => Err(nom::Err::Error(SyntaxError::from_error_kind(input, ErrorKind::Alpha))),
    }
}

/// A string with its quotes and its escapes as written.
pub(crate) fn quoted<'a>(quote: char) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    move |input| {
        let stops = [quote, '\\', '\n'];
        let character = alt((preceded(char('\\'), anychar), none_of(&stops[..])));
        recognize((char(quote), many0_count(character), expect("a closing quote", char(quote))))
            .parse(skip(input))
    }
}

/// The value of a string that [`quoted`] read, or `None` if it has an escape beyond the common ones.
pub(crate) fn unescape(literal: &str) -> Option<String> {
    let mut characters = literal.get(1..literal.len().checked_sub(1)?)?.chars();
    let mut value = String::new();
    while let Some(c) = characters.next() {
        value.push(match (c == '\\').then(|| characters.next()) {
            None => c,
            Some(escape) => match escape? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'v' => '\x0b',
                same @ ('\\' | '\'' | '"') => same,
                _ => return None,
            },
        });
    }
    Some(value)
}

/// The text being parsed, which turns the parser's slices back into places.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a>(pub &'a Text);

impl<'a> Input<'a> {
    /// The range of what was read between two states of the input.
    pub fn range(self, before: &str, after: &str) -> std::ops::Range<usize> {
        let end = self.0.len() - after.len();
        (self.0.len() - skip(before).len()).min(end)..end
    }

    pub fn span(self, before: &str, after: &str) -> Span {
        self.0.span_of(self.range(before, after))
    }

    /// Requires that the parser read everything, and turns a failure into a diagnostic.
    pub fn finish<T>(self, code: Code, end: &'static str, parsed: Parsed<'a, T>) -> Result<T, Diagnostic> {
        let (rest, expected) = match parsed {
            Ok((rest, value)) if skip(rest).is_empty() => return Ok(value),
            Ok((rest, _)) => (skip(rest), end),
            Err(nom::Err::Error(fault) | nom::Err::Failure(fault)) => match fault {
                SyntaxError::Explained(diagnostic) => return Err(*diagnostic),
                SyntaxError::Unexpected { rest, expected } => (rest, expected),
            },
            Err(nom::Err::Incomplete(_)) => ("", end),
        };
        if skip(rest).starts_with("/*") {
            let rest = skip(rest);
            return Err(Diagnostic::new(code, self.span(rest, &rest[2..]), "this comment is never closed"));
        }
        let word = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
        let found = &rest[..word.max(rest.chars().next().map_or(0, char::len_utf8))];
        let span = self.span(rest, &rest[found.len()..]);
        // The fix for a lookalike character depends on what follows it, such as a closing quote.
        let in_context = |_| lookalike_in(rest, |range| self.span(&rest[range.start..], &rest[range.end..]));
        Err(lookalike_in(found, |_| span).and_then(in_context).unwrap_or_else(|| {
            let found =
                if found.is_empty() { "the end".to_owned() } else { format!("`{}`", found.escape_debug()) };
            Diagnostic::new(code, span, format!("expected {expected}, found {found}"))
        }))
    }
}
