//! Finds the functions that a C++ file defines or declares, so that a spec need not repeat their
//! signatures, and can be checked against them.

mod pieces;
mod print;
mod registrations;
pub(crate) mod signature;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;
mod walk;

pub use pieces::{add_uses, pieces};
pub use registrations::{Implementation, Registration, implementations, registrations};
pub use tokens::{after_group, is_word, lexemes, read as tokens};
pub(crate) use walk::Walker;

use crate::range_in;

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// It is spelt as in the definition, so a method defined outside its class is `Class::method`.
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
    /// A slice of the source that includes the braces. For a declaration it is only the `;`.
    pub body: &'a str,
    /// The conditions of the `#if` directives around it.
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

/// Finds the same functions as [`definitions`], each with its place.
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
    // A call with no type before it is a macro, which need not end in a semicolon.
    let (mut walker, mut found) = (Walker::new(&tokens, |name, _| name != "decltype"), Vec::new());
    while let Some(head) = walker.next_head() {
        let index = head.end;
        if tokens[index] == ending
            && !walker.scope.contains(&"")
            && let Some(mut function) = place(source, &tokens[head], &walker.scope)
        {
            let offset = range_in(source, tokens[index]).start;
            let around = regions.iter().filter(|(bytes, _)| bytes.contains(&offset));
            function.conditions = around.flat_map(|(_, conditions)| conditions).copied().collect();
            let last = tokens[after_group(&tokens, index) - 1];
            function.body = &source[offset..range_in(source, last).end];
            found.push(function);
        }
    }
    found
}

fn place<'a>(source: &'a str, head: &[&'a str], scope: &[&str]) -> Option<Function<'a>> {
    let signature = signature::parse(head)?;
    let mut path = scope.to_vec();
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
