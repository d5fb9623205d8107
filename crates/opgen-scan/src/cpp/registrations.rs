//! Finds the schemas and the kernels that a C++ file gives to a `torch::Library`.

use super::Condition;
use super::tokens::{self, after_group, is_word};
use crate::range_in;

pub struct Registration<'a> {
    /// The name in the `TORCH_LIBRARY` block around it, unless a macro supplies that name.
    pub library: Option<&'a str>,
    /// The adjacent string literals, as slices of the source. There is at least one token.
    pub literals: Vec<&'a str>,
    /// The argument is only those literals, with no macro or expression among them.
    pub is_whole: bool,
}

/// pybind11's `def` has the same name, so what lies in a `PYBIND11_MODULE` is passed over.
pub fn registrations(source: &str) -> Vec<Registration<'_>> {
    let tokens = tokens::read(source);
    let (mut found, mut library, mut is_pybind) = (Vec::new(), None, false);
    for index in 0..tokens.len() {
        let argument = match &tokens[index..] {
            [block, "(", name, next, ..]
                if block.contains("TORCH_LIBRARY") || *block == "PYBIND11_MODULE" =>
            {
                library = Some(*name)
                    .filter(|name| *next == "," && name.contains(|c: char| c.is_ascii_lowercase()));
                is_pybind = *block == "PYBIND11_MODULE";
                continue;
            }
            _ if is_pybind => continue,
            ["." | "->", "def", "(", "TORCH_SELECTIVE_SCHEMA", "(", rest @ ..]
            | ["." | "->", "def", "(", "torch", "::", "schema", "(", rest @ ..]
            | ["." | "->", "def", "(", rest @ ..] => rest,
            _ => continue,
        };
        let count = argument.iter().take_while(|token| token.ends_with('"')).count();
        let literals = argument.iter().take(count.max(1)).copied().collect::<Vec<_>>();
        let is_whole = count > 0 && matches!(argument.get(count), Some(&("," | ")")));
        found.extend((!literals.is_empty()).then_some(Registration { library, literals, is_whole }));
    }
    found
}

/// A kernel that is given to `impl`, or to `def` after the schema.
pub struct Implementation<'a> {
    /// The op's name with its overload, and with no namespace.
    pub op: String,
    pub is_meta: bool,
    /// The words of the arguments after the name, as slices of the source. They name the function, or are its body.
    pub words: Vec<&'a str>,
    /// The conditions of the `#if` directives around it.
    pub conditions: Vec<Condition<'a>>,
}

pub fn implementations(source: &str) -> Vec<Implementation<'_>> {
    let (tokens, regions) = tokens::read_with_regions(source);
    let names_meta = |words: &[&str]| words.iter().any(|word| ["Meta", "kMeta"].contains(word));
    let (mut found, mut is_in_meta, mut is_pybind) = (Vec::new(), false, false);
    for index in 0..tokens.len() {
        let inside = |open: usize| tokens.get(open + 1..after_group(&tokens, open) - 1).unwrap_or_default();
        match tokens[index..] {
            [block, "(", ..] if block.contains("TORCH_LIBRARY") || block == "PYBIND11_MODULE" => {
                (is_in_meta, is_pybind) = (names_meta(inside(index + 1)), block == "PYBIND11_MODULE");
            }
            ["." | "->", "impl" | "def", "(", ..] if !is_pybind => {
                let arguments = inside(index + 2);
                let comma = tokens::outermost(arguments).find(|&at| arguments[at] == ",");
                let (name, rest) = arguments.split_at(comma.unwrap_or(arguments.len()));
                let text: String = name.iter().filter(|it| it.ends_with('"')).map(|it| value(it)).collect();
                let op = text.split('(').next().and_then(|full| full.rsplit("::").next()).unwrap_or_default();
                // After a schema, a list in braces has its tags.
                if !op.is_empty() && rest.get(1).is_some_and(|first| *first != "{") {
                    let words: Vec<&str> = rest.iter().copied().filter(|word| is_word(word)).collect();
                    let is_meta = is_in_meta || names_meta(&words);
                    let around = regions
                        .iter()
                        .filter(|(bytes, _)| bytes.contains(&range_in(source, tokens[index]).start));
                    let conditions = around.flat_map(|(_, conditions)| conditions).copied().collect();
                    found.push(Implementation { op: op.trim().to_owned(), is_meta, words, conditions });
                }
            }
            _ => {}
        }
    }
    found
}

impl Registration<'_> {
    pub fn text(&self) -> String {
        self.literals.iter().map(|literal| value(literal)).collect()
    }
}

fn value(literal: &str) -> String {
    let (prefix, inside) = literal.split_once('"').unwrap_or_default();
    if prefix.ends_with('R') {
        let (delimiter, rest) = inside.split_once('(').unwrap_or_default();
        return rest.strip_suffix(&format!("){delimiter}\"")).unwrap_or(rest).to_owned();
    }
    let (mut characters, mut value) = (inside.strip_suffix('"').unwrap_or(inside).chars(), String::new());
    while let Some(c) = characters.next() {
        value.extend(match (c == '\\').then(|| characters.next()) {
            None => Some(c),
            Some(Some('n' | 't' | 'r')) => Some(' '),
            Some(escaped) => escaped.filter(|&c| c != '\n'),
        });
    }
    value
}
