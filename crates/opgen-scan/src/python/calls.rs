//! Finds calls by the function's name and picks out their arguments, however they are laid out.

use super::tokens::Token::{self, Mark, Word};

pub struct Call<'t, 'a> {
    pub function: &'a str,
    /// The tokens of the whole file up to the function's name.
    before: &'t [Token<'a>],
    arguments: Vec<&'t [Token<'a>]>,
}

pub fn named<'t, 'a>(tokens: &'t [Token<'a>], functions: &'t [&str]) -> impl Iterator<Item = Call<'t, 'a>> {
    (0..tokens.len()).filter_map(move |index| match &tokens[index..] {
        [Word(function), Mark('('), rest @ ..] if functions.contains(function) => {
            Some(Call { function, before: &tokens[..index], arguments: arguments(rest) })
        }
        _ => None,
    })
}

fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut arguments = Vec::new();
    let (mut start, mut depth) = (0, 0);
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Mark('(' | '[' | '{') => depth += 1,
            Mark(')' | ']' | '}') if depth > 0 => depth -= 1,
            Mark(mark @ (',' | ')')) if depth == 0 => {
                arguments.push(&tokens[start..index]);
                start = index + 1;
                if *mark == ')' {
                    break;
                }
            }
            _ => {}
        }
    }
    arguments
}

impl<'t, 'a> Call<'t, 'a> {
    /// The `m` of `m.impl(...)`.
    pub fn receiver(&self) -> Option<&'a str> {
        match self.before {
            [.., Word(receiver), Mark('.')] => Some(receiver),
            _ => None,
        }
    }

    /// The `m` of `m = torch.library.Library(...)`, with or without a type annotation.
    pub fn assigned_to(&self) -> Option<&'a str> {
        let [target @ .., Word(last), Mark('=')] = without_qualifiers(self.before) else { return None };
        match without_qualifiers(target) {
            [.., Word(variable), Mark(':')] if *last == self.function => Some(variable),
            _ => Some(last),
        }
    }

    /// The argument passed under one of `keywords`, or else at `position`.
    pub fn argument(&self, position: usize, keywords: &[&str]) -> Option<&'t [Token<'a>]> {
        self.arguments.iter().enumerate().find_map(|(index, argument)| match argument {
            [Word(keyword), Mark('='), value @ ..] => keywords.contains(keyword).then_some(value),
            _ => (index == position).then_some(*argument),
        })
    }

    /// Returns the value of an [argument](Self::argument) that is a string literal.
    pub fn string(&self, position: usize, keywords: &[&str]) -> Option<String> {
        literal(self.argument(position, keywords)?)
    }
}

fn without_qualifiers<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let [rest @ .., Word(_), Mark('.')] = tokens {
        tokens = rest;
    }
    tokens
}

/// The value of a string literal, or of adjacent ones.
pub fn literal(tokens: &[Token<'_>]) -> Option<String> {
    let parts = tokens.iter().map(|token| match token {
        Token::String(text) => Some(*text),
        _ => None,
    });
    parts.collect::<Option<String>>().filter(|text| !text.is_empty())
}
