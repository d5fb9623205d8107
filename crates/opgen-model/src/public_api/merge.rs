//! The two JSON files of an adopted fork, which stay the fork's. opgen adds what the specs gain, and
//! takes out only what it added.

use std::collections::BTreeMap;

use super::allowlist::Allowlist;
use super::json::Malformed;
use super::ledger::Ledger;
use super::schemas::{self, Schemas};
use super::{ALLOWLIST, SCHEMAS};
use crate::Model;

/// A fork that has this file has been adopted.
pub const LEDGER: &str = "op_plugin/config/opgen_public_api.txt";
/// This test reads the JSON files. In op-plugin 7.1 it knows neither `op_api` entries nor `newest`.
const TEST: &str = "test/core_tests/test_compatibility.py";

pub const INPUTS: [&str; 4] = [LEDGER, SCHEMAS, ALLOWLIST, TEST];

/// The text of each of [`INPUTS`] that the fork has.
type Texts = BTreeMap<&'static str, String>;

pub struct Merged {
    /// The path and the new text of each merged file that the fork has, whether or not it changed.
    pub files: Vec<(&'static str, String)>,
    /// How these files break signatures that were recorded, a line for each way.
    pub breaks: Vec<String>,
}

/// Makes the ledger with which merging today's specs changes nothing. An error starts with its file and line.
pub fn first_ledger(spec: &Model, texts: &Texts) -> Result<String, String> {
    let mut ledger = Ledger::new();
    if let Some(schemas) = read_schemas(spec, texts)? {
        schemas.note_drift(&schemas::wanted(spec, test_knows(texts, "op_api:")), &mut ledger);
    }
    if let Some(allowlist) = read_allowlist(spec, texts)? {
        allowlist.note_drift(spec, &mut ledger);
    }
    Ok(ledger.text())
}

/// An error starts with its file and line.
pub fn merge(spec: &Model, texts: &Texts) -> Result<Merged, String> {
    let old_text = texts.get(LEDGER).map_or("", String::as_str);
    let old = Ledger::read(old_text).map_err(in_file(LEDGER))?;
    let mut ledger = old.clone();
    let mut merged = Merged { files: Vec::new(), breaks: Vec::new() };
    if let Some(mut schemas) = read_schemas(spec, texts)? {
        let wanted = schemas::wanted(spec, test_knows(texts, "op_api:"));
        merged.breaks = schemas.merge(&wanted, &mut ledger);
        merged.files.push((SCHEMAS, schemas.text()));
    }
    if let Some(mut allowlist) = read_allowlist(spec, texts)? {
        allowlist.merge(spec, &mut ledger);
        merged.files.push((ALLOWLIST, allowlist.text()));
    }
    let ending = if old_text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = if ledger == old { old_text.to_owned() } else { ledger.text().replace('\n', ending) };
    merged.files.push((LEDGER, text));
    Ok(merged)
}

fn read_schemas<'a>(spec: &'a Model, texts: &'a Texts) -> Result<Option<Schemas<'a>>, String> {
    let read = |text: &'a String| Schemas::read(text, &spec.timeline, test_knows(texts, "newest"));
    texts.get(SCHEMAS).map(read).transpose().map_err(in_file(SCHEMAS))
}

fn read_allowlist<'a>(spec: &'a Model, texts: &'a Texts) -> Result<Option<Allowlist<'a>>, String> {
    let read = |text: &'a String| Allowlist::read(text, &spec.timeline);
    texts.get(ALLOWLIST).map(read).transpose().map_err(in_file(ALLOWLIST))
}

fn test_knows(texts: &Texts, word: &str) -> bool {
    texts.get(TEST).is_none_or(|test| test.contains(word))
}

fn in_file(path: &str) -> impl Fn(Malformed) -> String {
    move |Malformed { line, message, .. }| format!("{path}:{line}: {message}")
}
