//! Shows a plan as a unified diff, so that a failed `--check` in CI says what is stale.

use std::path::Path;
use std::time::{Duration, Instant};

use opgen_syntax::EncodedText;
use similar::TextDiff;

use super::survey::Changes;

/// This limit is for all files together. Past it a diff is still correct, but no longer the shortest.
const TIME_LIMIT: Duration = Duration::from_secs(1);

pub fn unified(changes: &Changes<'_>, folder: &Path) -> String {
    let writes = changes.writes.iter().map(|write| (&write.path, write.old.as_deref(), Some(&*write.bytes)));
    let removals = changes.removals.iter().map(|removal| (&removal.path, Some(removal.old.as_slice()), None));
    let mut files: Vec<_> = writes.chain(removals).collect();
    files.sort_by_key(|&(path, ..)| path);

    let deadline = Instant::now() + TIME_LIMIT;
    let mut text = String::new();
    for (path, old, new) in files {
        let path = folder.join(path).display().to_string();
        let path = path.trim_start_matches("./").trim_start_matches('/');
        let label = |side, exists| if exists { format!("{side}/{path}") } else { "/dev/null".to_owned() };
        text += &format!("--- {}\n+++ {}\n", label("a", old.is_some()), label("b", new.is_some()));
        let [old, new] = [old, new].map(|bytes| EncodedText::read(bytes.unwrap_or_default()));
        let diff = TextDiff::configure().deadline(deadline).diff_lines(old.text(), new.text());
        text += &diff.unified_diff().to_string();
    }
    text
}
