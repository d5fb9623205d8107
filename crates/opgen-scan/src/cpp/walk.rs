//! Walks the declarations and definitions of a C++ source, and keeps track of the namespaces around them.

use std::ops::Range;

use super::tokens::{after_group, is_word, outermost};

pub struct Walker<'t, 'a> {
    tokens: &'t [&'a str],
    /// Tells a macro that needs no semicolon, given its name and the scope.
    is_macro: fn(&str, &[&str]) -> bool,
    /// Where the next declaration starts, and the first token of it that has not been looked at.
    start: usize,
    index: usize,
    /// The namespaces and classes that are open. An unnamed namespace has an empty name.
    pub scope: Vec<&'a str>,
    /// For each open brace, the length that the scope had before it.
    open: Vec<usize>,
}

impl<'t, 'a> Walker<'t, 'a> {
    pub fn new(tokens: &'t [&'a str], is_macro: fn(&str, &[&str]) -> bool) -> Self {
        Self { tokens, is_macro, start: 0, index: 0, scope: Vec::new(), open: Vec::new() }
    }

    /// Finds the tokens before the next `;` or `{`, and steps over that or the whole block.
    pub fn next_head(&mut self) -> Option<Range<usize>> {
        loop {
            let (start, end) = (self.start, self.index);
            let (token, head) = (*self.tokens.get(end)?, &self.tokens[start..end]);
            self.index = after_group(self.tokens, end);
            match (token, head) {
                ("{", [.., "extern", _]) => self.enter(end, []),
                ("{", _) if head.contains(&"namespace") => {
                    let path = head.rsplit(|&word| word == "namespace").next().unwrap_or_default();
                    self.enter(end, path.split(|&word| word == "::").map(namespace_name));
                }
                ("{" | ";", _) => {
                    self.start = self.index;
                    return Some(start..end);
                }
                ("}", _) => self.scope.truncate(self.open.pop().unwrap_or(0)),
                (":", ["public" | "protected" | "private"]) => {}
                ("(", [name]) if (self.is_macro)(name, &self.scope) => {}
                _ => continue,
            }
            self.start = self.index;
        }
    }

    /// Walks the inside of the block that opens at `brace`, as a scope with these names.
    pub fn enter(&mut self, brace: usize, names: impl IntoIterator<Item = &'a str>) {
        self.open.push(self.scope.len());
        self.scope.extend(names);
        (self.start, self.index) = (brace + 1, brace + 1);
    }

    /// Goes on with the same declaration, since the braces after `head` were only an initializer.
    pub fn resume(&mut self, head: Range<usize>) {
        self.start = head.start;
    }
}

/// Finds a namespace's name among its attributes.
fn namespace_name<'a>(words: &[&'a str]) -> &'a str {
    let mut plain = outermost(words).map(|index| words[index]);
    plain.find(|word| is_word(word) && !matches!(*word, "inline" | "__attribute__")).unwrap_or("")
}
