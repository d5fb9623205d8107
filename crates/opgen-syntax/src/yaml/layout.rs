//! Slips in the layout of lines: dashes, colons, brackets and indentation. This is asked only after
//! the parser has failed, so it may guess from the look of the text.

use std::ops::Range;

use crate::is_identifier;

/// The keys that open an entry of a list.
pub(super) const FIRST_KEYS: [&str; 6] = ["func", "name", "cpp_name", "rule", "that", "param"];

/// A line that is neither blank nor a comment.
pub(super) struct Line<'a> {
    start: usize,
    indent: usize,
    /// It has no indentation and no comment.
    text: &'a str,
}

impl<'a> Line<'a> {
    pub fn new(start: usize, whole: &'a str) -> Self {
        let text = whole.trim_start_matches(' ');
        let indent = whole.len() - text.len();
        Self { start: start + indent, indent, text: text.split(" #").next().unwrap_or(text).trim_end() }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    fn is_item(&self) -> bool {
        self.text.starts_with("- ")
    }

    fn body(&self) -> &'a str {
        self.text.trim_start_matches(['-', ' '])
    }

    fn key_column(&self) -> usize {
        self.indent + self.text.len() - self.body().len()
    }

    /// Returns the key and the value, or `None` if the line does not start with a key.
    fn pair(&self) -> Option<(&'a str, &'a str)> {
        let (key, value) = self.body().split_once(": ").or(self.body().strip_suffix(':').zip(Some("")))?;
        (!key.contains('(')).then_some((key, value.trim()))
    }

    fn opens_block(&self) -> bool {
        self.pair().is_some_and(|(_, value)| value.is_empty() || value.starts_with(['&', '|', '>']))
    }
}

/// Finds the line at fault, and advice for it. The parser gave up on the last of `lines`.
pub(super) fn slip<'l>(lines: &'l [Line<'l>]) -> Option<(&'l Line<'l>, String)> {
    let within_a_line = lines.iter().rev().take(2).find_map(|line| Some((line, punctuation(line)?)));
    within_a_line.or_else(|| undashed_first_item(lines)).or_else(|| indentation(lines))
}

/// The one indentation that a key with a value can have between two sound lines, if there is only one.
pub(super) fn only_column(above: &Line<'_>, line: &Line<'_>, below: &Line<'_>) -> Option<usize> {
    let is_key = |line: &Line<'_>| line.pair().is_some() && !line.is_item() && !line.text.starts_with('\t');
    let fits = match above.pair()? {
        (_, "") => below.indent > above.key_column(),
        _ => !above.opens_block() && below.indent == above.key_column(),
    };
    (fits && is_key(line) && !line.opens_block() && is_key(below)).then_some(below.indent)
}

/// The column of the key whose `|` or `>` text has not ended by the last of `lines`.
pub(super) fn open_block_text(lines: &[Line<'_>]) -> Option<usize> {
    lines.iter().fold(None, |open, line| {
        let opens = || line.pair().is_some_and(|(_, value)| value.starts_with(['|', '>']));
        open.filter(|&column| line.indent > column).or_else(|| opens().then(|| line.key_column()))
    })
}

fn punctuation(line: &Line<'_>) -> Option<String> {
    let body = line.body();
    let (word, rest) =
        body.split_at(body.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(body.len()));
    let value = line.pair().map_or("", |(_, value)| value);
    let is_unclosed = |open, close| value.starts_with(open) && !value.contains(close);
    Some(if line.text.starts_with("//") || value.contains(" //") {
        "a YAML comment starts with `#`".to_owned()
    } else if !is_identifier(word) {
        return None;
    } else if line.text.starts_with('-') && !line.is_item() {
        "a dash needs a space after it".to_owned()
    } else if rest.strip_prefix(':').is_some_and(|value| value.starts_with(|c| c != ' ' && c != ':')) {
        "a key needs a space after its colon".to_owned()
    } else if line.is_item() && rest.starts_with(['(', '.']) {
        "a schema needs its key before it, as in `- func: `".to_owned()
    } else if line.pair().is_none() && !line.is_item() && (rest.is_empty() || rest.starts_with(' ')) {
        format!("if `{word}` is a key, it needs a colon after it")
    } else if is_unclosed('[', ']') || is_unclosed('{', '}') {
        "close the bracket that this line opens".to_owned()
    } else if value.starts_with('{') && value.matches(": ").count() > value.matches(',').count() + 1 {
        "put a comma between the keys in braces, and quotes around a value that has `: ` in it".to_owned()
    } else {
        return None;
    })
}

/// Finds a section whose first entry lacks its dash. The parser reads that as a mapping, and fails only at the next
/// entry's dash.
fn undashed_first_item<'l>(lines: &'l [Line<'l>]) -> Option<(&'l Line<'l>, String)> {
    lines.last().filter(|last| last.is_item())?;
    let section = lines.iter().rposition(|line| line.indent == 0 && !line.is_item())?;
    let first = lines.get(section + 1).filter(|line| !line.is_item())?;
    let (key, _) = first.pair().filter(|(key, _)| FIRST_KEYS.contains(key))?;
    Some((first, format!("each entry starts with a dash: `- {key}:`")))
}

fn indentation<'l>(lines: &'l [Line<'l>]) -> Option<(&'l Line<'l>, String)> {
    let [above @ .., before, last] = lines else { return None };
    last.pair()
        .filter(|(_, value)| !value.contains(": ") && !value.starts_with(['{', '*', '&', '!', '\'', '"']))?;
    let help = if last.indent > before.key_column() && !before.opens_block() {
        // Of two lines that disagree, the one that left the column of the line above them is wrong.
        let column = |line: &Line<'_>| line.key_column() + if line.opens_block() { 2 } else { 0 };
        if above
            .last()
            .is_some_and(|line| column(line) == last.indent && (line.opens_block() || before.indent == 0))
        {
            return Some((before, format!("this line needs an indentation of {} spaces", last.indent)));
        }
        format!("the indentation is too deep: the key above stands after {} spaces", before.key_column())
    } else {
        let mut least = usize::MAX;
        let mut columns = Vec::new();
        for line in above.iter().chain([before]).rev() {
            if line.indent < least && line.is_item() >= last.is_item() {
                columns.push(if last.is_item() { line.indent } else { line.key_column() });
            }
            least = least.min(line.indent);
        }
        columns.dedup();
        if columns.is_empty() || columns.contains(&last.indent) {
            return None;
        }
        let columns: Vec<_> = columns.iter().rev().map(usize::to_string).collect();
        let peers = if last.is_item() { "dashes" } else { "keys" };
        format!(
            "its indentation is {}, and that of the {peers} above is {}",
            last.indent,
            columns.join(" or ")
        )
    };
    Some((last, help))
}
