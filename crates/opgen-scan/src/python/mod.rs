//! Finds the ops that hand-written Python already gives a Meta kernel or a docstring, so that opgen
//! doesn't generate a second one.

mod body;
mod calls;
mod meta;
mod pieces;
#[cfg(test)]
mod tests;
mod tokens;

pub use body::{Body, Slip, body, syntax_tree};
pub use meta::{meta_mentions, meta_registrations};
pub use pieces::pieces;
use tokens::Token;

/// An op's name in Python code.
#[derive(Clone, Debug)]
pub struct Mention<'a> {
    pub name: String,
    /// The word or the string that ends it, as a slice of the source.
    pub written: &'a str,
}

impl<'a> Mention<'a> {
    /// The slice of `source` that spells the name, or `written` if none does.
    pub fn whole(&self, source: &'a str) -> &'a str {
        let before = source[..crate::range_in(source, self.written).end].trim_end_matches(".default");
        before.strip_suffix(&self.name).map_or(self.written, |rest| &before[rest.len()..])
    }

    fn at_end_of(tokens: &[Token<'a>], name: &str) -> Option<Self> {
        let (Token::Word(written) | Token::String(written)) = tokens.last()? else { return None };
        Some(Self { name: name.to_owned(), written })
    }
}

/// A function at the top level of a module.
pub struct Function<'a> {
    pub name: &'a str,
    /// From its `def` to the next one.
    pub text: &'a str,
    /// The words of its code, and of its strings, which may be annotations or have fields.
    pub words: Vec<&'a str>,
}

pub fn functions(source: &str) -> Vec<Function<'_>> {
    let start = |token: &Token<'_>| match token {
        Token::Word(word @ "def") => {
            Some(crate::range_in(source, word).start).filter(|&at| source[..at].ends_with('\n'))
        }
        _ => None,
    };
    let starts: Vec<usize> = tokens::read(source).iter().filter_map(start).chain([source.len()]).collect();
    let texts = starts.windows(2).map(|pair| &source[pair[0]..pair[1]]);
    texts
        .map(|text| (text, words(text)))
        .filter_map(|(text, words)| Some(Function { name: words.get(1)?, text, words }))
        .collect()
}

fn words(code: &str) -> Vec<&str> {
    let of_token = |token| match token {
        Token::Word(word) => vec![word],
        Token::String(text) => words(text),
        _ => Vec::new(),
    };
    tokens::read(code).into_iter().flat_map(of_token).collect()
}

/// The names that `_add_torch_npu_docstr` is called with, in order, each with its docstring if that is one literal.
pub fn docstring_mentions(source: &str) -> Vec<(Mention<'_>, Option<&str>)> {
    let tokens = tokens::read(source);
    let calls = calls::named(&tokens, &["_add_torch_npu_docstr"]).filter_map(|call| {
        let name = call.argument(0, &["method"])?;
        let text = match call.argument(1, &["docstr"]) {
            Some([Token::String(text)]) => Some(*text),
            _ => None,
        };
        Some((Mention::at_end_of(name, &calls::literal(name)?)?, text))
    });
    calls.collect()
}
