//! `opgen json-schema`, made from the key tables that the checks use.

use opgen_model::SpecFile;
use opgen_project::Result;
use opgen_syntax::decode::{Key, KeyTable, Shape};
use serde_json::{Map, Value, json};

use crate::terminal;

pub fn run(file: SpecFile) -> Result<()> {
    let mut schema = table(file.table());
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(file.name());
    terminal::print(&format!("{schema:#}\n"))
}

/// A key with nothing after it is an empty list or mapping, so those may be null.
fn shape(of: &Shape) -> Value {
    match of {
        Shape::Any => json!({}),
        Shape::Bool => json!({ "type": "boolean" }),
        Shape::Integer => json!({ "type": "integer" }),
        // An editor reads `1` and `true` as a number and a boolean, where opgen keeps the text.
        Shape::Text(_) => json!({ "type": ["string", "number", "boolean"] }),
        Shape::Choice(names) => {
            let numbers = names.iter().filter_map(|name| name.parse::<f64>().ok()).map(Value::from);
            json!({ "enum": names.iter().copied().map(Value::from).chain(numbers).collect::<Vec<_>>() })
        }
        Shape::List(item) => json!({ "type": ["array", "null"], "items": shape(item) }),
        Shape::Map(value) => json!({ "type": ["object", "null"], "additionalProperties": shape(value) }),
        Shape::KeyTable(keys) => table(keys),
        Shape::OneOf(shapes) => json!({ "anyOf": shapes.iter().map(shape).collect::<Vec<_>>() }),
    }
}

fn table(table: &KeyTable) -> Value {
    let described = |key: &Key, of: &Shape| {
        let mut schema = shape(of);
        schema["description"] = json!(key.doc);
        schema
    };
    let properties: Map<String, Value> =
        table.keys.iter().map(|key| (key.name.to_owned(), described(key, &(key.shape)()))).collect();
    let required: Vec<&str> = table.keys.iter().filter(|key| key.required).map(|key| key.name).collect();
    let others = match table.rest.as_ref().map(|rest| (rest, (rest.shape)())) {
        Some((rest, Shape::Map(value))) => described(rest, &value),
        _ => json!(false),
    };
    let ty = if required.is_empty() { json!(["object", "null"]) } else { json!("object") };
    json!({ "description": table.doc, "type": ty, "properties": properties, "required": required, "additionalProperties": others })
}
