//! The generated files of the two sides, whole. Each difference that the ops' own code does not show in full is listed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use opgen_emit::{Excerpt, File};
use opgen_model::{Version, VersionSet};
use opgen_syntax::EncodedText;

use super::change::{Change, Patch, Subject, fate};
use super::essence::is_same;
use super::sources::HandWritten;

/// The lines that the reported changes to ops add to each file, less those that they take away.
#[derive(Default)]
pub struct Explained<'a>(HashMap<&'a str, Lines<'a>>);

type Lines<'a> = HashMap<&'a str, isize>;

impl<'a> Explained<'a> {
    pub fn add(&mut self, old: &'a [Excerpt], new: &'a [Excerpt]) {
        for (excerpts, others, sign) in [(old, new, -1), (new, old, 1)] {
            let is_kept =
                |it: &Excerpt| others.iter().any(|other| other.path == it.path && other.text == it.text);
            for Excerpt { path, text, .. } in excerpts.iter().filter(|excerpt| !is_kept(excerpt)) {
                count(self.0.entry(path).or_default(), text, sign);
            }
        }
    }

    fn covers(&self, path: &str, old: &str, new: &str) -> bool {
        self.0.get(path).cloned().is_some_and(|mut lines| {
            count(&mut lines, old, 1);
            count(&mut lines, new, -1);
            lines.values().all(|&left| left == 0)
        })
    }
}

/// An excerpt may lack the indentation, and the comma, that it has in its file.
fn count<'a>(lines: &mut Lines<'a>, text: &'a str, sign: isize) {
    for line in text.lines().map(|line| line.trim().trim_end_matches(',')).filter(|line| !line.is_empty()) {
        *lines.entry(line).or_default() += sign;
    }
}

/// A file that differs in one torch version.
pub struct Difference {
    change: Change,
    patch: Patch,
    is_explained: bool,
}

/// Some files hold all versions at once, so what the ops of one version explain is explained in the others too.
pub fn unexplained(in_versions: Vec<(VersionSet, Vec<Difference>)>) -> Subject {
    let all =
        in_versions.into_iter().flat_map(|(version, found)| found.into_iter().map(move |it| (version, it)));
    let (explained, others): (Vec<_>, Vec<_>) = all.partition(|(_, it)| it.is_explained);
    let mut files = Subject::default();
    for (version, Difference { change, patch, .. }) in others {
        if !explained.iter().any(|(_, it)| it.patch.path == patch.path && it.patch.lines == patch.lines) {
            files.absorb(Subject { op: None, changes: vec![change], patches: vec![patch] }, version);
        }
    }
    files
}

/// A copy of an edited hand-written file is skipped, since that edit is reported by itself.
pub fn compare(
    old: &[File],
    new: &[File],
    explained: &Explained<'_>,
    sources: &HandWritten,
    torch: Version,
) -> Vec<Difference> {
    let [old, new] = [old, new].map(|files| -> BTreeMap<&str, &File> {
        files.iter().map(|file| (file.path.as_str(), file)).collect()
    });
    let mut found = Vec::new();
    for &path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let (was, is) = (old.get(path), new.get(path));
        let original = is.or(was).and_then(|file| file.original.as_ref());
        if was.map(|file| &file.bytes) == is.map(|file| &file.bytes)
            || original.is_some_and(|it| sources.has_changed(it))
        {
            continue;
        }
        let [before, after] =
            [was, is].map(|file| file.map(|file| EncodedText::read(&file.bytes).code()).unwrap_or_default());
        if is_same(path, &before, &after) {
            continue;
        }
        // A fork has a folder of YAML for each version, and what they share is said once.
        let name = path.replace(&format!("/v{}r{}/", torch.major, torch.minor), "/v*/");
        found.push(Difference {
            change: Change::new(false, format!("generated file `{name}` {}", fate(was, is))),
            patch: Patch::new(&name, path, &before, &after),
            is_explained: explained.covers(path, &before, &after),
        });
    }
    found
}
