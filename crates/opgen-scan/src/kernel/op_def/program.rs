//! The functions and constants of a source, for a reader that runs them. It finds an operator's inference functions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::outline::Item;
use super::syntax::{Declaration, Function, Parser};
use super::{Expanded, Reader};
use crate::cpp::Walker;
use crate::cpp::tokens::{after_angles, after_group, items};

pub struct Program<'a> {
    reader: Reader<'a>,
    parser: Parser<'a>,
    /// The functions that have been parsed, by the place of their names.
    parsed: RefCell<HashMap<usize, Option<Rc<Function>>>>,
}

/// Where a name is used, which decides what it refers to.
#[derive(Clone, Debug, Default)]
pub struct Site {
    scope: Vec<String>,
    at: usize,
}

impl Site {
    fn of(item: &Item<'_>) -> Self {
        Self { scope: item.scope.iter().map(|&part| part.to_owned()).collect(), at: item.at }
    }
}

impl<'a> Program<'a> {
    /// `tokens` are those of the source's text.
    pub fn new(source: &'a Expanded, tokens: &'a [&'a str]) -> Self {
        Self {
            reader: Reader::new(source, tokens),
            parser: Parser { source, tokens, depth: 0.into() },
            parsed: RefCell::default(),
        }
    }

    /// Lists the functions that are registered for an op type with `method`, such as `InferShape`, in its `OpDef` or
    /// apart from it. Each is written with its template arguments.
    pub fn registered(&self, op_type: &str, method: &str) -> Vec<(String, Site)> {
        let Reader { tokens, outline, .. } = &self.reader;
        let constructors =
            outline.functions.iter().filter(|it| it.name == op_type && it.scope.last() == Some(&op_type));
        let mut places: Vec<(Range<usize>, Site)> =
            constructors.map(|it| (it.body.clone(), Site::of(it))).collect();
        let mut walker = Walker::new(tokens, |_, _| false);
        while let Some(head) = walker.next_head() {
            let is_start = |&at: &usize| {
                tokens[at].starts_with("IMPL_OP") && tokens[at + 1..].starts_with(&["(", op_type, ")"])
            };
            if let Some(at) = head.clone().find(is_start) {
                let end = (at..tokens.len()).find(|&end| tokens[end] == ";").unwrap_or(head.end);
                places.push((
                    at..end,
                    Site { scope: walker.scope.iter().map(|&part| part.to_owned()).collect(), at },
                ));
            }
        }
        let is_call = |&at: &usize| {
            tokens[at].trim_start_matches("Set") == method
                && tokens.get(at + 1) == Some(&"(")
                && tokens[at - 1] != "::"
        };
        let calls = places
            .into_iter()
            .flat_map(|(range, site)| range.filter(is_call).map(move |at| (at, site.clone())));
        let argument =
            |at: usize| items(tokens, at + 1).flat_map(|item| &tokens[item]).copied().collect::<String>();
        calls
            .map(|(at, site)| (argument(at).trim_start_matches('&').to_owned(), Site { at, ..site }))
            .collect()
    }

    /// Returns `None` unless exactly one function is meant, and its head can be read.
    pub fn function(&self, path: &str, from: &Site) -> Option<(Rc<Function>, Site)> {
        let item = self.find(&self.reader.outline.functions, path, from)?;
        let parse = || {
            let (tokens, head) = (self.reader.tokens, item.head.clone());
            let (template, start) = match tokens[head.clone()] {
                ["template", "<", ..] => {
                    let end = after_angles(tokens, head.start + 1)?;
                    (self.parser.parameters(head.start + 2..end - 1)?, end)
                }
                _ => (Vec::new(), head.start),
            };
            let returns = tokens.get(start..item.at)?.to_vec();
            let mut function = self.parser.callable(&returns, item.at + 1..head.end, item.body.clone())?;
            function.template = template;
            Some(Rc::new(function))
        };
        let function = self.parsed.borrow_mut().entry(item.at).or_insert_with(parse).clone()?;
        Some((function, Site { at: item.body.end.min(self.reader.tokens.len() - 1), ..Site::of(item) }))
    }

    /// Whether the source has functions of this name, and none of them can change what its arguments point to.
    pub fn only_reads(&self, path: &str) -> bool {
        let Reader { tokens, outline, .. } = &self.reader;
        let mut named =
            outline.functions.iter().filter(|it| path.rsplit("::").next() == Some(it.name)).peekable();
        let is_constant = |parameter: Range<usize>| {
            tokens[parameter.start] == "const" && !tokens[parameter].windows(2).any(|pair| pair == ["*", "*"])
        };
        named.peek().is_some()
            && named.all(|it| {
                after_group(tokens, it.at + 1) <= it.head.end && items(tokens, it.at + 1).all(is_constant)
            })
    }

    /// Finds a `const` or `constexpr` variable outside any function.
    pub fn constant(&self, path: &str, from: &Site) -> Option<(Declaration, Site)> {
        let item = self.find(&self.reader.outline.variables, path, from)?;
        let declared = self.parser.declarations(item.head.clone())?.into_iter().next()?;
        declared.ty.is_const.then(|| (declared, Site::of(item)))
    }

    /// Whether what has been looked up so far depends on an `#if` that opgen cannot decide.
    pub fn is_in_doubt(&self) -> bool {
        let (source, followed) = (self.reader.source, self.reader.followed.borrow());
        [&source.doubts, &source.assumptions]
            .iter()
            .any(|doubts| !self.reader.shaping(doubts, &followed).is_empty())
    }

    fn find<'i>(&self, all: &'i [Item<'a>], path: &str, from: &Site) -> Option<&'i Item<'a>> {
        let parts: Vec<&str> = path.split("::").collect();
        let scope: Vec<&str> =
            from.scope.iter().map(String::as_str).filter(|_| !path.starts_with("::")).collect();
        let item = self.reader.outline.resolve(all, self.reader.tokens, (&parts, from.at), &scope)?;
        let is_variable = self.reader.tokens.get(item.head.end) != Some(&"{");
        let whole = if is_variable { item.head.clone() } else { item.head.start..item.body.end };
        let mut followed = self.reader.followed.borrow_mut();
        if !followed.contains(&whole) {
            followed.push(whole);
        }
        Some(item)
    }
}
