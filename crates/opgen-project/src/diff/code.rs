//! How one op's generated code differs between the two sides.

use opgen_emit::Excerpt;
use opgen_model::VersionSet;
use similar::TextDiff;

use super::change::{Change, Patch};

/// The patches, and a change for each of the parts that came, that went and that differ.
pub fn compare(old: &[Excerpt], new: &[Excerpt]) -> (Vec<Patch>, Vec<Change>) {
    let mut parts: Vec<(&'static str, &str)> = Vec::new();
    for excerpt in new.iter().chain(old) {
        let unseen = excerpt.part.filter(|part| parts.iter().all(|(seen, _)| seen != part));
        parts.extend(unseen.map(|part| (part, excerpt.path.as_str())));
    }
    let (mut patches, mut gained, mut lost, mut changed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (part, path) in parts {
        let [was, is] = [old, new].map(|excerpts| -> String {
            excerpts
                .iter()
                .filter(|excerpt| excerpt.part == Some(part))
                .map(|excerpt| excerpt.text.as_str())
                .collect()
        });
        if was == is || essence(path, &was) == essence(path, &is) {
            continue;
        }
        match (was.is_empty(), is.is_empty()) {
            (true, _) => gained.push(part),
            (_, true) => lost.push(part),
            _ => changed.push(part),
        }
        let lines = TextDiff::from_lines(&was, &is).unified_diff().missing_newline_hint(false).to_string();
        patches.push(Patch {
            part,
            path: path.to_owned(),
            lines: unnumbered(&lines),
            versions: VersionSet::default(),
        });
    }
    let verbs =
        [("now generated:", gained), ("no longer generated:", lost), ("generated code changed:", changed)];
    let changes = verbs.into_iter().filter(|(_, parts)| !parts.is_empty());
    (
        patches,
        changes.map(|(verb, parts)| Change::new(false, format!("{verb} {}", parts.join(", ")))).collect(),
    )
}

/// Code without the spacing, and YAML without the order of keys, that a spec's author chose.
fn essence(path: &str, text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    if path.ends_with(".yaml") {
        lines.sort_unstable();
    }
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    lines.into_iter().flat_map(str::split_whitespace).fold(String::new(), |essence, piece| {
        let gap = if essence.ends_with(is_word) && piece.starts_with(is_word) { " " } else { "" };
        essence + gap + piece
    })
}

/// An excerpt's line numbers are not those of its file.
fn unnumbered(hunks: &str) -> String {
    let lines = hunks.lines().skip(1).map(|line| if line.starts_with("@@") { "@@" } else { line });
    lines.flat_map(|line| [line, "\n"]).collect()
}
