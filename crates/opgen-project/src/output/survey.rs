//! Compares a file set with the disk, and decides which files opgen may replace or remove: those whose
//! content shows that it or the reference generator wrote them. Only reads.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use opgen_emit::{File, OPERATORS, Owner, has_banner, is_reference_output, is_reference_path};
use opgen_syntax::EncodedText;

use super::Plan;
use super::record::{self, FileRecord};
use super::tree::{self, Inputs, Occupant, Tree};
use crate::checkout;
use crate::error::{Error, Result};
use crate::source::Disk;

#[derive(Default)]
pub struct Changes<'a> {
    pub writes: Vec<Write<'a>>,
    pub removals: Vec<Removal>,
    pub unchanged: usize,
    pub left_alone: Vec<LeftAlone>,
    /// The record, if it differs.
    pub record: Option<Write<'a>>,
}

pub struct Write<'a> {
    pub path: String,
    pub target: PathBuf,
    pub bytes: Cow<'a, [u8]>,
    pub old: Option<Vec<u8>>,
    /// With `None`, the file gets the permissions of a new file.
    pub permissions: Option<fs::Permissions>,
}

pub struct Removal {
    pub path: String,
    pub target: PathBuf,
    pub old: Vec<u8>,
}

/// A file that a user may expect opgen to replace or remove.
#[derive(Clone, Debug, PartialEq)]
pub enum LeftAlone {
    /// A fork's own JSON file.
    KeptByHand(String),
    /// A JSON file that may be the fork's or opgen's, since the record that would tell is lost.
    Unrecorded(String),
    /// It has the name of a generated file that is not wanted, and other content.
    NamedLikeOutput(String),
}

impl<'a> Changes<'a> {
    pub fn all_writes(&self) -> impl Iterator<Item = &Write<'a>> {
        self.writes.iter().chain(&self.record)
    }
}

impl<'a> Write<'a> {
    fn new(path: &str, target: PathBuf, bytes: impl Into<Cow<'a, [u8]>>, old: Option<Vec<u8>>) -> Self {
        Self { path: path.to_owned(), target, bytes: bytes.into(), old, permissions: None }
    }
}

impl<'a> Plan<'a> {
    /// Makes `files` the folder's generated files. None may land on one of the `inputs`, or inside one.
    pub fn generate(&mut self, files: &'a [File], inputs: &[PathBuf]) -> Result<()> {
        let (Self { tree, changes, .. }, inputs) = (self, Inputs::new(inputs));
        let record_path = tree.root().join(record::NAME);
        let (record, old_record) = match Occupant::read(&record_path)? {
            Occupant::Missing => (FileRecord::default(), None),
            Occupant::File(bytes) => {
                (FileRecord::parse(&bytes).map_err(Error::io("use", &record_path))?, Some(bytes))
            }
            Occupant::Other => return Err(not_ours(&[record_path], None)),
        };

        let mut taken = BTreeSet::from([record_path.clone()]);
        let mut found = Vec::with_capacity(files.len());
        for file in files {
            let target =
                tree.locate(&file.path).map_err(Error::io("write", &tree.root().join(&file.path)))?;
            if let Some(input) = inputs.holding(&target) {
                return Err(Error::Failed(format!(
                    "the output {} would land on the input {}\nnothing was written; choose another folder with `--out`",
                    target.display(),
                    input.display()
                )));
            }
            if !taken.insert(target.clone()) {
                return Err(Error::io("write", &target)(io::Error::other("two outputs have this path")));
            }
            found.push((file, Occupant::read(&target)?, target));
        }
        let was_generated = || {
            found.iter().any(|(_, occupant, _)| matches!(occupant, Occupant::File(old) if has_banner(old)))
        };
        let is_record_lost = record.is_lost() && was_generated();
        // A fork's own files are in no record, so there the lack of one says nothing.
        let may_reclaim = is_record_lost && !checkout::is_root(&Disk, tree.root());

        let mut next = FileRecord::default();
        let mut in_the_way = Vec::new();
        for (File { path, bytes, owner, .. }, occupant, target) in found {
            let is_recorded = record.files.contains(path);
            let may_be_ours = *owner == Owner::Opgen || is_recorded || may_reclaim;
            match occupant {
                Occupant::Missing => changes.writes.push(Write::new(path, target, bytes, None)),
                _ if *owner == Owner::User => {}
                Occupant::File(old) if may_be_ours && old == *bytes => changes.unchanged += 1,
                // A crash of the machine can leave a file empty.
                Occupant::File(old)
                    if is_generated(&record, path, &old) || (is_recorded && old.is_empty()) =>
                {
                    changes.writes.push(Write::new(path, target, bytes, Some(old)));
                }
                _ if *owner == Owner::Fork => {
                    let reason = if may_reclaim { LeftAlone::Unrecorded } else { LeftAlone::KeptByHand };
                    changes.left_alone.push(reason(path.clone()));
                    next.carry_over(&record, path);
                    continue;
                }
                Occupant::File(_) | Occupant::Other => in_the_way.push(target),
            }
            if *owner != Owner::User {
                next.add(path, bytes);
            }
        }
        if !in_the_way.is_empty() {
            let doubt = match (is_record_lost, record.has_hashes()) {
                (true, _) => Some("is missing or damaged"),
                (false, false) => Some("has no hashes yet"),
                (false, true) => None,
            };
            return Err(not_ours(&in_the_way, doubt));
        }

        for path in unwanted(tree, &record, &next)? {
            let Ok(target) = tree.locate(&path) else { continue };
            // Through a link, another path may name a file that is still wanted.
            if inputs.holding(&target).is_some() || !taken.insert(target.clone()) {
                continue;
            }
            match Occupant::read(&target)? {
                Occupant::File(old) if is_generated(&record, &path, &old) => {
                    changes.removals.push(Removal { path, target, old })
                }
                Occupant::File(_) if is_reference_path(&path) => {
                    changes.left_alone.push(LeftAlone::NamedLikeOutput(path))
                }
                _ => {}
            }
        }
        if is_record_lost || (record.is_lost() && !checkout::is_root(&Disk, tree.root())) {
            // Any other folder may be full of the user's files, and of other projects.
            let tops: BTreeSet<&str> = next.files.iter().map(|path| top(path)).collect();
            let mut strays = tree.bannered(|folder| may_reclaim || tops.contains(folder));
            strays.retain(|stray| !taken.contains(stray) && inputs.holding(stray).is_none());
            if !strays.is_empty() {
                return Err(unrecorded(&strays));
            }
        }
        let text = next.text().into_bytes();
        changes.record = (old_record.as_ref() != Some(&text))
            .then(|| Write::new(record::NAME, record_path, text, old_record));
        Ok(())
    }

    /// Writes a file that is then the user's. Does nothing, and gives `false`, if anything has its path.
    pub fn start(&mut self, path: &str, bytes: Vec<u8>) -> Result<bool> {
        let target = self.tree.locate(path).map_err(Error::io("write", &self.tree.root().join(path)))?;
        let is_free = matches!(Occupant::read(&target)?, Occupant::Missing);
        self.changes.writes.extend(is_free.then(|| Write::new(path, target, bytes, None)));
        Ok(is_free)
    }

    /// `rewrite` takes the file as it is on disk, and gives its new bytes.
    pub(super) fn rewrite(
        &mut self,
        path: &str,
        rewrite: impl Fn(&EncodedText<'_>) -> Option<Vec<u8>>,
    ) -> Result<()> {
        let target = self.tree.locate(path).map_err(Error::io("edit", &self.tree.root().join(path)))?;
        let refusal = |reason: String| Error::io("edit", &target)(io::Error::other(reason));
        self.changes.removals.retain(|removal| removal.target != target);
        let old = match Occupant::read(&target)? {
            Occupant::Missing => None,
            Occupant::File(old) => Some(old),
            _ if fs::read(&target)
                .is_ok_and(|old| rewrite(&EncodedText::read(&old)).is_some_and(|new| new == old)) =>
            {
                return Ok(());
            }
            Occupant::Other => return Err(refusal("it is a link or a folder".to_owned())),
        };
        let encoded = EncodedText::read(old.as_deref().unwrap_or_default());
        let bytes = rewrite(&encoded).ok_or_else(|| {
            refusal(format!(
                "an edit would change bytes that are not plain {}; save the file as UTF-8",
                encoded.encoding()
            ))
        })?;
        if old.as_ref() == Some(&bytes) {
            self.changes.unchanged += 1;
        } else {
            let permissions = fs::metadata(&target).ok().map(|found| found.permissions());
            self.changes.writes.push(Write { permissions, ..Write::new(path, target, bytes, old) });
        }
        Ok(())
    }
}

/// Refuses to replace files that stand where output goes. `doubt` says why the record cannot tell whose they are.
fn not_ours(paths: &[PathBuf], doubt: Option<&str>) -> Error {
    let (files, them) = if paths.len() == 1 { ("a file", "it") } else { ("files", "them") };
    let list = lines(paths);
    let doubt = doubt.map_or(String::new(), |doubt| {
        format!("{} {doubt}, and only it shows which files with no banner are opgen's\n", record::NAME)
    });
    Error::Failed(format!(
        "the output would replace {files} that opgen did not generate, or that someone has changed:\n\
         {list}{doubt}nothing was written; move {them} away, or choose another folder with `--out`"
    ))
}

/// A stale file may be compiled or imported. It may also be someone's copy, so it is not removed.
fn unrecorded(paths: &[PathBuf]) -> Error {
    Error::Failed(format!(
        "{} is missing or damaged, and these have opgen's banner but are no part of the output:\n\
         {}nothing was written; delete each file, or its first line if it is yours",
        record::NAME,
        lines(paths)
    ))
}

fn lines(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("  {}\n", path.display())).collect()
}

fn top(path: &str) -> &str {
    path.split_once('/').map_or(path, |(top, _)| top)
}

/// Deleting the banner, or editing a file that has none, is how someone takes a file over.
fn is_generated(record: &FileRecord, path: &str, bytes: &[u8]) -> bool {
    has_banner(bytes) || record.vouches_for(path, bytes) || is_reference_output(path, bytes)
}

/// The paths where an earlier run, of opgen or of the reference generator, may have left a stale file.
fn unwanted(tree: &Tree, record: &FileRecord, next: &FileRecord) -> Result<BTreeSet<String>> {
    let is_fork = checkout::is_root(&Disk, tree.root());
    // Once it is adopted, a fork keeps the JSON files that opgen started for it.
    let is_forks = |path: &str| is_fork && path.ends_with(".json") && !path.starts_with(OPERATORS);
    let mut paths: BTreeSet<String> = record.files.iter().filter(|path| !is_forks(path)).cloned().collect();
    // If the files of op-plugin's generator stayed beside opgen's, CMake's globs would pick up both.
    let wanted = next.files.iter().map(String::as_str);
    let of_later_flavors =
        opgen_emit::ATB_OUTPUTS.into_iter().filter(|_| is_fork && wanted.clone().any(is_reference_path));
    for (prefix, folder) in folders(tree, wanted.clone().chain(of_later_flavors)) {
        let found = tree::file_names(&folder)?.into_iter().map(|name| format!("{prefix}{name}"));
        paths.extend(found.filter(|path| is_reference_path(path)));
    }
    Ok(&paths - &next.files)
}

/// The folders that hold `paths`: each one's prefix, such as `op_plugin/`, and its place on disk.
fn folders<'a>(tree: &Tree, paths: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, PathBuf> {
    let examples: BTreeMap<_, _> = paths.map(|path| (path.trim_end_matches(|c| c != '/'), path)).collect();
    let folder_of = |path| tree.locate(path).ok()?.parent().map(Path::to_owned);
    examples.into_iter().filter_map(|(prefix, path)| Some((prefix, folder_of(path)?))).collect()
}
