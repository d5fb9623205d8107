//! A YAML parser says where it gave up, which is often a line after the slip. This finds the slip.

use std::ops::Range;

use granit_parser::{ErrorKind, ScanError};

use super::layout::{self, Line};
use crate::lookalike::lookalike_in;
use crate::{Code, Diagnostic, Diagnostics, FileId, Fix, Span, limits};

/// Reports each unresolved conflict once, at its first marker.
pub(super) fn merge_conflicts(source: &str, file: FileId, report: &mut Diagnostics) {
    const MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
    let mut inside = false;
    for (range, line) in lines(source) {
        if MARKERS.iter().any(|marker| line.starts_with(marker)) {
            if !inside || line.starts_with('<') {
                let message = "this file has an unresolved merge conflict";
                let help = "keep one side of the conflict, and delete the marker lines";
                report.push(Diagnostic::new(Code::MergeConflict, Span::new(file, range), message).help(help));
            }
            inside = !line.starts_with('>');
        }
    }
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    let message = format!("YAML is nested deeper than the limit of {} levels", limits::YAML_DEPTH);
    Diagnostic::new(Code::LimitExceeded, span, message)
}

pub(super) fn syntax_error(source: &str, file: FileId, error: &ScanError) -> Diagnostic {
    let marker = error.marker();
    let by_count = || source.char_indices().nth(marker.index()).map_or(source.len(), |(offset, _)| offset);
    let offset = marker.byte_offset().unwrap_or_else(by_count).min(source.trim_end().len());
    let span = Span::new(file, offset..offset);
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return too_deep(span);
    }
    let mut suspects: Vec<_> = lines(source).take_while(|(range, _)| range.start <= offset).collect();
    suspects.retain(|(range, line)| is_content(line) || range.end >= offset);
    let content = suspects.iter().filter(|(_, line)| is_content(line));
    let content: Vec<_> = content.map(|(range, line)| Line::new(range.start, line)).collect();
    let suspects = || suspects.iter().rev().take(2);
    if let Some(cause) =
        suspects().find_map(|(range, line)| hidden_character(source, line, range.start, file))
    {
        return cause;
    }
    // After an unquoted value the parser blames that value for a tab on the next line.
    let next = lines(source).find(|(range, line)| range.start > offset && !line.trim_matches(' ').is_empty());
    if let Some(tab) = next
        .filter(|_| error.info().contains("tab"))
        .and_then(|(range, line)| hidden_character(source, line, range.start, file))
    {
        return tab;
    }
    let diagnostic =
        Diagnostic::new(Code::YamlSyntax, span, format!("this is not valid YAML: {}", error.info()));
    if source.lines().any(|line| line.starts_with("```")) {
        return diagnostic.help("remove the Markdown fence around the YAML");
    }
    if error.info().contains("unknown anchor") {
        return diagnostic
            .help("`*name` needs a `&name` earlier in this file; if this is C++, put it in quotes");
    }
    if let Some((line, help)) = layout::slip(&content) {
        return Diagnostic { span: Span::new(file, line.range()), ..diagnostic.help(help) };
    }
    let mut values = suspects().map(|(_, line)| line.split_once(": ").map(|(_, value)| value.trim()));
    match (values.next().flatten(), values.next()) {
        (Some(value), _) if value.contains(": ") || value.starts_with(['{', '*', '&', '!']) => {
            diagnostic.help("put the value in quotes: YAML gives `: ` and a leading `{`, `*`, `&` or `!` meanings of its own")
        }
        _ => diagnostic.help("check the indentation, quotes and brackets of this line and the one before"),
    }
}

/// YAML takes the `!` of `!x.defined()` for a tag, and would drop it. `!!str` is a real one.
pub(super) fn negation(source: &str, value: Span) -> Option<Diagnostic> {
    let before = source.get(..value.range().start)?.trim_end();
    let start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let line = source[start..].lines().next()?;
    let bang = start + line.find('!').filter(|&bang| !line[bang..].starts_with("!!"))?;
    let message = "YAML reads a leading `!` as a tag, and not as part of an expression";
    let tagged = Diagnostic::new(Code::UnquotedExpression, Span::new(value.file, bang..bang + 1), message);
    Some(tagged.help("put the value in quotes, as in `'!x.defined()'`"))
}

/// A tab in the indentation, or a lookalike where YAML's own punctuation belongs.
fn hidden_character(source: &str, line: &str, start: usize, file: FileId) -> Option<Diagnostic> {
    let span_of = |range: Range<usize>| Span::new(file, start + range.start..start + range.end);
    let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t', '-']).len()];
    if let Some(tab) = indentation.find('\t') {
        let message = "this line is indented with a tab";
        // In a block of text, such as a `reference`, the indentation is part of what it says.
        let fix = column_of(source, start, line).filter(|_| block_text_above(source, start).is_none()).map(
            |column| {
                let indentation = span_of(0..line.len() - line.trim_start().len());
                Box::new(Fix::certain(indentation, " ".repeat(column)))
            },
        );
        let tabbed = Diagnostic::new(Code::TabIndentation, span_of(tab..tab + 1), message);
        return Some(Diagnostic { fix, ..tabbed.help("YAML indents with spaces only") });
    }
    // In a block of text, any character is allowed.
    let indent = line.len() - line.trim_start_matches(' ').len();
    if block_text_above(source, start).is_some_and(|column| indent > column) {
        return None;
    }
    let line = line.split(" #").next().unwrap_or(line);
    // After a valid key, the value may be prose with any character, unless it is in brackets or quotes.
    let is_closed = |value: &str| {
        ['\'', '"']
            .into_iter()
            .any(|quote| value.strip_prefix(quote).is_some_and(|rest| rest.ends_with(quote)))
    };
    let structure = match line.split_once(": ") {
        Some((key, value)) if is_closed(value.trim()) => key,
        Some((key, value)) if !value.trim_start().starts_with(['[', '{', '\'', '"', '“', '‘']) => key,
        _ => line,
    };
    lookalike_in(structure, span_of)
}

/// The column of the key whose `|` or `>` text reaches down to the line before `start`, if there is one.
fn block_text_above(source: &str, start: usize) -> Option<usize> {
    let above: Vec<_> =
        source[..start].lines().filter(|line| is_content(line)).map(|line| Line::new(0, line)).collect();
    layout::open_block_text(&above)
}

/// Where the line at `start` has to begin, if the lines around it leave no choice.
fn column_of(source: &str, start: usize, line: &str) -> Option<usize> {
    let above = source[..start].lines().rfind(|line| is_content(line))?;
    let below = source[start..].lines().skip(1).find(|line| is_content(line))?;
    let [above, line, below] = [above, line.trim_start(), below].map(|text| Line::new(0, text));
    layout::only_column(&above, &line, &below)
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn lines(source: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    source.split('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some((range, line))
    })
}
