//! The parts of C++ expressions that hold no expression: numbers, names, types and operators.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while, take_while1};
use nom::character::complete::{char, digit1, hex_digit1, one_of};
use nom::combinator::{fail, not, opt, peek, recognize, verify};
use nom::multi::{many0_count, many1_count, separated_list1};
use nom::sequence::terminated;

use crate::is_word_character;
use crate::parsing::{Parsed, expect, identifier, quoted, skip, symbol};

pub(super) const COMMA: u8 = 0;
pub(super) const ASSIGNMENT: u8 = 1;

/// Infix operators, and how tightly each binds. `<<=` comes before `<<` and `<`, since the first match wins.
#[rustfmt::skip]
const INFIX: &[(&str, u8)] = &[
    ("<<=", ASSIGNMENT), (">>=", ASSIGNMENT), ("+=", ASSIGNMENT), ("-=", ASSIGNMENT), ("*=", ASSIGNMENT),
    ("/=", ASSIGNMENT), ("%=", ASSIGNMENT), ("&=", ASSIGNMENT), ("|=", ASSIGNMENT), ("^=", ASSIGNMENT),
    ("||", 2), ("&&", 3), ("==", 7), ("!=", 7), ("<<", 9), (">>", 9), ("<=", 8), (">=", 8),
    ("|", 4), ("^", 5), ("&", 6), ("<", 8), (">", 8), ("+", 10), ("-", 10), ("*", 11), ("/", 11), ("%", 11),
    ("=", ASSIGNMENT), ("?", ASSIGNMENT), (",", COMMA),
];

pub(super) fn infix(input: &str) -> Option<(&str, &'static str, u8)> {
    let input = skip(input);
    if let Ok((rest, word @ ("and" | "or"))) = identifier(input) {
        return infix(if word == "and" { "&&" } else { "||" })
            .map(|(_, operator, strength)| (rest, operator, strength));
    }
    if input.starts_with("/*") {
        // `skip` found no end to this comment.
        return None;
    }
    let first = input.bytes().next()?;
    let mut candidates = INFIX.iter().filter(|(operator, _)| operator.as_bytes()[0] == first);
    candidates.find_map(|&(operator, strength)| Some((input.strip_prefix(operator)?, operator, strength)))
}

pub(super) fn prefix(input: &str) -> Option<(&str, &'static str)> {
    if let Ok((rest, "not")) = identifier(input) {
        return Some((rest, "!"));
    }
    ["++", "--", "!", "-", "+", "~", "*", "&"]
        .into_iter()
        .find_map(|operator| Some((skip(input).strip_prefix(operator)?, operator)))
}

pub(super) fn is_assignment(operator: &str) -> bool {
    INFIX.iter().any(|&(known, strength)| known == operator && strength == ASSIGNMENT)
}

pub(super) fn number(input: &str) -> Parsed<'_, &str> {
    let hexadecimal = recognize((tag_no_case("0x"), hex_digit1));
    // This is not `digit0`, whose digits nom 8.0 leaves out of what it recognizes when they end the text.
    let fraction = take_while(|c: char| c.is_ascii_digit());
    let digits = alt((recognize((digit1, opt((char('.'), fraction)))), recognize((char('.'), digit1))));
    let decimal = recognize((digits, opt((one_of("eE"), opt(one_of("+-")), digit1))));
    recognize((alt((hexadecimal, decimal)), take_while(|c| "uUlLfF".contains(c)))).parse(skip(input))
}

/// Parses a name such as `at::kFloat` or `std::get<0>`, and drops the white space in it.
pub(super) fn name(input: &str) -> Parsed<'_, String> {
    // `a < b` is a comparison unless the `<` has a closing `>` that is followed by `(`, `{` or `::`.
    let template = terminated(template_arguments, peek(alt((symbol("("), symbol("{"), symbol("::")))));
    let path = (opt(symbol("::")), separated_list1(symbol("::"), (identifier, opt(template))));
    recognize(path).map(compact).parse(skip(input))
}

/// Parses the likes of `<int64_t, op_infer::SIZE>`. It fails on anything that could only be an expression.
fn template_arguments(input: &str) -> Parsed<'_, &str> {
    const LONGEST: usize = 256;
    let input = skip(input);
    let mut depth = 0;
    for (offset, c) in input.char_indices().take(LONGEST) {
        match c {
            '<' if !input[offset..].starts_with("<<") => depth += 1,
            _ if depth == 0 || input[offset..].starts_with("&&") => break,
            '>' if depth == 1 => return Ok((&input[offset + 1..], &input[..=offset])),
            '>' => depth -= 1,
            ' ' if matches!(identifier(&input[offset..]), Ok((_, "and" | "or"))) => break,
            _ if is_word_character(c) || " :,*&".contains(c) => {}
            _ => break,
        }
    }
    fail().parse(input)
}

/// Parses the likes of `(int64_t)` and `(const char*)`, where they can only be casts.
pub(super) fn c_style_cast(input: &str) -> Parsed<'_, String> {
    let words = many1_count((opt(symbol("::")), identifier, opt(template_arguments)));
    let ty = recognize((words, many0_count(alt((symbol("*"), symbol("&"))))));
    let (rest, (_, ty, _)) =
        (symbol("("), verify(ty, |ty: &str| !ty.contains(" and ") && !ty.contains(" or ")), symbol(")"))
            .parse(input)?;
    let ty = compact(ty);
    let is_type = is_surely_type(&ty);
    // `(x) - 1` is a subtraction, but `(x) y` can be nothing else than a cast.
    let starts_operand = |c: char| is_word_character(c) || c == '"' || (is_type && "(-+!~".contains(c));
    let is_cast =
        skip(rest).starts_with(starts_operand) && !matches!(identifier(rest), Ok((_, "and" | "or")));
    if is_cast { Ok((rest, ty)) } else { fail().parse(input) }
}

/// Whether a name could not be a variable's. An ending of `_t` is no proof: formulas name tangents so.
fn is_surely_type(name: &str) -> bool {
    const BUILT_IN: [&str; 10] =
        ["bool", "char", "double", "float", "int", "long", "ptrdiff_t", "short", "size_t", "unsigned"];
    let last = name.rsplit([' ', ':']).next().unwrap_or(name);
    let bits = last.trim_start_matches('u').strip_prefix("int").and_then(|rest| rest.strip_suffix("_t"));
    let is_class = name.contains("::")
        && last.starts_with(|c: char| c.is_ascii_uppercase())
        && last.ends_with(|c: char| c.is_ascii_lowercase());
    name.ends_with('*')
        || BUILT_IN.contains(&last)
        || matches!(bits, Some("8" | "16" | "32" | "64"))
        || is_class
}

/// Skips from an opening bracket to its partner.
pub(super) fn bracketed(input: &str) -> Parsed<'_, ()> {
    let (mut rest, _) = peek(one_of("([{")).parse(skip(input))?;
    let mut depth = 0_usize;
    loop {
        let other = take_while1(|c| !"()[]{}\"'/".contains(c));
        let slash = terminated(tag("/"), not(char('*')));
        let (after, token) = expect(
            "a closing bracket",
            alt((quoted('"'), quoted('\''), other, slash, recognize(one_of("()[]{}")))),
        )(skip(rest))?;
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 1 => return Ok((after, ())),
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        rest = after;
    }
}

/// Drops all white space but the single space between two words.
fn compact(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        if out.ends_with(is_word_character) && word.starts_with(is_word_character) {
            out.push(' ');
        }
        out.push_str(word);
    }
    out
}
