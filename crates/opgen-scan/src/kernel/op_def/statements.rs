//! Runs the statements of a function. Each is either understood whole or listed as unread, and a variable that an
//! unread statement names has no known value from then on.

use std::ops::Range;

use super::outline::{Item, declared_name, other_names};
use super::{Argument, Call, Chain, Frame, OWN_METHODS, Reader, Unread};
use crate::cpp::tokens::after_group;

impl<'a> Reader<'a> {
    /// Gives what the body returns.
    pub(super) fn run(&self, body: Range<usize>, frame: &mut Frame<'a>) -> Argument {
        let mut start = body.start;
        while start < body.end {
            let statement = start..self.statement_end(start, body.end);
            start = statement.end + usize::from(self.tokens.get(statement.end) == Some(&";"));
            if let ["return", ..] = self.tokens[statement.clone()] {
                return self.value(statement.start + 1..statement.end, frame, frame.depth);
            }
            if self.statement(statement.clone(), frame).is_none() {
                self.give_up(statement, frame);
            }
        }
        Argument::Unknown
    }

    pub(super) fn statement_end(&self, start: usize, limit: usize) -> usize {
        let has_block =
            matches!(self.tokens[start], "{" | "if" | "else" | "for" | "while" | "switch" | "try" | "catch");
        let mut index = start;
        while index < limit && self.tokens[index] != ";" {
            let ends = has_block && self.tokens[index] == "{";
            index = after_group(self.tokens, index);
            if ends {
                break;
            }
        }
        index.min(limit)
    }

    fn statement(&self, statement: Range<usize>, frame: &mut Frame<'a>) -> Option<()> {
        self.spend(1, frame.depth)?;
        let Range { start, end } = statement;
        let words = &self.tokens[start..end];
        if let [] | ["using" | "typedef" | "static_assert", ..] | ["(", "void", ")", _] = words {
            return Some(());
        }
        frame.variables.extend(other_names(words).into_iter().map(|at| (words[at], Argument::Unknown)));
        if let Some(name) = declared_name(words) {
            // A reference to a constant of the source is as good as a copy.
            let is_constant =
                words[0] == "const" && !words.iter().any(|word| frame.variables.contains_key(word));
            if words[..name].contains(&"&") && !is_constant {
                frame.variables.insert(words[name], Argument::Unknown);
                (words.get(name + 1) == Some(&"=")).then_some(())?;
                let chain = self.own_chain(start + name + 2..end, frame)?;
                frame.chains.push(chain.clone());
                matches!(chain[0].method.as_str(), "Input" | "Output" | "Attr" | "AICore").then_some(())?;
                frame.references.insert(words[name], chain[..1].to_vec());
            } else {
                let value = self.declared(start..end, start + name, frame);
                let is_known = !matches!(value, Argument::Unknown);
                frame.variables.insert(words[name], value);
                is_known.then_some(())?;
            }
            return Some(());
        }
        if let Some(chain) = self.own_chain(start..end, frame) {
            // The outline has the class's own functions, and not those of `OpDef`.
            if self.member(&chain[0].method, frame).is_none() {
                frame.chains.push(chain);
                return Some(());
            }
        }
        match words {
            [name, "=", ..]
                if frame.variables.get(name).is_some_and(|old| !matches!(old, Argument::Unknown)) =>
            {
                let value = self.value(start + 2..end, frame, frame.depth);
                let is_known = !matches!(value, Argument::Unknown);
                frame.variables.insert(name, value);
                is_known.then_some(())
            }
            [name, ".", ..] => {
                let chain = self.chain(start + 2..end, frame)?;
                match (frame.variables.get_mut(name)?, &chain[..]) {
                    (Argument::Config(chains), _) => chains.push(chain),
                    (Argument::List(items), [Call { method, arguments }]) => {
                        match (method.as_str(), &arguments[..]) {
                            ("push_back" | "emplace_back", [item]) => items.push(item.clone()),
                            ("reserve", _) => {}
                            _ => return None,
                        }
                    }
                    _ => return None,
                }
                Some(())
            }
            ["this", "->", name, "(", ")"] | [name, "(", ")"] => {
                let (_, inner) = self.call(self.member(name, frame)?, frame.depth)?;
                frame.chains.extend(inner.chains);
                frame.unread.extend(inner.unread);
                Some(())
            }
            _ => None,
        }
    }

    fn give_up(&self, statement: Range<usize>, frame: &mut Frame<'a>) {
        let words = &self.tokens[statement];
        let reaches = |word: &&str| {
            matches!(*word, "this" | "return" | "goto")
                || OWN_METHODS.contains(word)
                || frame.references.contains_key(word)
                || self.member(word, frame).is_some()
        };
        let reaches_definition = words.iter().any(reaches);
        frame.unread.push(Unread { span: self.source.used_at(self.source.range(words)), reaches_definition });
        // A reference or a lambda could change a variable later, so no assignment makes it known again.
        for word in words {
            if let Some(value) = frame.variables.get_mut(word) {
                *value = Argument::Unknown;
            }
        }
    }

    pub(super) fn member(&self, name: &str, frame: &Frame<'a>) -> Option<&Item<'a>> {
        self.outline.functions.iter().find(|function| function.name == name && function.scope == frame.scope)
    }

    /// Runs a function that takes nothing.
    pub(super) fn call(&self, function: &Item<'a>, depth: usize) -> Option<(Argument, Frame<'a>)> {
        matches!(self.tokens[function.at + 1..], ["(", ")", ..] | ["(", "void", ")", ..]).then_some(())?;
        self.spend(1, depth)?;
        self.note_followed(function);
        let mut frame = Frame::new(&function.scope, depth + 1);
        Some((self.run(function.body.clone(), &mut frame), frame))
    }

    /// Reads a chain of calls that starts at the definition, or at a reference into it.
    fn own_chain(&self, range: Range<usize>, frame: &Frame<'a>) -> Option<Chain> {
        let (skipped, lead) = match self.tokens[range.clone()] {
            ["this", "->", ..] | ["OpDef", "::", ..] => (2, &[][..]),
            ["(", "*", "this", ")", ".", ..] => (5, &[][..]),
            [method, "(", ..] if OWN_METHODS.contains(&method) => (0, &[][..]),
            [name, ".", ..] => (2, &frame.references.get(name)?[..]),
            _ => return None,
        };
        Some([lead, &self.chain(range.start + skipped..range.end, frame)?].concat())
    }

    /// Returns `None` unless the calls fill the range and their arguments can change nothing.
    fn chain(&self, range: Range<usize>, frame: &Frame<'a>) -> Option<Chain> {
        let (mut calls, mut index) = (Vec::new(), range.start);
        loop {
            let [method, "(", ..] = self.tokens.get(index..range.end)? else { return None };
            let end = after_group(self.tokens, index + 1);
            (!self.tokens[index + 1..end].contains(&"this")).then_some(())?;
            calls.push(Call {
                method: self.text(method, index..index + 1),
                arguments: self.values(index + 1, frame, frame.depth),
            });
            if end == range.end {
                return Some(calls);
            }
            (self.tokens.get(end) == Some(&".")).then_some(())?;
            index = end + 1;
        }
    }
}
