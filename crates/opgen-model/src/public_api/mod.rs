//! The two JSON files that op-plugin's compatibility test reads. Both cover every torch version.
//! This module reads them, writes them whole, and [`merge`]s into those that a fork keeps.

mod allowlist;
mod container;
mod json;
mod ledger;
mod merge;
mod schemas;
mod tags;

use std::collections::BTreeMap;

use crate::{Model, Op, Section, Timeline, Version, VersionSet};
use serde_json::json;

pub use allowlist::{Allowlist, Listed};
pub use json::{Malformed, Name};
pub use merge::{INPUTS, LEDGER, Merged, first_ledger, merge};
pub use schemas::Schemas;

pub const ALLOWLIST: &str = "test/allowlist_for_publicAPI.json";
pub const SCHEMAS: &str = "test/core_tests/torch_npu_OpApi_schema_all.json";

/// From this version on, `inspect.signature` describes every op in other words.
const NEW_SIGNATURES: Version = Version { major: 2, minor: 8 };
const OLD_SIGNATURE: &str = "(*args, **kwargs)";
const NEW_SIGNATURE: &str = "(*args: _P.args, **kwargs: _P.kwargs) -> ~_T";

/// Writes the whole file of recorded signatures, for a fork that keeps none.
pub fn whole_schemas(spec: &Model) -> String {
    let public = public_names(spec);
    let mut keys: BTreeMap<String, VersionSet> = BTreeMap::new();
    let functions = spec.ops.iter().map(|op| (function_key(op), op.versions));
    for (key, versions) in
        functions.chain(public.iter().flat_map(|(name, &versions)| api_keys(name, versions, &spec.timeline)))
    {
        let all = keys.entry(key).or_default();
        *all = *all | versions;
    }
    let entries: Vec<String> = keys
        .iter()
        .filter(|(_, versions)| !versions.is_empty())
        .map(|(key, &versions)| entry(key, versions, &spec.timeline))
        .collect();
    if entries.is_empty() { "{}\n".to_owned() } else { format!("{{\n{}\n}}\n", entries.join(",\n")) }
}

fn public_ops(spec: &Model) -> impl Iterator<Item = &Op> {
    spec.ops.iter().filter(|op| op.section == Section::Custom && !op.exposed.is_empty())
}

fn public_names(spec: &Model) -> BTreeMap<&str, VersionSet> {
    let mut names: BTreeMap<&str, VersionSet> = BTreeMap::new();
    for op in public_ops(spec) {
        let versions = names.entry(op.schema.base_name()).or_default();
        *versions = *versions | op.exposed;
    }
    names
}

/// Writes the whole allowlist, for a fork that keeps none. The test knows `all_version` and exact versions, but no
/// ranges.
pub fn whole_allowlist(spec: &Model) -> String {
    let (public, timeline) = (public_names(spec), &spec.timeline);
    let all = timeline.all();
    let names = |holds: &dyn Fn(VersionSet) -> bool| {
        json!(
            public.iter().filter(|(_, versions)| holds(**versions)).map(|(name, _)| name).collect::<Vec<_>>()
        )
    };
    let mut sections =
        serde_json::Map::from_iter([(tags::ALL.to_owned(), names(&|versions| versions == all))]);
    for &version in timeline.versions() {
        sections.insert(
            version.tag(),
            names(&|versions| versions != all && versions.meets(timeline.only(version))),
        );
    }
    format!("{:#}\n", json!({ "torch_npu": sections }))
}

/// The test cuts a schema where the op's name next occurs in it, as it does in `repeat(..., repeats)`,
/// and accepts only a key that is cut there too.
fn function_key(op: &Op) -> String {
    let (name, schema) = (&op.schema.name, op.func.as_str());
    let start = schema.find('(').unwrap_or_default();
    let again = schema[start..].find(name);
    ["func: ", &schema[..again.map_or(schema.len(), |offset| start + offset)]].concat()
}

fn api_keys(name: &str, versions: VersionSet, timeline: &Timeline) -> [(String, VersionSet); 2] {
    let newer = timeline.select(|version| version >= NEW_SIGNATURES);
    [
        (format!("op_api: torch_npu.{name}{OLD_SIGNATURE}"), versions - newer),
        (format!("op_api: torch_npu.{name}{NEW_SIGNATURE}"), versions & newer),
    ]
}

/// An op's member of the file of recorded signatures.
pub fn recorded_signature(op: &Op, timeline: &Timeline) -> String {
    entry(&function_key(op), op.versions, timeline)
}

fn entry(key: &str, versions: VersionSet, timeline: &Timeline) -> String {
    let tags = entry_tags(key, versions, timeline, true);
    ["  ", &json!(key).to_string(), ": {\n    \"version\": [\"", &tags.join("\", \""), "\"]\n  }"].concat()
}

/// `open_ended` is whether the test knows `newest`.
fn entry_tags(key: &str, versions: VersionSet, timeline: &Timeline, open_ended: bool) -> Vec<String> {
    if versions == timeline.all() && !key.starts_with("op_api:") {
        vec![tags::ALL.to_owned()]
    } else if open_ended && !key.ends_with(OLD_SIGNATURE) {
        tags::open_ended(versions, timeline)
    } else {
        tags::exact(versions, timeline)
    }
}
