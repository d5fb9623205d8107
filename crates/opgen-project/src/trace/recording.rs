//! The file that `opgen record` writes. Each call is marked with a hash of its text, so that the next recording can
//! tell the calls that it may replace from those that someone has edited.

use std::collections::{BTreeMap, HashSet};

use opgen_model::Soc;
use opgen_model::calls::Calls;
use opgen_syntax::{Diagnostics, Sources};
use xxhash_rust::xxh3::xxh3_64;

const BANNER: &str = "# Recorded by `opgen record`, for `opgen trace --calls`.";
const PROMISE: &str = " The next recording keeps what you edit or add.";
const ITEM: &str = "  - ";
const MARK: &str = "  # call ";
const MARK_DIGITS: usize = 8;

/// A call that a program made.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Recorded {
    pub op: String,
    /// The arguments, as a YAML mapping on one line.
    pub with: String,
    /// The SoC and the version of CANN, as far as the program knew them.
    pub machine: Option<(Soc, Option<String>)>,
}

pub struct Recording {
    pub text: String,
    /// How many of the earlier calls stay because opgen cannot tell that it wrote them as they are.
    pub kept: usize,
}

impl Recorded {
    /// Its item of the list, with no mark.
    fn text(&self) -> String {
        let machine = self.machine.iter().map(|(soc, cann)| {
            let cann = cann.iter().map(|cann| format!(", cann: {}", serde_json::json!(cann)));
            format!("    recorded: {{soc: {soc}{}}}\n", cann.collect::<String>())
        });
        format!("{ITEM}op: {}\n    with: {}\n{}", self.op, self.with, machine.collect::<String>())
    }
}

impl Recording {
    /// Rewrites `earlier` with `calls` in place of the calls that nobody has edited. The error says why that cannot be
    /// done.
    pub fn over<'a>(earlier: &str, calls: impl Iterator<Item = &'a Recorded>) -> Result<Self, &'static str> {
        let fresh = format!("{BANNER}{PROMISE}\ncalls:\n");
        let earlier = if earlier.is_empty() { &fresh } else { earlier };
        if !earlier.lines().any(|line| line.starts_with(BANNER)) {
            return Err("is not a recording");
        }
        let newline = if earlier.contains("\r\n") { "\r\n" } else { "\n" };
        let (head, items) = split(earlier);
        let texts: Vec<String> = calls.map(Recorded::text).collect();
        let made: BTreeMap<&str, String> = texts.iter().map(|text| (text.as_str(), mark_of(text))).collect();
        let kept = items.iter().filter(|item| !is_untouched(item)).count();

        let mut text = head.to_owned();
        // If someone has edited the file, a call that was made again keeps its place. Otherwise the file is written
        // afresh.
        let stays = |item: &&str| !is_untouched(item) || (kept > 0 && made.contains_key(&*unmarked(item)));
        let items: Vec<&str> = items.into_iter().filter(stays).collect();
        text.extend(items.iter().copied());
        if !text.ends_with('\n') {
            text += newline;
        }
        let present: HashSet<String> = items.iter().map(|item| unmarked(item)).collect();
        // A mark stands for its call even after an edit, and in a line that has become a comment.
        let marks: HashSet<String> = text.lines().filter_map(mark_in).map(str::to_owned).collect();
        let added = made.iter().filter(|(call, mark)| !present.contains(**call) && !marks.contains(*mark));
        let mut count = items.len();
        for (call, mark) in added {
            text += &call.replacen('\n', &format!("{MARK}{mark}\n"), 1).replace('\n', newline);
            count += 1;
        }
        // Items were recognised by how their lines look, which an edit may have changed, so the result is parsed to be
        // sure.
        match count_of_calls(&text) == Some(count) {
            true => Ok(Self { text, kept }),
            false => Err("has a mistake, or is no longer laid out as a recording is"),
        }
    }
}

/// What comes before the first item, and each item with all that follows it up to the next.
fn split(text: &str) -> (&str, Vec<&str>) {
    let starts = text.match_indices(&format!("\n{ITEM}")).map(|(start, _)| start + 1).collect::<Vec<_>>();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let items = starts.iter().zip(ends).map(|(start, end)| &text[*start..end]).collect();
    (&text[..starts.first().copied().unwrap_or(text.len())], items)
}

fn mark_of(call: &str) -> String {
    format!("{:0MARK_DIGITS$x}", xxh3_64(call.as_bytes()) as u32)
}

fn mark_in(line: &str) -> Option<&str> {
    line.split_once(MARK)?.1.get(..MARK_DIGITS)
}

/// An item as [`Recorded::text`] would give it.
fn unmarked(item: &str) -> String {
    let mark = mark_in(item).map(|mark| format!("{MARK}{mark}")).unwrap_or_default();
    item.replacen(&mark, "", 1).replace("\r\n", "\n")
}

fn is_untouched(item: &str) -> bool {
    mark_in(item) == Some(&mark_of(&unmarked(item)))
}

fn count_of_calls(text: &str) -> Option<usize> {
    let (mut sources, mut faults) = (Sources::default(), Diagnostics::default());
    let file = sources.add("", text.replace("\r\n", "\n"));
    Calls::read(file, &sources, &mut faults).filter(|_| !faults.has_errors()).map(|read| read.calls.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(earlier: &str, ops: &[&str]) -> Result<String, &'static str> {
        let call = |op: &&str| Recorded {
            op: (*op).to_owned(),
            with: format!("{{{op}: 'int64[4]'}}"),
            machine: Some((Soc::DEFAULT, Some("8.5.0".to_owned()))),
        };
        let calls: Vec<Recorded> = ops.iter().map(call).collect();
        Recording::over(earlier, calls.iter()).map(|recording| recording.text)
    }

    #[test]
    fn calls_that_nobody_touched_are_replaced() {
        let earlier = record("", &["b", "c"]).unwrap();
        assert_eq!(record(&earlier, &["a", "b"]), record("", &["a", "b"]));
        assert_eq!(record(&earlier, &[]), record("", &[]));
    }

    #[test]
    fn every_edit_is_kept_and_its_call_does_not_come_back() {
        let earlier = record("", &["a", "b"]).unwrap();
        let (_, items) = split(&earlier);
        let commented: String = items[1].lines().map(|line| format!("# {line}\n")).collect();
        for edited in [
            earlier.replace("a: 'int64[4]'", "a: 'int64[4] in 0..4'"),
            earlier.replace("int64[4]", "int64[40]"),
            earlier.replace("  - op: b", "  # The slow one.\n  - op: b"),
            earlier.replace(items[1], &commented),
            format!("# Ours.\n{earlier}"),
            format!("{earlier}\n    without: aclnnB\n"),
            format!("{earlier}  - {{op: mine}}\n"),
            earlier.replace("int64[4]", "int64[40]").replace('\n', "\r\n"),
        ] {
            assert_eq!(record(&edited, &["a", "b"]).as_ref(), Ok(&edited));
            let extended = record(&edited, &["a", "b", "c"]).unwrap();
            assert!(extended.starts_with(&edited) && extended.contains("op: c"), "{extended}");
            assert_eq!(record(&extended, &["a", "b"]), Ok(edited));
        }
    }

    #[test]
    fn a_recording_with_no_marks_keeps_all_its_calls() {
        let calls = "calls:\n  - op: z\n    with: {z: 'int64[4] in 0..4'}\n";
        let text = record(&format!("{BANNER}{PROMISE}\n{calls}"), &["a"]).unwrap();
        assert!(text.starts_with(&format!("{BANNER}{PROMISE}\n{calls}  - op: a")), "{text}");
    }

    #[test]
    fn a_file_that_cannot_be_added_to_is_refused() {
        for calls in ["calls: [{op: z}]\n", "calls:\n- op: z\n", "calls:\n  - op: z\n   with: {\n"] {
            assert!(record(&format!("{BANNER}\n{calls}"), &["a"]).is_err(), "{calls}");
        }
        assert!(record("calls:\n  - op: z\n", &["a"]).is_err());
    }
}
