//! A few generated sources have a share of every op, and take minutes to compile. In place of each, the build compiles
//! a *settled* part, with what has not changed since the first build, and a *recent* part, with the rest.
//!
//! Both are always cut from the source as it is now. The record of what is settled only chooses where to cut, so a
//! wrong one costs time and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::build::Build;
use crate::disk::replace_if_changed;
use crate::division::Source;
use crate::stamps::Stamps;
use crate::text::{self, Target};

/// Where the parts are, in the build folder.
pub const FOLDER: &str = "opgen-split";

/// With more recent functions and ops than this in a source, all of it is settled again.
const MOST_RECENT: usize = 64;

/// The fingerprints of a source's settled keys.
type Settled = BTreeSet<u64>;

/// Writes the parts of each source. Gives the reason for each that has to be compiled whole.
pub fn update(build: &Build, stamps: &mut Stamps) -> io::Result<Vec<String>> {
    if build.splits.is_empty() {
        return Ok(Vec::new());
    }
    let folder = build.folder.join(FOLDER);
    let record = folder.join("settled.json");
    let old: BTreeMap<PathBuf, Settled> =
        serde_json::from_slice(&fs::read(&record).unwrap_or_default()).unwrap_or_default();
    let (mut new, mut doubts) = (BTreeMap::new(), Vec::new());
    let mut parts: BTreeMap<PathBuf, String> = BTreeMap::new();
    for (path, recent_name) in &build.splits {
        let [settled, recent] = match split(path, old.get(path), stamps) {
            Ok((parts, settled)) => {
                new.insert(path, settled);
                parts
            }
            Err(reason) => {
                doubts.push(format!("{} is compiled whole, since it {reason}", path.display()));
                [format!("#include \"{}\"\n", path.display()), String::new()]
            }
        };
        parts.insert(folder.join(path.file_name().unwrap_or_default()), settled);
        *parts.entry(folder.join(recent_name)).or_default() += &recent;
    }
    replace_if_changed(&record, &serde_json::to_vec(&new)?)?;
    for (path, text) in &parts {
        replace_if_changed(path, text.as_bytes())?;
    }
    Ok(doubts)
}

fn split(
    path: &Path,
    settled: Option<&Settled>,
    stamps: &mut Stamps,
) -> Result<([String; 2], Settled), String> {
    stamps.watch(path);
    let text = fs::read_to_string(path).map_err(|error| format!("cannot be read: {error}"))?;
    for include in text::includes(&text) {
        match include.target {
            Target::Quoted(name) if stamps.has_file(&path.with_file_name(&name)) => {
                return Err(format!("includes {name} from beside it"));
            }
            Target::Macro(name) => return Err(format!("has `#include {name}`")),
            _ => {}
        }
    }
    let cannot_divide = |piece| format!("has `{piece}`, which cannot be divided");
    let source = Source::parse(&text).map_err(cannot_divide)?;
    let keys: Vec<(&str, u64)> = source.fingerprints().collect();
    let divide = |is_settled: &dyn Fn(&u64) -> bool| {
        let recent: Vec<&str> =
            keys.iter().filter(|(_, hash)| !is_settled(hash)).map(|&(key, _)| key).collect();
        let still_settled = keys.iter().map(|&(_, hash)| hash).filter(is_settled).collect();
        Ok((source.divide(&recent)?, still_settled))
    };
    let fits =
        |settled: &&Settled| keys.iter().filter(|(_, hash)| !settled.contains(hash)).count() <= MOST_RECENT;
    let quick = settled.filter(fits).and_then(|settled| divide(&|hash| settled.contains(hash)).ok());
    quick.map_or_else(|| divide(&|_| true), Ok).map_err(cannot_divide)
}
