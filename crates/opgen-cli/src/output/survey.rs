//! Compares a file set with the disk, and decides which files opgen may replace or remove. Only reads.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use opgen_emit::{Features, File, Keeper, OPERATORS, has_banner, is_reference_output};

use super::record::{self, Record};
use super::tree::{self, Entry, Tree};
use super::{Error, apply};
use crate::checkout;

#[derive(Default)]
pub struct Changes<'a> {
    pub writes: Vec<Write<'a>>,
    pub removals: Vec<Removal>,
    pub unchanged: usize,
    pub left_alone: Vec<&'a str>,
    /// The record's new text, if it differs.
    pub record: Option<String>,
    /// What a killed run had staged.
    pub leftovers: Vec<PathBuf>,
}

pub struct Write<'a> {
    pub file: Cow<'a, File>,
    pub target: PathBuf,
    pub old: Option<Vec<u8>>,
    /// `None` for those of a new file.
    pub permissions: Option<fs::Permissions>,
}

pub struct Removal {
    pub path: String,
    pub target: PathBuf,
    pub old: Vec<u8>,
}

pub fn compare<'a>(tree: &Tree, files: &'a [File]) -> Result<Changes<'a>, Error> {
    let record_path = tree.root().join(record::NAME);
    let (record, old_record) = match Entry::read(&record_path)? {
        Entry::Missing => (Record::default(), Vec::new()),
        Entry::File(bytes) => (Record::parse(&bytes).map_err(Error::io("use", &record_path))?, bytes),
        Entry::Other => return Err(Error::NotOurs(vec![record_path])),
    };

    let mut changes = Changes::default();
    let mut taken = BTreeSet::from([record_path]);
    let mut owned = BTreeSet::new();
    let mut in_the_way = Vec::new();
    for file in files {
        let path = file.path.as_str();
        let target = tree.locate(path).map_err(Error::io("write", &tree.root().join(path)))?;
        if !taken.insert(target.clone()) {
            return Err(Error::io("write", &target)(io::Error::other("two outputs have this path")));
        }
        let is_recorded = record.files.contains(path);
        let write = |target, old| Write { file: Cow::Borrowed(file), target, old, permissions: None };
        match Entry::read(&target)? {
            found if file.keeper == Keeper::User => {
                changes.writes.extend(matches!(found, Entry::Missing).then(|| write(target, None)));
                continue;
            }
            Entry::Missing => changes.writes.push(write(target, None)),
            _ if file.keeper == Keeper::Fork && !is_recorded => {
                changes.left_alone.push(path);
                continue;
            }
            Entry::File(old) if old == file.text.as_bytes() => changes.unchanged += 1,
            Entry::File(old) if is_recorded || is_reference_output(path) || is_bannered(&old) => {
                changes.writes.push(write(target, Some(old)));
            }
            Entry::File(_) | Entry::Other => in_the_way.push(target),
        }
        owned.insert(path);
    }
    if !in_the_way.is_empty() {
        return Err(Error::NotOurs(in_the_way));
    }

    changes.removals = stale(tree, &record, &owned, taken)?;
    changes.leftovers = leftovers(tree, &record, &owned)?;
    changes.record = Some(record::text(&owned)).filter(|text| text.as_bytes() != old_record);
    Ok(changes)
}

pub fn edit(tree: &Tree, file: File, changes: &mut Changes<'_>) -> Result<(), Error> {
    let target = tree.locate(&file.path).map_err(Error::io("edit", &tree.root().join(&file.path)))?;
    let staged = apply::staged_path(&target);
    if staged.is_file() {
        changes.leftovers.insert(0, staged);
    }
    let old = match Entry::read(&target)? {
        Entry::Missing => None,
        Entry::File(old) => Some(old),
        _ if fs::read(&target).is_ok_and(|old| old == file.text.as_bytes()) => return Ok(()),
        Entry::Other => return Err(Error::io("edit", &target)(io::Error::other("it is a link or a folder"))),
    };
    if old.as_deref() == Some(file.text.as_bytes()) {
        changes.unchanged += 1;
    } else {
        let permissions = fs::metadata(&target).ok().map(|found| found.permissions());
        changes.writes.push(Write { file: Cow::Owned(file), target, old, permissions });
    }
    Ok(())
}

fn is_bannered(bytes: &[u8]) -> bool {
    has_banner(&String::from_utf8_lossy(bytes))
}

fn stale(
    tree: &Tree,
    record: &Record,
    owned: &BTreeSet<&str>,
    mut taken: BTreeSet<PathBuf>,
) -> Result<Vec<Removal>, Error> {
    // Left beside opgen's files, the reference generator's would be picked up by CMake's globs too.
    let mut superseded = BTreeSet::new();
    let is_fork = checkout::is_root(tree.root());
    let of_later_flavors = Features::ATB_OUTPUTS
        .into_iter()
        .filter(|_| is_fork && owned.iter().any(|path| is_reference_output(path)));
    for (prefix, folder) in folders(tree, owned.iter().copied().chain(of_later_flavors)) {
        let paths = tree::file_names(&folder)?.into_iter().map(|name| format!("{prefix}{name}"));
        superseded.extend(paths.filter(|path| is_reference_output(path)));
    }

    let mut removals = Vec::new();
    for path in record.files.union(&superseded).filter(|path| !owned.contains(path.as_str())) {
        let Ok(target) = tree.locate(path) else { continue };
        // Through a link, another path may name a file that is still wanted.
        if !taken.insert(target.clone()) {
            continue;
        }
        let Entry::File(old) = Entry::read(&target)? else { continue };
        // Deleting the banner is how someone takes a file over. For formats with no comments there is only the
        // record's word, which isn't enough if it is damaged, or where a fork's own files have the same names.
        let is_own_data = [".json", ".ini"].iter().any(|ending| path.ends_with(ending))
            && !record.is_damaged
            && (!is_fork || path.starts_with(OPERATORS));
        if superseded.contains(path) || is_bannered(&old) || is_own_data {
            removals.push(Removal { path: path.clone(), target, old });
        }
    }
    Ok(removals)
}

/// A killed run may have staged files in folders that this one has no use for. Its staged record names
/// them, and so comes last: it must outlive the files that it leads to.
fn leftovers(tree: &Tree, record: &Record, owned: &BTreeSet<&str>) -> Result<Vec<PathBuf>, Error> {
    let staged_record = apply::staged_path(&tree.root().join(record::NAME));
    let intended = match Entry::read(&staged_record)? {
        Entry::File(bytes) => Record::parse(&bytes).unwrap_or_default(),
        Entry::Missing | Entry::Other => Record::default(),
    };
    let recorded = record.files.iter().chain(&intended.files).map(String::as_str);
    let mut found = Vec::new();
    for folder in folders(tree, recorded.chain(owned.iter().copied()).chain([record::NAME])).values() {
        let names = tree::file_names(folder)?.into_iter().filter(|name| apply::is_staged_name(name));
        found.extend(names.map(|name| folder.join(name)));
    }
    found.sort_by_key(|path| *path == staged_record);
    Ok(found)
}

/// The folders that hold `paths`: each one's prefix, such as `op_plugin/`, and its place on disk.
fn folders<'a>(tree: &Tree, paths: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, PathBuf> {
    let examples: BTreeMap<_, _> = paths.map(|path| (path.trim_end_matches(|c| c != '/'), path)).collect();
    let folder_of = |path| tree.locate(path).ok()?.parent().map(Path::to_owned);
    examples.into_iter().filter_map(|(prefix, path)| Some((prefix, folder_of(path)?))).collect()
}
