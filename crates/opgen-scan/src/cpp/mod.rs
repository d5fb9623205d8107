//! Finds the functions that a C++ file defines or declares, so that a spec need not repeat their
//! signatures, and can be checked against them.

mod print;
mod registrations;
pub(crate) mod signature;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;

pub use registrations::{Registration, registrations};
pub use tokens::{after_group, is_word, lexemes, read as tokens};

use crate::range_in;

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// As the definition spells it, so a method defined outside its class is `Class::method`.
    pub name: String,
    /// The type alone, without `static`, `inline`, attributes or an export macro.
    pub returns: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// The type and the name, without the default.
    pub declaration: String,
    pub name: Option<String>,
    pub default: Option<String>,
}

/// A function, and where it stands.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub signature: Definition,
    /// The last part of its name, as a slice of the source.
    pub name: &'a str,
    /// The namespaces around it and in its name, joined by `::`.
    pub scope: String,
    /// Each parameter's text, as a slice of the source.
    pub parameters: Vec<&'a str>,
    /// With its braces, as a slice of the source. A declaration has only its `;`.
    pub body: &'a str,
    /// Those of the `#if` directives around it.
    pub conditions: Vec<Condition<'a>>,
}

/// What follows an `#if` or an `#elif`, or the whole of an `#ifdef`, and whether it has to be true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition<'a> {
    pub text: &'a str,
    pub holds: bool,
}

/// The functions defined at namespace scope, in source order. Those in an anonymous namespace are left
/// out, since no other file can call them.
pub fn definitions(source: &str) -> Vec<Definition> {
    defined(source).into_iter().map(|function| function.signature).collect()
}

/// As [`definitions`], each with its place.
pub fn defined(source: &str) -> Vec<Function<'_>> {
    functions(source, "{")
}

/// The functions that are declared at namespace scope without a body.
pub fn declared(source: &str) -> Vec<Function<'_>> {
    functions(source, ";")
}

/// The functions whose heads are followed by `ending`.
fn functions<'a>(source: &'a str, ending: &str) -> Vec<Function<'a>> {
    let (tokens, regions) = tokens::read_with_regions(source);
    let mut found = Vec::new();
    let mut scopes: Vec<&[&str]> = Vec::new();
    let (mut start, mut index) = (0, 0);
    while let Some(&token) = tokens.get(index) {
        let head = &tokens[start..index];
        let opened = if token == "{" { visible_scope(head) } else { None };
        if token == ending
            && opened.is_none()
            && let Some(mut function) = place(source, head, &scopes)
        {
            let offset = range_in(source, token).start;
            let around = regions.iter().filter(|(bytes, _)| bytes.contains(&offset));
            function.conditions = around.flat_map(|(_, conditions)| conditions).copied().collect();
            let last = tokens[after_group(&tokens, index) - 1];
            function.body = &source[offset..range_in(source, last).end];
            found.push(function);
        }
        if token == "}" {
            scopes.pop();
        }
        scopes.extend(opened);
        index = if opened.is_some() { index + 1 } else { after_group(&tokens, index) };
        // A call with no type before it is a macro, which need not end in a semicolon.
        let is_macro = token == "(" && matches!(head, [name] if *name != "decltype");
        if is_macro || matches!(token, "{" | "}" | ";") {
            start = index;
        }
    }
    found
}

/// The name of the scope that a `{` opens, if other files can see into it. `extern "C"` has none.
fn visible_scope<'t, 'a>(head: &'t [&'a str]) -> Option<&'t [&'a str]> {
    match head {
        [.., "extern", language] => language.starts_with('"').then_some(&[]),
        [.., last] if *last != "namespace" && is_word(last) => {
            head.iter().rposition(|&token| token == "namespace").map(|index| &head[index + 1..])
        }
        _ => None,
    }
}

fn place<'a>(source: &'a str, head: &[&'a str], scopes: &[&[&str]]) -> Option<Function<'a>> {
    let signature = signature::parse(head)?;
    let mut path: Vec<&str> = scopes.concat().into_iter().filter(|part| is_word(part)).collect();
    path.extend(signature.name.split("::"));
    let name = path.pop()?;
    let index = head.windows(2).position(|pair| pair == [name, "("])?;
    let list = head.get(index + 2..after_group(head, index + 1) - 1)?;
    let text = |tokens: &[&str]| match tokens {
        [] => head[index + 1],
        [first, ..] => &source[range_in(source, first).start..range_in(source, tokens[tokens.len() - 1]).end],
    };
    let parameters = signature::split(list).into_iter().map(text).collect();
    Some(Function {
        name: head[index],
        scope: path.join("::"),
        parameters,
        signature,
        body: "",
        conditions: Vec::new(),
    })
}
