//! The classes, functions and variables of a source, each in its namespace or class.

use std::ops::Range;

use crate::cpp::Walker;
use crate::cpp::tokens::{after_angles, after_group, is_word, items, outermost};

/// All ranges index the source's tokens.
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
    /// The tokens before its braces, or a variable's whole declaration. It is empty for one of [`other_names`].
    pub head: Range<usize>,
    /// What is inside its braces.
    pub body: Range<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(tokens: &[&'a str]) -> Self {
        // CANN's macros, such as `BEGIN_TILING_DATA_DEF(Name)`, stand with no semicolon.
        let is_macro =
            |name: &str, scope: &[&str]| !name.contains(char::is_lowercase) && scope.last() != Some(&name);
        let (mut outline, mut walker) = (Self::default(), Walker::new(tokens, is_macro));
        while let Some(Range { start, end }) = walker.next_head() {
            let head = &tokens[start..end];
            let item = |at: usize| Item {
                scope: walker.scope.clone(),
                name: tokens[start + at],
                at: start + at,
                head: start..end,
                body: end + 1..(after_group(tokens, end) - 1).max(end + 1),
            };
            // The braces of `size_{1}` in a constructor's head are not yet its body.
            let is_initializer = head.contains(&":") && head.last().is_some_and(|word| is_word(word));
            if tokens[end] == ";" {
                outline.variables.extend(declared_name(head).map(item));
                let other = |at| Item { head: start + at..start + at, ..item(at) };
                outline.variables.extend(other_names(head).into_iter().map(other));
            } else if let Some(at) = class_name(head) {
                outline.classes.push(item(at));
                walker.enter(end, [head[at]]);
            } else if let Some(at) = function_name(head).filter(|_| !is_initializer) {
                let mut function = item(at);
                function.scope.extend(path_before(head, at));
                outline.functions.push(function);
            } else {
                walker.resume(start..end);
            }
        }
        outline
    }

    /// Finds the one of `items` that the name at `used` refers to. Returns `None` if another could be meant.
    pub fn resolve<'i>(
        &self,
        items: &'i [Item<'a>],
        tokens: &[&str],
        (path, used): (&[&str], usize),
        scope: &[&str],
    ) -> Option<&'i Item<'a>> {
        let found = look_up(items, path, if tokens[used] == "::" { &[] } else { scope })?;
        let mut rivals = items.iter().filter(|item| item.name == found.name && item.at != found.at);
        // Only in a class can a name be used before it is declared.
        let is_member = |class: &Item<'_>| found.scope.split_last() == Some((&class.name, &class.scope[..]));
        let is_too_late = found.at > used && !self.classes.iter().any(is_member);
        let is_brought_in = |rival: &Item<'_>| {
            (0..tokens.len()).any(|index| match tokens[index..] {
                ["inline", "namespace", name, ..] => rival.scope.contains(&name),
                ["using", ..] => {
                    let last = tokens[index..].iter().take_while(|&&word| word != ";").last();
                    last.is_some_and(|last| *last == rival.name || rival.scope.contains(last))
                }
                _ => false,
            })
        };
        (!rivals.any(|rival| is_too_late || is_brought_in(rival))).then_some(found)
    }
}

/// Finds the one of `items` that `path` refers to in `scope`. The innermost scope wins, and a tie gives `None`.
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

/// Where a statement declares names whose values are not read: enumerators, arrays, and variables after a comma
/// or an attribute.
pub(super) fn other_names(statement: &[&str]) -> Vec<usize> {
    let is_scoped = statement.windows(2).any(|pair| matches!(pair, ["enum", "class" | "struct"]));
    let is_enum = statement.contains(&"enum") && !is_scoped;
    let commas = outermost(statement).filter(|&index| statement[index] == ",");
    let mut starts: Vec<usize> = commas.map(|comma| comma + 1).collect();
    if let Some(open) = statement.iter().position(|&word| word == "{").filter(|_| is_enum) {
        starts.extend(items(statement, open).map(|item| item.start));
    }
    let is_declarator = |&index: &usize| matches!(statement[index..], [_, "=" | "[", ..]);
    let first = declared_name(statement);
    starts.extend(outermost(statement).skip(1).filter(is_declarator).filter(|&index| Some(index) != first));
    let name = |start| (start..statement.len()).find(|&index| !matches!(statement[index], "*" | "&"));
    starts.into_iter().filter_map(name).filter(|&index| is_word(statement[index])).collect()
}

/// Finds the name in a declaration: a type, a name and perhaps a value.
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
