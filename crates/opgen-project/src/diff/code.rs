//! How one op's generated code differs between the two sides.

use opgen_emit::Excerpt;

use super::change::{Change, Patch};
use super::essence::is_same;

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
        if is_same(path, &was, &is) {
            continue;
        }
        match (was.is_empty(), is.is_empty()) {
            (true, _) => gained.push(part),
            (_, true) => lost.push(part),
            _ => changed.push(part),
        }
        patches.push(Patch::new(part, path, &was, &is));
    }
    let verbs =
        [("now generated:", gained), ("no longer generated:", lost), ("generated code changed:", changed)];
    let changes = verbs.into_iter().filter(|(_, parts)| !parts.is_empty());
    (
        patches,
        changes.map(|(verb, parts)| Change::new(false, format!("{verb} {}", parts.join(", ")))).collect(),
    )
}
