//! Works out the values that an `OpDef`'s constructor passes: literals, lists, variables and the results of helpers.

use std::ops::Range;

use super::outline::Item;
use super::{Argument, Frame, Reader};
use crate::cpp::tokens::{after_angles, after_group, is_word, items, outermost};

impl<'a> Reader<'a> {
    pub(super) fn values(&self, open: usize, frame: &Frame<'a>, depth: usize) -> Vec<Argument> {
        items(self.tokens, open).map(|item| self.value(item, frame, depth + 1)).collect()
    }

    pub(super) fn value(&self, range: Range<usize>, frame: &Frame<'a>, depth: usize) -> Argument {
        self.known_value(range.clone(), frame, depth).unwrap_or_else(|| {
            self.note_unfollowed(range, frame);
            Argument::Unknown
        })
    }

    fn known_value(&self, range: Range<usize>, frame: &Frame<'a>, depth: usize) -> Option<Argument> {
        self.spend(1, depth)?;
        let words = self.tokens.get(range.clone())?;
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        match words {
            [text]
                if text.len() > 1 && text.starts_with('"') && text.ends_with('"') && !text.contains('\\') =>
            {
                return Some(Argument::Quoted(self.text(&text[1..text.len() - 1], range)));
            }
            [number] | ["-" | "+", number] if is_number(number) => {
                return Some(Argument::Word(self.text(&words.concat(), range)));
            }
            _ => {}
        }
        let open = outermost(words).find(|&index| matches!(words[index], "(" | "{")).unwrap_or(words.len());
        (open == words.len() || after_group(words, open) == words.len()).then_some(())?;
        let name = words[..open].strip_prefix(&["this", "->"]).unwrap_or(&words[..open]);
        let angle = name.iter().position(|&word| word == "<").unwrap_or(name.len());
        (angle == name.len() || after_angles(name, angle) == Some(name.len())).then_some(())?;
        let path: Vec<&str> = name[..angle].iter().copied().filter(|&word| word != "::").collect();
        let is_path = name[..angle].windows(2).all(|pair| (pair[0] == "::") != (pair[1] == "::"));
        (is_path && path.iter().all(|word| is_word(word))).then_some(())?;
        match &words[open..] {
            [] if angle == name.len() => self.named(&path, range, frame, depth),
            [] => None,
            _ => match self.outline.resolve(
                &self.outline.functions,
                self.tokens,
                (&path, range.start),
                &frame.scope,
            ) {
                Some(function) => {
                    let (value, inner) = self.call(function, depth)?;
                    (inner.chains.is_empty() && inner.unread.is_empty()).then_some(value)
                }
                None => self.constructed(&path, range.start + open, frame, depth),
            },
        }
    }

    /// Evaluates a construction of `ty` from the brackets at `open`.
    fn constructed(&self, ty: &[&str], open: usize, frame: &Frame<'a>, depth: usize) -> Option<Argument> {
        let (given, is_braced) = (self.values(open, frame, depth), self.tokens[open] == "{");
        let is_list = ty.is_empty()
            || ty.iter().any(|word| matches!(*word, "vector" | "initializer_list" | "ScalarVar"));
        match &given[..] {
            [config @ Argument::Config(_)] => Some(config.clone()),
            [] | [Argument::Quoted(_)] if ty.contains(&"OpAICoreConfig") => {
                Some(Argument::Config(Vec::new()))
            }
            [list @ (Argument::List(_) | Argument::Repeated(_))] if is_list && !is_braced => {
                Some(list.clone())
            }
            [_, item] if ty.contains(&"vector") && !is_braced => {
                Some(Argument::Repeated(Box::new(item.clone())))
            }
            _ if is_list && (is_braced || given.is_empty() || ty.contains(&"ScalarVar")) => {
                Some(Argument::List(given))
            }
            _ => None,
        }
    }

    /// The value that a declaration gives the variable whose name is at `name`.
    pub(super) fn declared(&self, declaration: Range<usize>, name: usize, frame: &Frame<'a>) -> Argument {
        let ty = &self.tokens[declaration.start..name];
        let value = match &self.tokens[name + 1..declaration.end] {
            [] if ty.contains(&"vector") => Some(Argument::List(Vec::new())),
            [] if ty.contains(&"OpAICoreConfig") => Some(Argument::Config(Vec::new())),
            ["=", ..] => self.known_value(name + 2..declaration.end, frame, frame.depth),
            [opener, ..] if after_group(self.tokens, name + 1) == declaration.end => {
                // The type may be an alias of a list's.
                let as_list =
                    || self.constructed(&[], name + 1, frame, frame.depth).filter(|_| *opener == "{");
                self.constructed(ty, name + 1, frame, frame.depth).or_else(as_list)
            }
            _ => None,
        };
        // An integer type would change a fraction, and an unsigned one a negative number.
        let is_converted = |value: &Argument| match value {
            Argument::Word(word)
                if word.starts_with('-') && ty.iter().any(|it| it.starts_with('u') || *it == "size_t") =>
            {
                true
            }
            Argument::Word(word) => {
                word.contains('.') && !ty.iter().any(|it| matches!(*it, "auto" | "float" | "double"))
            }
            _ => false,
        };
        value.filter(|value| !is_converted(value)).unwrap_or(Argument::Unknown)
    }

    fn named(&self, path: &[&str], range: Range<usize>, frame: &Frame<'a>, depth: usize) -> Option<Argument> {
        let name = *path.last()?;
        if let Some(value) = frame.variables.get(name).filter(|_| range.len() == 1) {
            self.spend(value.size(), depth + value.depth())?;
            return Some(value.clone());
        }
        let found =
            self.outline.resolve(&self.outline.variables, self.tokens, (path, range.start), &frame.scope);
        let Some(variable) = found.filter(|variable| !variable.head.is_empty()) else {
            return Some(Argument::Word(self.text(name, range)));
        };
        // A constructor's initializer takes the place of a member's own.
        let initializes = |function: &Item<'_>| {
            let mut pairs = self.tokens[function.head.clone()].windows(2);
            function.scope == variable.scope
                && pairs.any(|pair| pair[0] == name && matches!(pair[1], "(" | "{"))
        };
        (!self.outline.functions.iter().any(initializes)).then_some(())?;
        self.followed.borrow_mut().push(variable.head.clone());
        let is_constant =
            self.tokens[variable.head.start..variable.at].iter().any(|word| word.starts_with("const"));
        let only_reads = |index: usize| {
            let is_argument = matches!(
                (&self.tokens[..index], &self.tokens[index + 1..]),
                ([.., method, "("], [")", ..]) if method.contains("DataType") || method.contains("Format")
            );
            index == variable.at || is_argument || self.tokens[index + 1..].starts_with(&[".", "size"])
        };
        if !is_constant {
            self.spend(self.tokens.len() / 256, depth)?;
            (0..self.tokens.len())
                .filter(|&index| self.tokens[index] == name)
                .all(only_reads)
                .then_some(())?;
        }
        Some(self.declared(variable.head.clone(), variable.at, &Frame::new(&variable.scope, depth + 1)))
    }
}
