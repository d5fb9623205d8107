//! The parts of C++ expressions that hold no expression: numbers, names, types and operators.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_while, take_while1};
use nom::character::complete::{char, digit0, digit1, hex_digit1, one_of};
use nom::combinator::{fail, opt, peek, recognize, verify};
use nom::multi::{many0_count, many1_count, separated_list1};
use nom::sequence::terminated;

use crate::parsing::{Parsed, expect, identifier, is_word_character, quoted, skip, symbol};

pub(super) const COMMA: u8 = 0;
pub(super) const ASSIGNMENT: u8 = 1;

/// Infix operators and how tightly each binds. One that starts another comes after it.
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
    INFIX.iter().find_map(|&(operator, strength)| Some((input.strip_prefix(operator)?, operator, strength)))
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
    let digits = alt((recognize((digit1, opt((char('.'), digit0)))), recognize((char('.'), digit1))));
    let decimal = recognize((digits, opt((one_of("eE"), opt(one_of("+-")), digit1))));
    recognize((alt((hexadecimal, decimal)), take_while(|c| "uUlLfF".contains(c)))).parse(skip(input))
}

/// `x`, `at::kFloat`, `std::get<0>` or `std::numeric_limits<int>::max`, without white space.
pub(super) fn name(input: &str) -> Parsed<'_, String> {
    // `a < b` is a comparison unless what closes the `<` is followed as only a template can be.
    let template = terminated(template_arguments, peek(alt((symbol("("), symbol("{"), symbol("::")))));
    let path = (opt(symbol("::")), separated_list1(symbol("::"), (identifier, opt(template))));
    recognize(path).map(compact).parse(skip(input))
}

/// `<int64_t, op_infer::SIZE>`. Nothing that could only be an expression may be inside.
fn template_arguments(input: &str) -> Parsed<'_, &str> {
    const LONGEST: usize = 256;
    let input = skip(input);
    let mut depth = 0;
    for (at, c) in input.char_indices().take(LONGEST) {
        match c {
            '<' => depth += 1,
            _ if depth == 0 || input[at..].starts_with("&&") => break,
            '>' if depth == 1 => return Ok((&input[at + 1..], &input[..=at])),
            '>' => depth -= 1,
            _ if is_word_character(c) || " :,*&".contains(c) => {}
            _ => break,
        }
    }
    fail().parse(input)
}

/// `(int64_t)` or `(const char*)`, where it can only be a cast.
pub(super) fn c_style_cast(input: &str) -> Parsed<'_, String> {
    let words = many1_count((opt(symbol("::")), identifier, opt(template_arguments)));
    let ty = recognize((words, many0_count(alt((symbol("*"), symbol("&"))))));
    let (rest, (_, ty, _)) =
        (symbol("("), verify(ty, |ty: &str| !ty.contains(" and ") && !ty.contains(" or ")), symbol(")"))
            .parse(input)?;
    let ty = compact(ty);
    let is_built_in =
        ty.ends_with("_t") || ty.ends_with('*') || ["int", "long", "bool", "float", "double"].contains(&&*ty);
    // `(x) - 1` is a subtraction, but `(x) y` can be nothing else than a cast.
    let starts_operand = |c: char| is_word_character(c) || c == '"' || (is_built_in && "(-+!~".contains(c));
    let is_cast =
        skip(rest).starts_with(starts_operand) && !matches!(identifier(rest), Ok((_, "and" | "or")));
    if is_cast { Ok((rest, ty)) } else { fail().parse(input) }
}

/// Skips from an opening bracket to its partner.
pub(super) fn bracketed(input: &str) -> Parsed<'_, ()> {
    let (mut rest, _) = peek(one_of("([{")).parse(skip(input))?;
    let mut depth = 0_usize;
    loop {
        let other = take_while1(|c| !"()[]{}\"'".contains(c));
        let (after, token) = expect(
            "a closing bracket",
            alt((quoted('"'), quoted('\''), other, recognize(one_of("()[]{}")))),
        )(rest)?;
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
