//! Takes apart the tokens before a `{`, if they are the head of a function.

use super::tokens::{after_angles, after_group, is_word, outermost};
use super::{Definition, Parameter, print};

const SPECIFIERS: &[&str] = &["static", "inline", "extern", "constexpr", "consteval"];
const QUALIFIERS: &[&str] = &["const", "volatile", "struct", "class", "enum", "typename"];
const BUILT_IN_TYPES: &[&str] =
    &["void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "auto"];

pub fn parse(head: &[&str]) -> Option<Definition> {
    let head = without_decoration(head);
    let open = outermost(&head)
        .take_while(|&index| !matches!(head[index], "=" | ":" | "," | "operator"))
        .find(|&index| head[index] == "(" && head[..index].last() != Some(&"decltype"))?;
    let close = after_group(&head, open);

    let mut name = open.checked_sub(1).filter(|&index| is_word(head[index]))?;
    while matches!(head[..name], [.., scope, "::"] if is_word(scope)) {
        name -= 2;
    }
    let returns = match (&head[..name], &head[close..]) {
        // This is a constructor or a destructor.
        ([] | [.., "~" | "::"], _) => return None,
        (["auto"], ["->", trailing @ ..] | ["noexcept", "->", trailing @ ..]) => trailing,
        (leading, _) => leading,
    };
    Some(Definition {
        name: head[name..open].concat(),
        returns: print::declaration(returns),
        parameters: split(head.get(open + 1..close - 1)?).into_iter().map(parameter).collect(),
    })
}

/// Drops what comes with a return type but is no part of it.
fn without_decoration<'a>(head: &[&'a str]) -> Vec<&'a str> {
    let mut kept = Vec::new();
    let mut index = 0;
    loop {
        index = match head[index..] {
            [] | ["(", ..] => return [&kept, &head[index..]].concat(),
            ["template", "<", ..] => after_angles(head, index + 1).unwrap_or(head.len()),
            ["[", "[", ..] => after_group(head, index),
            ["__attribute__" | "__declspec" | "alignas", "(", ..] => after_group(head, index + 1),
            ["extern", "\"C\"" | "\"C++\"", ..] => index + 2,
            [word, next, ..] if next != "(" && (SPECIFIERS.contains(&word) || is_export_macro(word)) => {
                index + 1
            }
            [token, ..] => {
                kept.push(token);
                index + 1
            }
        };
    }
}

fn is_export_macro(word: &str) -> bool {
    ["_API", "_EXPORT", "_INLINE"].iter().any(|suffix| word.ends_with(suffix))
}

/// The tokens of each parameter.
pub fn split<'t, 'a>(list: &'t [&'a str]) -> Vec<&'t [&'a str]> {
    if matches!(list, [] | ["void"]) {
        return Vec::new();
    }
    let mut start = 0;
    let ends = outermost(list).filter(|&index| list[index] == ",").chain([list.len()]);
    ends.map(|end| &list[std::mem::replace(&mut start, end + 1)..end]).collect()
}

fn parameter(tokens: &[&str]) -> Parameter {
    let equals = outermost(tokens).find(|&index| tokens[index] == "=");
    let declaration = &tokens[..equals.unwrap_or(tokens.len())];
    Parameter {
        declaration: print::declaration(declaration),
        name: declared_name(declaration).map(str::to_owned),
        default: equals.map(|index| print::expression(&tokens[index + 1..])),
    }
}

/// A word is the parameter's name if a type came before it.
fn declared_name<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let mut has_type = false;
    let mut name = None;
    for index in outermost(tokens) {
        match tokens[index..] {
            ["(", "*" | "&", word, ")", ..] => return Some(word),
            [word, ..] if !is_word(word) || QUALIFIERS.contains(&word) => {}
            [_, "::", ..] => {}
            [word, ..] if has_type && !BUILT_IN_TYPES.contains(&word) => name = Some(word),
            _ => has_type = true,
        }
    }
    name
}
