//! Finds the signature in a docstring. People write it as a schema, as Python, or as a mixture.

/// Every text is a slice of the docstring.
pub struct Signature<'a> {
    pub name: &'a str,
    pub parameters: Vec<Parameter<'a>>,
    /// It has a `...`, an `*args` or the like, and so does not claim to be complete.
    pub is_open: bool,
    /// The results and their number, where they stand in brackets or are one plain tensor.
    pub results: Option<(&'a str, usize)>,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub default: Option<&'a str>,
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
            if wanted(name) && !head.contains('=') {
                found.extend(signature(name, &rest[head.len()..]));
            }
        }
        rest = &rest[line.len()..];
    }
    found
}

fn signature<'a>(name: &'a str, from_bracket: &'a str) -> Option<Signature<'a>> {
    let (items, after) = bracketed(from_bracket)?;
    let mut signature = Signature { name, parameters: Vec::new(), is_open: false, results: results(after) };
    for item in items.into_iter().filter(|item| !matches!(*item, "*" | "/")) {
        let (declaration, default) =
            item.split_once('=').map_or((item, None), |(left, right)| (left, Some(right.trim())));
        // A parameter is written as `Tensor x` or as `x: Tensor`.
        let name = declaration.split(':').next()?.split_whitespace().next_back()?;
        let is_plain = opgen_syntax::is_identifier(name)
            && !item.contains('，')
            && !default.is_some_and(|default| default.contains('='));
        match is_plain {
            true => signature.parameters.push(Parameter { name, default }),
            false => signature.is_open = true,
        }
    }
    Some(signature)
}

fn results(after: &str) -> Option<(&str, usize)> {
    let text = after.trim_start().strip_prefix("->")?.trim_start();
    match text.lines().next()?.trim_end() {
        line @ ("Tensor" | "torch.Tensor") => Some((line, 1)),
        _ => bracketed(text)
            .filter(|(items, _)| !items.contains(&"..."))
            .map(|(items, rest)| (&text[..text.len() - rest.len()], items.len())),
    }
}

/// The items in the round brackets that `text` starts with, and what follows them.
fn bracketed(text: &str) -> Option<(Vec<&str>, &str)> {
    let inside = text.strip_prefix('(')?;
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (offset, character) in inside.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                let item = inside[start..offset].trim_matches(|c: char| c.is_whitespace() || c == '\\');
                items.extend(Some(item).filter(|item| !item.is_empty()));
                start = offset + 1;
                if character == ')' {
                    return Some((items, &inside[start..]));
                }
            }
            _ => {}
        }
    }
    None
}
