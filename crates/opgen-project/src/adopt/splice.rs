//! `gencode.sh` inserts a base list of unsupported tests into each version's own list, once more on
//! every run. Marks around the insertion let a run take out the one before.

use std::path::Path;

use super::{code, with_endings_of};
use crate::error::Result;
use crate::source::SpecSource;

/// `SPLICE` stands for the script's own line, and `TARGET` for the file that it edits.
const AROUND: &str = include_str!("../../../../runtime/project/adopt/splice.sh");
const MARK: &str = "# BEGIN the base list";

const BASE: &str = "test/unsupported_ops_info_base.yaml";
const LIST: &str = "unsupported_ops_info.yaml";

/// Returns `None` if the script has no splice, or already has the marks.
pub fn make_repeatable(script: &str) -> Option<String> {
    let marked = |line: &str| {
        let target = code(line).strip_prefix(&format!("sed -i \"1r {BASE}\" "))?.trim();
        let indent = &line[..line.len() - line.trim_start().len()];
        let lines = AROUND.lines().map(|pattern| match pattern {
            "SPLICE" => format!("{}\n", line.trim_end()),
            _ => format!("{indent}{}\n", pattern.replace("TARGET", target)),
        });
        (!target.contains(char::is_whitespace)).then(|| with_endings_of(script, &lines.collect::<String>()))
    };
    let new: String =
        script.split_inclusive('\n').map(|line| marked(line).unwrap_or_else(|| line.to_owned())).collect();
    (new != script && !script.contains(MARK)).then_some(new)
}

/// The path and the text of each list that holds unmarked copies of the base list, without them. Left
/// in, they would override every later edit of the base list.
pub fn undo_earlier_runs(source: &dyn SpecSource, root: &Path) -> Result<Vec<(String, String)>> {
    let Some(base) = source.read_text(&root.join(BASE))?.filter(|base| !base.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    let mut lists = Vec::new();
    for folder in source.list(&root.join("test"))?.unwrap_or_default() {
        let path = format!("test/{}/{LIST}", folder.file_name().unwrap_or_default().display());
        let text = source.read_text(&root.join(&path))?.unwrap_or_default();
        if let Some((first, rest)) = text.split_once('\n').filter(|(_, rest)| rest.starts_with(&base)) {
            lists.push((path, format!("{first}\n{}", rest.trim_start_matches(&base))));
        }
    }
    Ok(lists)
}
