//! Writes YAML that PyYAML, which torch_npu's build uses, reads back as the same data.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Node, Value, boolean};
use crate::plain::NO_BREAK_SPACES;

/// A string as a scalar on one line, in quotes only where it would otherwise be misread.
pub fn scalar(text: &str) -> Cow<'_, str> {
    let is_word = boolean(text).is_some() || text.eq_ignore_ascii_case("null");
    let starts_as_text = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if starts_as_text && !is_word && stays_whole(text) { text.into() } else { quoted(text).into() }
}

/// Appends `key: value`, on lines of its own, `indent` spaces in.
pub fn write_entry(out: &mut String, indent: usize, key: &str, value: &Node) {
    out.extend(std::iter::repeat_n(' ', indent));
    out.push_str(&scalar(key));
    out.push(':');
    match value.as_map() {
        Some(entries @ [_, ..]) => {
            out.push('\n');
            entries.iter().for_each(|(key, value)| write_entry(out, indent + 2, key, value));
        }
        _ => {
            out.push(' ');
            out.push_str(&flow(value, false));
            out.push('\n');
        }
    }
}

fn flow(node: &Node, in_brackets: bool) -> String {
    let joined = |items: Vec<String>| items.join(", ");
    match &node.value {
        _ if node.is_null() => "null".to_owned(),
        Value::Scalar { text, .. } if in_brackets && text.contains([',', '[', ']', '{', '}', '?', ':']) => {
            quoted(text)
        }
        // A scalar that had no quotes gets none, so that the next reader sees the same number or boolean.
        Value::Scalar { text, plain: true } if stays_whole(text) => text.to_string(),
        Value::Scalar { text, .. } => scalar(text).into_owned(),
        Value::List(items) => format!("[{}]", joined(items.iter().map(|item| flow(item, true)).collect())),
        Value::Map(entries) => {
            let entries =
                entries.iter().map(|(key, value)| format!("{}: {}", quoted(key), flow(value, true)));
            format!("{{{}}}", joined(entries.collect()))
        }
    }
}

/// Whether no part of unquoted `text` would be taken for a comment, a key or a line break.
fn stays_whole(text: &str) -> bool {
    let printable = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    printable && !text.ends_with([' ', ':']) && !text.contains(": ") && !text.contains(" #")
}

fn quoted(text: &str) -> String {
    let needs_escape = |c: char| {
        c.is_control()
            || NO_BREAK_SPACES.contains(&c)
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            _ if needs_escape(c) => _ = write!(out, "\\u{:04x}", c as u32),
            _ => out.push(c),
        }
    }
    out + "\""
}
