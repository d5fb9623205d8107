//! What may change a definition from outside the statements that are followed: initializers, arguments whose value
//! is unknown, and conditions that the preprocessor cannot decide.

use std::collections::BTreeSet;
use std::ops::Range;

use opgen_syntax::Span;

use super::outline::Item;
use super::{Argument, Frame, OWN_METHODS, Reader};
use crate::cpp::tokens::after_group;
use crate::kernel::doubts::Doubt;

impl<'a> Reader<'a> {
    pub(super) fn note_followed(&self, item: &Item<'a>) {
        self.followed.borrow_mut().push(item.head.start..self.tokens.len().min(item.body.end + 1));
    }

    /// Notes the initializers of the constructor and of the members, which all run before the constructor's body.
    pub(super) fn note_initializers(&self, class: &Item<'a>, constructor: &Item<'a>, frame: &Frame<'a>) {
        self.note_unfollowed(after_group(self.tokens, constructor.at + 1)..constructor.head.end, frame);
        let mut index = class.body.start;
        while index < class.body.end.min(self.tokens.len()) {
            let mut nested = self.outline.functions.iter().chain(&self.outline.classes);
            index = match nested.find(|item| item.head.start == index) {
                Some(item) => item.body.end + 1,
                None if matches!(self.tokens[index], "=" | "{") => {
                    let end = self.statement_end(index, class.body.end);
                    self.note_unfollowed(index..end, frame);
                    end
                }
                None => after_group(self.tokens, index),
            };
        }
    }

    /// Keeps an expression that was not followed, if it has a way to change the definition.
    pub(super) fn note_unfollowed(&self, expression: Range<usize>, frame: &Frame<'a>) {
        let words = self.tokens.get(expression.clone()).unwrap_or_default();
        let is_static = |function: &Item<'_>| self.tokens[function.head.clone()].contains(&"static");
        let reaches = |(index, word): (usize, &&str)| match (frame.variables.get(word), &words[index + 1..]) {
            (Some(Argument::List(_) | Argument::Config(_)), after) => !after.starts_with(&[".", "size"]),
            (Some(Argument::Word(_)), ["=" | "++" | "--", ..] | [_, "=", ..]) => true,
            (Some(Argument::Word(_)), _) => matches!(words[..index], [.., "++" | "--"]),
            (_, ["(", ..]) => {
                OWN_METHODS.contains(word) || self.member(word, frame).is_some_and(|it| !is_static(it))
            }
            _ => *word == "this" || frame.references.contains_key(word),
        };
        if words.iter().enumerate().any(reaches) {
            self.unfollowed.borrow_mut().push(expression);
        }
    }

    /// Returns the causes of those `doubts` on which the `followed` tokens depend.
    pub(super) fn shaping(&self, doubts: &[Doubt], followed: &[Range<usize>]) -> Vec<Span> {
        let constants: Vec<_> =
            self.outline.variables.iter().filter(|it| followed.contains(&it.head)).collect();
        let followed = self.places(followed.to_vec());
        let doubts = doubts.iter().filter(|doubt| {
            // Code that lies wholly inside an `#if` with one arm is either as it was read, or absent, and then its use
            // does not compile.
            let is_shaped = |part: &Span| match doubt.text.contains(*part) {
                true => !doubt.is_only_arm,
                false => {
                    let (text, own) = (doubt.text.range(), part.range());
                    doubt.text.file == part.file && text.start < own.end && own.start < text.end
                }
            };
            let is_around_all = followed.iter().all(|part| doubt.text.contains(*part));
            let may_shadow = |name: &String| constants.iter().any(|constant| constant.name == name);
            followed.iter().any(is_shaped) || (!is_around_all && doubt.assigned.iter().any(may_shadow))
        });
        BTreeSet::from_iter(doubts.map(|doubt| doubt.cause)).into_iter().collect()
    }

    pub(super) fn places(&self, ranges: Vec<Range<usize>>) -> BTreeSet<Span> {
        ranges.into_iter().map(|range| self.source.used_at(self.source.range(&self.tokens[range]))).collect()
    }
}
