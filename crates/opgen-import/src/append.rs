//! Adds entries to the end of a section, as text, so that every other byte of the file stays.

use opgen_model::Section;
use opgen_syntax::yaml::{self, Node};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Sources};

use crate::ImportedOp;

/// `text` has the line breaks that the file was saved with, and `path` is what diagnostics call it.
pub fn append(
    text: &str,
    path: &str,
    section: Section,
    entries: &[&ImportedOp],
    sources: &mut Sources,
    report: &mut Diagnostics,
) -> Option<String> {
    let file = sources.add_bytes(path, text.as_bytes(), report)?;
    let root = yaml::read(sources, file, report)?;
    let sections = root.as_map().unwrap_or_default();
    let newline = ["\r\n", "\n", "\r"].into_iter().find(|newline| text.contains(newline)).unwrap_or("\n");
    let line_end = &newline[newline.len() - 1..];
    let mut lines: Vec<String> = text.split_inclusive(line_end).map(str::to_owned).collect();
    if let Some(last) = lines.last_mut().filter(|last| !last.ends_with(line_end)) {
        last.push_str(newline);
    }
    let line_of = |span| (sources.position(span).line - 1).min(lines.len());
    let (mut new_line, mut indent, mut follows_entry) = (lines.len(), 2, false);
    match sections.iter().position(|(key, _)| key.as_str() == section.name()) {
        None => {
            lines.extend([newline.to_owned(), format!("{}:{newline}", section.name())]);
            new_line = lines.len();
        }
        Some(found) => {
            let (key, value) = &sections[found];
            let (start, next) = (
                line_of(key.span()),
                sections.get(found + 1).map_or(new_line, |(next, _)| line_of(next.span())),
            );
            let first_dash = lines
                .get(start + 1..next)
                .unwrap_or_default()
                .iter()
                .find(|line| line.trim_start().starts_with('-'));
            match (value.as_list(), first_dash) {
                (Some([_, ..]), Some(line)) => {
                    (indent, follows_entry) = (depth(line), true);
                    new_line = start + 1 + own_lines(&lines[start + 1..next], indent);
                }
                (Some([_, ..]), None) => return report.fail(in_brackets(value)),
                _ => {
                    let written = &sources.text(file)[value.span.range()];
                    if let Some(line) = lines.get_mut(start).filter(|_| value.span != key.span()) {
                        *line = line.replacen(&format!(" {written}"), "", 1);
                    }
                    new_line = (start + 1).min(lines.len());
                }
            }
        }
    }
    let mut added = String::new();
    for entry in entries {
        added.push_str(if std::mem::replace(&mut follows_entry, true) { newline } else { "" });
        added.extend(
            entry.text.lines().flat_map(|line| [&" ".repeat(indent), line, newline].map(str::to_owned)),
        );
    }
    lines.insert(new_line, added);
    Some(lines.concat())
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Counts the lines that belong to a section. Comments at the margin after its last entry are about what follows.
fn own_lines(lines: &[String], indent: usize) -> usize {
    let is_between = |line: &String| {
        line.trim().is_empty()
            || line.trim_end() == "..."
            || (line.trim_start().starts_with('#') && depth(line) < indent.max(1))
    };
    lines.iter().rposition(|line| !is_between(line)).map_or(0, |last| last + 1)
}

fn in_brackets(list: &Node) -> Diagnostic {
    Diagnostic::new(Code::WrongType, list.span, "opgen cannot add to a list that is written in brackets")
        .help("write each entry on lines of its own, after `- `")
}
