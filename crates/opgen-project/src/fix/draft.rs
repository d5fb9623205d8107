//! The spec folder's files and the API pages, with some fixes applied, and where each of those now stands.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use opgen_model::SpecFile;
use opgen_syntax::{Code, Diagnostic, EncodedText, Fix, Severity, Sources};

use super::Mended;
use crate::baseline;
use crate::error::Result;
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

/// The new bytes of each edited file, by its path.
pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct Draft {
    pub files: Files,
    pub edits: Vec<Edit>,
}

pub(super) struct Edit {
    pub key: EditKey,
    pub mended: Mended,
    /// Where the new text is, in the file as the draft has it.
    pub range: Range<usize>,
    /// An error hides other faults, so those that appear after its fix are not blamed on the fix.
    pub was_error: bool,
}

/// Identifies an edit across drafts, in which it may stand at different offsets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct EditKey {
    pub op: Option<Box<str>>,
    pub replacement: String,
    line: String,
    column: usize,
}

impl Draft {
    /// Applies the certain fixes of `found` that do not overlap, and returns whether there were any.
    pub fn apply(
        &mut self,
        source: &dyn SpecSource,
        specs: &Path,
        found: &[&Diagnostic],
        sources: &Sources,
        refused: &HashSet<EditKey>,
    ) -> Result<bool> {
        let count = self.edits.len();
        let layout = SpecLayout::of(source, specs);
        let names = SpecFile::ALL.map(|file| layout.name(file)).into_iter().chain([baseline::NAME]);
        let pages =
            found.iter().filter(|it| it.code == Code::PagePrototype).map(|it| sources.name(it.span.file));
        for path in names.map(|name| specs.join(name)).chain(pages.unique().map(PathBuf::from)) {
            let shown = path.display().to_string();
            let mut fixes: Vec<(&Fix, Edit)> = (found.iter())
                .filter_map(|found| Some((found.certain_fix()?, found)))
                .filter(|(fix, _)| sources.name(fix.span.file) == shown)
                .map(|(fix, found)| (fix, Edit::new(found, fix, sources)))
                .filter(|(_, edit)| !refused.contains(&edit.key) && !self.has_tried(edit))
                .collect();
            fixes.sort_by_key(|(fix, _)| fix.span);
            fixes.dedup_by(|(later, _), (earlier, _)| later.span.range().start < earlier.span.range().end);
            let Some((first, _)) = fixes.first() else { continue };

            let old = match self.files.get(&path) {
                Some(bytes) => bytes.clone(),
                None => source.read_listed(&path)?,
            };
            let edits: Vec<_> = fixes.iter().map(|(fix, _)| (fix.span.range(), &*fix.replacement)).collect();
            let Some(new) = EncodedText::read(&old).with_edits(sources.text(first.span.file), &edits) else {
                continue;
            };
            self.files.insert(path, new);
            self.edits.extend(fixes.into_iter().map(|(_, edit)| edit));
            for edit in self.edits.iter_mut().filter(|edit| edit.mended.file == shown) {
                edit.range = moved(&edit.range, &edits);
            }
        }
        Ok(self.edits.len() > count)
    }

    /// A fault that is still there after its fix would be fixed for ever.
    fn has_tried(&self, next: &Edit) -> bool {
        self.edits.iter().any(|done| {
            (&done.mended.file, done.mended.code) == (&next.mended.file, next.mended.code)
                && next.range.start <= done.range.start
                && done.range.end <= next.range.end
                && !done.range.is_empty()
        })
    }
}

impl Edit {
    pub fn new(found: &Diagnostic, fix: &Fix, sources: &Sources) -> Self {
        let (text, range) = (sources.text(fix.span.file), fix.span.range());
        let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            key: EditKey {
                op: found.op.clone(),
                replacement: fix.replacement.clone(),
                line: text[start..].lines().next().unwrap_or_default().to_owned(),
                column: range.start - start,
            },
            mended: Mended {
                code: found.code,
                message: found.message.clone(),
                file: sources.name(fix.span.file).to_owned(),
                line: sources.position(fix.span).line,
            },
            range,
            was_error: found.severity == Severity::Error,
        }
    }
}

/// Where `range` lies once the edits are made. It grows to hold the new text of any that it overlaps.
fn moved(range: &Range<usize>, edits: &[(Range<usize>, &str)]) -> Range<usize> {
    let mut moved = range.clone();
    for (old, new) in edits.iter().rev() {
        let past = |offset: usize| offset.max(old.end) - old.len() + new.len();
        moved = match moved {
            _ if old.end <= moved.start => past(moved.start)..past(moved.end),
            _ if old.start < moved.end => moved.start.min(old.start)..past(moved.end),
            _ => moved,
        };
    }
    moved
}
