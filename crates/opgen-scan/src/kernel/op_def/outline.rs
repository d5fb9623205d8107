//! The classes, functions and variables of a source, each in its namespace or class.

use std::ops::Range;

use crate::cpp::tokens::{after_angles, after_group, is_word, outermost};

/// All ranges are of tokens.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub classes: Vec<Item<'a>>,
    pub functions: Vec<Item<'a>>,
    pub variables: Vec<Item<'a>>,
}

pub(super) struct Item<'a> {
    /// The namespaces and classes around it, with an empty name for an unnamed namespace.
    pub scope: Vec<&'a str>,
    pub name: &'a str,
    /// Where its name is.
    pub at: usize,
    /// All before its braces, or a variable's whole declaration.
    pub head: Range<usize>,
    /// What is inside its braces.
    pub body: Range<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(tokens: &[&'a str]) -> Self {
        // Each open brace, with the length that the scope had before it.
        let (mut outline, mut scope, mut open) = (Self::default(), Vec::new(), Vec::new());
        let (mut start, mut index) = (0, 0);
        while let Some(&token) = tokens.get(index) {
            let head = &tokens[start..index];
            let item = |scope: &[&'a str], at: usize| Item {
                scope: scope.to_vec(),
                name: tokens[at],
                at,
                head: start..index,
                body: index + 1..(after_group(tokens, index) - 1).max(index + 1),
            };
            let mut next = index + 1;
            match (token, head) {
                ("{", [.., "extern", _]) => open.push(scope.len()),
                ("{", _) if head.contains(&"namespace") => {
                    open.push(scope.len());
                    let name = head.rsplit(|&word| word == "namespace").next().unwrap_or_default();
                    scope.extend(
                        name.split(|&word| word == "::").map(|part| part.first().copied().unwrap_or("")),
                    );
                }
                ("{", _) => match (class_name(head), function_name(head)) {
                    (Some(at), _) => {
                        outline.classes.push(item(&scope, start + at));
                        open.push(scope.len());
                        scope.push(tokens[start + at]);
                    }
                    // The braces of `size_{1}` in a constructor's head are not yet its body.
                    (None, Some(at))
                        if !(head.contains(&":") && head.last().is_some_and(|word| is_word(word))) =>
                    {
                        let mut function = item(&scope, start + at);
                        function.scope.extend(path_before(head, at));
                        outline.functions.push(function);
                        next = after_group(tokens, index);
                    }
                    _ => {
                        index = after_group(tokens, index);
                        continue;
                    }
                },
                ("}", _) => scope.truncate(open.pop().unwrap_or(0)),
                (";", _) => outline.variables.extend(declared_name(head).map(|at| item(&scope, start + at))),
                (":", ["public" | "protected" | "private"]) => {}
                // CANN's macros, such as `BEGIN_TILING_DATA_DEF(Name)`, stand with no semicolon.
                ("(", [name]) if !name.contains(char::is_lowercase) && scope.last() != Some(name) => {
                    next = after_group(tokens, index)
                }
                _ => {
                    index = after_group(tokens, index);
                    continue;
                }
            }
            (start, index) = (next, next);
        }
        outline
    }
}

/// The one of `items` that `path` means in `scope`: that of the innermost scope around, or else the only one.
pub(super) fn look_up<'i, 'a>(items: &'i [Item<'a>], path: &[&str], scope: &[&str]) -> Option<&'i Item<'a>> {
    let (name, qualifiers) = path.split_last()?;
    let visible = |scope: &[&str]| -> Vec<String> {
        scope.iter().filter(|part| !part.is_empty()).map(|&part| part.to_owned()).collect()
    };
    let (around, qualifiers) = (visible(scope), visible(qualifiers));
    let nearness = |item: &'i Item<'a>| {
        let own = visible(&item.scope);
        let outer = own.strip_suffix(&qualifiers[..])?;
        Some((around.starts_with(outer).then_some(outer.len()), item))
    };
    let found: Vec<_> = items.iter().filter(|item| item.name == *name).filter_map(nearness).collect();
    let nearest = found.iter().map(|(nearness, _)| *nearness).max()?;
    let mut best = found.iter().filter(|(nearness, _)| *nearness == nearest);
    best.next().filter(|_| best.next().is_none()).map(|(_, item)| *item)
}

/// The `a` and `b` of `a::b::name`.
fn path_before<'a>(head: &[&'a str], name: usize) -> Vec<&'a str> {
    let pairs = head[..name].rchunks_exact(2).take_while(|pair| pair[1] == "::" && is_word(pair[0]));
    pairs.map(|pair| pair[0]).collect::<Vec<_>>().into_iter().rev().collect()
}

fn class_name(head: &[&str]) -> Option<usize> {
    let keyword = outermost(head).find(|&index| matches!(head[index], "class" | "struct"))?;
    let end = outermost(head).find(|&index| index > keyword && head[index] == ":").unwrap_or(head.len());
    let name = end - 1 - usize::from(head[end - 1] == "final");
    (name > keyword && is_word(head[name]) && !head[..keyword].contains(&"enum")).then_some(name)
}

fn function_name(head: &[&str]) -> Option<usize> {
    let open = outermost(head).find(|&index| matches!(head[index], "(" | "="))?;
    let is_operator = head.contains(&"operator");
    open.checked_sub(1).filter(|&name| is_operator || (head[open] == "(" && is_word(head[name])))
}

/// Where the name is, in a type and a name that may be followed by a value.
pub(super) fn declared_name(statement: &[&str]) -> Option<usize> {
    let mut end = 0;
    while let Some(&token) = statement.get(end) {
        end = match token {
            "<" => after_angles(statement, end)?,
            "=" | "(" | "{" => break,
            "::" | "&" | "*" => end + 1,
            "return" | "else" | "do" | "using" | "typedef" => return None,
            _ if is_word(token) => end + 1,
            _ => return None,
        };
    }
    match statement[..end] {
        [.., before, name] if before != "::" && is_word(name) => Some(end - 1),
        _ => None,
    }
}
