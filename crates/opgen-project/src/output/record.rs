//! The list of files that opgen wrote, by which it knows its stale files. A file that can carry no
//! banner also has its hash here. Others have none, so that few edits change the record.

use std::collections::BTreeSet;
use std::io;

use opgen_emit::has_banner;
use opgen_syntax::EncodedText;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const NAME: &str = ".opgen-files.json";
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct FileRecord {
    #[serde(default)]
    format: u64,
    pub files: BTreeSet<String>,
    /// Each is `HASH PATH`, so that both sides of a merge conflict can stand. The earliest records have none.
    hashes: Option<BTreeSet<String>>,
    #[serde(skip)]
    is_damaged: bool,
}

impl Default for FileRecord {
    fn default() -> Self {
        Self { format: FORMAT, files: BTreeSet::new(), hashes: Some(BTreeSet::new()), is_damaged: false }
    }
}

impl FileRecord {
    /// Fails only on a later format, whose files this version would lose track of.
    pub fn parse(bytes: &[u8]) -> io::Result<FileRecord> {
        let text = EncodedText::read(bytes).code();
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(io::Error::other(format!(
                "it has format {format}, and this opgen reads only format {FORMAT}; upgrade opgen"
            )));
        }
        Ok(serde_json::from_value(json).unwrap_or_else(|_| Self::salvage(&text)))
    }

    /// Each path and each hash has a line to itself, so a record with a merge conflict can still be read.
    fn salvage(text: &str) -> Self {
        let strings =
            text.lines().filter_map(|line| serde_json::from_str(line.trim_end().trim_end_matches(',')).ok());
        let (hashes, files) = strings.partition(|line: &String| hashed_path(line).is_some());
        Self {
            format: FORMAT,
            files,
            hashes: text.contains("\"hashes\"").then_some(hashes),
            is_damaged: true,
        }
    }

    pub fn add(&mut self, path: &str, bytes: &[u8]) {
        self.files.insert(path.to_owned());
        if !has_banner(bytes) {
            self.hashes.get_or_insert_default().insert(hash_line(path, bytes));
        }
    }

    /// Keeps what `old` says of a file that was edited, so that undoing the edit gives it back to opgen.
    pub fn carry_over(&mut self, old: &FileRecord, path: &str) {
        for line in old.hashes.iter().flatten().filter(|line| hashed_path(line) == Some(path)) {
            self.files.insert(path.to_owned());
            self.hashes.get_or_insert_default().insert(line.clone());
        }
    }

    /// Whether this file with no banner is as opgen wrote it.
    pub fn vouches_for(&self, path: &str, bytes: &[u8]) -> bool {
        self.hashes.as_ref().is_some_and(|hashes| hashes.contains(&hash_line(path, bytes)))
    }

    pub fn has_hashes(&self) -> bool {
        self.hashes.is_some()
    }

    /// Whether it is missing, or may have lost some of its lines.
    pub fn is_lost(&self) -> bool {
        self.is_damaged || self.files.is_empty()
    }

    pub fn text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

fn hash_line(path: &str, bytes: &[u8]) -> String {
    format!("{} {path}", hash(bytes))
}

fn hashed_path(line: &str) -> Option<&str> {
    let (hash, path) = line.split_once(' ')?;
    (hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok()).then_some(path)
}

/// This is XXH3 without the `\r` bytes, which git adds and removes on its own.
pub fn hash(bytes: &[u8]) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\r', bytes).chain([bytes.len()]) {
        hasher.update(&bytes[start..end]);
        start = end + 1;
    }
    format!("{:016x}", hasher.digest())
}
