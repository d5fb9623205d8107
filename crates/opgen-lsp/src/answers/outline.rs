//! The outline: a file's top-level keys, and the entries under each.

use std::ops::Range;

use serde_json::{Value, json};

use crate::protocol::Client;
use crate::spec::{Node, Spec, Tree};

const NAMESPACE: u8 = 3;
const PROPERTY: u8 = 7;
const FUNCTION: u8 = 12;

pub fn outline(spec: &Spec<'_>, client: Client) -> Value {
    let tree = Tree::new(spec.text());
    let symbol = |name: &str, kind: u8, node: Node<'_>, name_range: Range<usize>| match client.nests_symbols {
        true => {
            let [range, selection] = [node.extent(), name_range].map(|bytes| spec.buffer.range(bytes));
            json!({ "name": name, "kind": kind, "range": range, "selectionRange": selection })
        }
        false => {
            json!({ "name": name, "kind": kind, "location": spec.workspace.location(&spec.location(node.extent())) })
        }
    };
    let mut symbols = Vec::new();
    for section in tree.root().keys().filter(|section| !section.key().is_empty()) {
        let of_entry = |entry| {
            let title = spec.title(entry).filter(|title| !title.name().is_empty())?;
            let mut symbol = symbol(title.name(), FUNCTION, entry, title.name_range());
            match client.nests_symbols {
                true => symbol["detail"] = title.signature().trim_start_matches(title.name()).into(),
                false => symbol["containerName"] = section.key().into(),
            }
            Some(symbol)
        };
        let entries: Vec<Value> = section.items().filter_map(of_entry).collect();
        let kind = if entries.is_empty() { PROPERTY } else { NAMESPACE };
        let mut own = symbol(section.key(), kind, section, section.key_range());
        if client.nests_symbols {
            own["children"] = entries.into();
            symbols.push(own);
        } else {
            symbols.extend([own].into_iter().chain(entries));
        }
    }
    symbols.into()
}
