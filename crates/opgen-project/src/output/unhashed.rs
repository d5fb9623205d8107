//! A record of opgen 0.1.0 has no hashes. Its files with no banner are known, that once, by having the
//! keys and the exact layout that it gave them.

use opgen_syntax::Saved;
use serde_json::Value;

pub fn has_opgens_form(path: &str, bytes: &[u8]) -> bool {
    let text = Saved::read(bytes).code();
    if path.ends_with(".ini") {
        let is_setting = |line: &str| {
            line.split_once('=').is_some_and(|(key, _)| key.contains('.') && !key.contains(['#', ';']))
        };
        return text.starts_with('[') && text.lines().skip(1).all(|line| line.is_empty() || is_setting(line));
    }
    let Ok(json) = serde_json::from_str::<Value>(&text) else { return false };
    let is_pretty = || text == format!("{json:#}\n");
    match (path.rsplit('/').next(), &json) {
        (Some("torch_npu_OpApi_schema_all.json"), Value::Object(entries)) => {
            entries.keys().all(|key| key.starts_with("func: ") || key.starts_with("op_api: "))
                && text.lines().count() == 1 + 3 * entries.len() + usize::from(!entries.is_empty())
        }
        (Some("allowlist_for_publicAPI.json"), Value::Object(packages)) => {
            let is_names = |names: &Value| names.is_array() || names["all_version"].is_array();
            packages.len() == 1 && packages.values().all(is_names) && is_pretty()
        }
        // A prototype, or ST cases.
        (_, Value::Array(items)) if path.ends_with(".json") => {
            !items.is_empty()
                && items.iter().all(|item| item["op"].is_string() && item["output_desc"].is_array())
                && is_pretty()
        }
        _ => false,
    }
}
