//! The parameters of a kernel, and the fields of a struct.

use opgen_syntax::Span;

use super::{Expanded, owned};
use crate::cpp::signature;
use crate::cpp::tokens::{after_group, is_word, outermost};

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Option<String>,
    /// The tokens of its type, or of an array's items.
    pub ty: Vec<String>,
    /// The text between each pair of an array's brackets.
    pub lengths: Vec<String>,
    pub span: Span,
    pub has_default: bool,
}

/// In `uint32_t rows, columns`, the second has the type of the first.
pub(super) fn declarators(source: &Expanded, member: &[&str]) -> Vec<Variable> {
    let mut all = variables(source, member);
    for index in 1..all.len() {
        let shared = all[0].ty.iter().filter(|word| *word != "*").cloned();
        let (mut own, name): (Vec<String>, Vec<String>) =
            all[index].ty.iter().cloned().partition(|word| !is_word(word));
        own.splice(..0, shared);
        all[index].ty = own;
        all[index].name = all[index].name.take().or(name.into_iter().next());
    }
    all
}

pub(super) fn variables(source: &Expanded, list: &[&str]) -> Vec<Variable> {
    signature::split(list).into_iter().map(|tokens| variable(source, tokens)).collect()
}

fn variable(source: &Expanded, tokens: &[&str]) -> Variable {
    let end =
        |of: &[&str]| outermost(tokens).find(|&index| of.contains(&tokens[index])).unwrap_or(tokens.len());
    let (declared, default) = (end(&["=", "{", "["]), end(&["=", "{"]));
    let is_type = |word: &&str| !word.starts_with("__") && !matches!(*word, "const" | "volatile" | "struct");
    let (name, ty) = match &tokens[..declared] {
        [.., "::", _] | [.., "int" | "long" | "short" | "char"] => (None, &tokens[..declared]),
        [ty @ .., name] if is_word(name) && ty.iter().any(is_type) => (Some((*name).to_owned()), ty),
        unnamed => (None, unnamed),
    };
    let brackets = &tokens[declared..default];
    let length = |open: usize| {
        let inside = brackets.get(open + 1..after_group(brackets, open) - 1).unwrap_or_default();
        source.text[source.range(inside)].to_owned()
    };
    Variable {
        name,
        ty: owned(ty),
        lengths: outermost(brackets).map(length).collect(),
        span: source.spelt_at(source.range(&tokens[..default])),
        has_default: default < tokens.len(),
    }
}
