//! The rest of the spec folder. A flag or an include can lead a compiler to any file, so every one is compared.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use opgen_emit::has_banner;
use opgen_model::SpecFile;
use opgen_syntax::limits;

use super::side::Side;
use super::sources::{HandWritten, text_of};
use crate::baseline;
use crate::error::Result;
use crate::spec_layout::SpecLayout;

/// Adds the files that differ to `sources`, and gives a note for whatever cannot be read.
pub fn add(sides: [&Side<'_>; 2], sources: &mut HandWritten) -> Vec<String> {
    let note =
        |what: &str, why: String| format!("Not compared: {what} ({}).", why.replace(char::is_control, " "));
    let [old, new] = match sides.map(listed) {
        [Ok(old), Ok(new)] => [old, new],
        [Err(error), _] | [_, Err(error)] => {
            return vec![note("the spec folder's other files", error.to_string())];
        }
    };
    let mut left_out: Vec<PathBuf> = sides.into_iter().filter_map(output_folder).collect();
    let mut notes = Vec::new();
    for path in old.union(&new) {
        let is_known = sources.old.contains_key(path) && sources.new.contains_key(path);
        let is_ignored = !(old.contains(path) && new.contains(path))
            && sides.iter().any(|side| is_within(path, &side.ignored));
        if is_known || is_ignored || is_within(path, &left_out) {
            continue;
        }
        match sides.map(|side| contents(side, path)) {
            [Ok(was), Ok(is)] if was == is => {}
            [Ok(was), Ok(is)] => {
                sources.old.extend(was.map(|text| (path.clone(), text)));
                sources.new.extend(is.map(|text| (path.clone(), text)));
            }
            [Err(error), _] | [_, Err(error)] => {
                notes.push(note("a file", error.to_string()));
                // It may be a link, which on the other side is a folder.
                left_out.push(path.into());
            }
        }
    }
    notes
}

fn is_within(path: &str, places: &[PathBuf]) -> bool {
    places.iter().any(|place| Path::new(path).starts_with(place))
}

/// Lists every file except the specs, the baseline, and what tools leave behind.
fn listed(Side { source, options, .. }: &Side<'_>) -> Result<BTreeSet<String>> {
    let layout = SpecLayout::of(&**source, &options.specs);
    let (specs, bodies) = (SpecFile::ALL.map(|file| layout.name(file)), format!("{}/", layout.bodies()));
    let is_other = |path: &String| {
        !(specs.contains(&path.as_str())
            || path == baseline::NAME
            || path.strip_prefix(&bodies).is_some_and(|name| layout.is_generators(name)))
    };
    Ok(source.files_except(&options.specs, is_a_tools)?.into_iter().flatten().filter(is_other).collect())
}

/// Whether git, Python, an editor or opgen keeps its own state under this name.
fn is_a_tools(name: &str) -> bool {
    let is_cache = name.starts_with('.') && [".swp", "_cache"].iter().any(|end| name.ends_with(end));
    is_cache || name.starts_with(".opgen-") || [".git", ".venv", ".DS_Store", "__pycache__"].contains(&name)
}

/// Returns the output folder's path from the spec folder, if it lies beneath it.
fn output_folder(Side { source, options, project, .. }: &Side<'_>) -> Option<PathBuf> {
    let (out, specs) = (source.real_path(&project.as_ref()?.out)?, source.real_path(&options.specs)?);
    out.strip_prefix(&specs).ok().filter(|_| out != specs).map(Path::to_owned)
}

/// Returns `None` for a file that is absent or generated. A hash stands for one that is too large to show, or is not
/// text.
fn contents(side: &Side<'_>, path: &str) -> Result<Option<String>> {
    let bytes = side.source.read_up_to(&side.options.specs.join(path), u64::MAX)?;
    Ok(bytes.filter(|bytes| !has_banner(bytes)).map(|bytes| {
        let text = (bytes.len() <= limits::FILE_BYTES).then(|| text_of(&bytes));
        text.filter(|text| !text.contains('\0')).unwrap_or_else(|| {
            format!("{} bytes, with the hash {:016x}\n", bytes.len(), xxhash_rust::xxh3::xxh3_64(&bytes))
        })
    }))
}
