//! Finds the signatures in a docstring or a code block. People write it as a schema, as Python, or as a mixture.

use opgen_scan::range_in;

use super::pieces::{bracketed, name_and_type, pieces};
use super::results::Results;

/// Every text is a slice of the source.
pub struct Signature<'a> {
    /// From its name to its closing bracket, or to the end of its `results`.
    pub text: &'a str,
    /// What stands before the name's dot, such as `torch_npu`.
    pub owner: &'a str,
    pub name: &'a str,
    pub parameters: Vec<Parameter<'a>>,
    /// It has a `...`, an `*args` or the like, and so does not claim to be complete.
    pub is_open: bool,
    /// A `->` follows its parameters.
    pub has_arrow: bool,
    /// Where they stand in brackets, or are plain types or `None`.
    pub results: Option<Results<'a>>,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub has_type: bool,
    pub default: Option<&'a str>,
    pub keyword_only: bool,
}

/// The lines before the example that start with `name(`, for a name that is `wanted`.
pub fn signatures<'a>(docstring: &'a str, wanted: impl Fn(&str) -> bool) -> Vec<Signature<'a>> {
    let mut found = Vec::new();
    let mut rest = docstring;
    for line in docstring.split_inclusive('\n') {
        if line.trim_start().starts_with(">>>") || line.trim_start().starts_with("import ") {
            break;
        }
        if let Some((head, _)) = line.split_once('(') {
            let name = head.rsplit(['.', ':', '：']).next().unwrap_or(head).trim();
            let name = name.strip_prefix("def ").map_or(name, str::trim_start);
            if wanted(name) && !head.contains('=') {
                let owner = head.rsplit_once('.').map_or("", |(owner, _)| owner.trim());
                found.extend(signature(owner, name, &rest[range_in(rest, name).start..]));
            }
        }
        rest = &rest[line.len()..];
    }
    found
}

/// `source` starts with `name`.
fn signature<'a>(owner: &'a str, name: &'a str, source: &'a str) -> Option<Signature<'a>> {
    let (items, after) = bracketed(source[name.len()..].trim_start(), '(')?;
    let results = Results::after(after);
    let end = results.as_ref().map_or(source.len() - after.len(), |it| range_in(source, it.text).end);
    let has_arrow = after.trim_start().starts_with("->");
    let mut signature = Signature {
        text: &source[..end],
        owner,
        name,
        parameters: Vec::new(),
        is_open: false,
        has_arrow,
        results,
    };
    let star = items.iter().position(|item| *item == "*");
    for (position, item) in items.into_iter().enumerate().filter(|(_, item)| !matches!(*item, "*" | "/")) {
        let keyword_only = star.is_some_and(|star| star < position);
        let (declaration, default) =
            item.split_once('=').map_or((item, None), |(left, right)| (left, Some(right.trim())));
        let (name, ty) = name_and_type(declaration)?;
        let is_plain = opgen_syntax::is_identifier(name)
            && !default.is_some_and(|default| pieces(default).any(|piece| piece == "="));
        match is_plain {
            true => {
                signature.parameters.push(Parameter { name, has_type: ty.is_some(), default, keyword_only })
            }
            false => signature.is_open = true,
        }
    }
    Some(signature)
}
