//! The list of files that opgen wrote, by which it knows its stale files and its JSON files, which can
//! carry no banner. It holds no hashes, so that editing an op never changes it or makes it conflict.

use std::collections::BTreeSet;
use std::io;

use serde_json::{Value, json};

pub const NAME: &str = ".opgen-files.json";
const FORMAT: u64 = 1;

#[derive(Default)]
pub struct Record {
    pub files: BTreeSet<String>,
    pub is_damaged: bool,
}

impl Record {
    /// Fails only on a later format, whose files this version would lose track of.
    pub fn parse(bytes: &[u8]) -> io::Result<Record> {
        let mut json: Value = serde_json::from_slice(bytes).unwrap_or_default();
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(io::Error::other(format!(
                "it has format {format}, and this opgen reads only format {FORMAT}; upgrade opgen"
            )));
        }
        match json.get_mut("files").map(|files| serde_json::from_value(files.take())) {
            Some(Ok(files)) => Ok(Record { files, is_damaged: false }),
            _ => Ok(Record { files: salvage(&String::from_utf8_lossy(bytes)), is_damaged: true }),
        }
    }
}

/// Each path has a line to itself, so both sides of a merge conflict can still be read.
fn salvage(text: &str) -> BTreeSet<String> {
    text.lines().filter_map(|line| serde_json::from_str(line.trim_end().trim_end_matches(',')).ok()).collect()
}

pub fn text(files: &BTreeSet<&str>) -> String {
    format!("{:#}\n", json!({ "format": FORMAT, "files": files }))
}
