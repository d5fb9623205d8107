//! Compares generated text without the differences that only come from the layout of a spec.

use opgen_syntax::yaml::{self, Node, Value};
use opgen_syntax::{Diagnostics, Sources};

/// C++ and formulas may differ in their spacing, and YAML in the order of its keys. In any other language, white
/// space may matter.
pub fn is_same(path: &str, old: &str, new: &str) -> bool {
    old == new
        || match path.rsplit('.').next() {
            Some("cpp" | "cc" | "h" | "asc") => unspaced(old) == unspaced(new),
            Some("yaml") => data(old).zip(data(new)).is_some_and(|(old, new)| old == new),
            _ => false,
        }
}

/// C++ with only the white space that keeps two tokens apart, ends a directive, or is part of a literal.
fn unspaced(code: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let would_join =
        |last: char, next: char| (is_word(last) && is_word(next)) || (last == next && "+-&|".contains(last));
    let mut out = String::with_capacity(code.len());
    let mut has_gap = false;
    for line in code.lines() {
        if line.starts_with('#') {
            out.extend([line, "\n"]);
            continue;
        }
        let (mut quote, mut is_escaped) = (None, false);
        for c in line.chars() {
            match quote {
                Some(_) if is_escaped => is_escaped = false,
                Some(open) => (quote, is_escaped) = (quote.filter(|_| c != open), c == '\\'),
                None if c.is_whitespace() => {
                    has_gap = true;
                    continue;
                }
                None => {
                    out.extend((has_gap && out.ends_with(|last| would_join(last, c))).then_some(' '));
                    (quote, has_gap) = ("\"'".contains(c).then_some(c), false);
                }
            }
            out.push(c);
        }
        has_gap = true;
    }
    out
}

fn data(text: &str) -> Option<String> {
    let mut sources = Sources::default();
    let file = sources.add("", text);
    yaml::read(&sources, file, &mut Diagnostics::default()).as_ref().map(canonical)
}

fn canonical(node: &Node) -> String {
    match &node.value {
        Value::Scalar { text, .. } => format!("{:?}", unspaced(text)),
        Value::List(items) => format!("[{}]", items.iter().map(canonical).collect::<String>()),
        Value::Map(pairs) => {
            let mut pairs: Vec<_> =
                pairs.iter().map(|(key, value)| format!("{:?}{}", unspaced(key), canonical(value))).collect();
            pairs.sort_unstable();
            format!("{{{}}}", pairs.concat())
        }
    }
}
