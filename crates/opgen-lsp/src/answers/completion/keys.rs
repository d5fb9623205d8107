//! The keys that a mapping may still be given.

use opgen_model::SpecFile;
use opgen_model::shape::Dtype;
use opgen_syntax::decode::{Key, Shape};
use opgen_syntax::schema::BaseType;

use super::{Cursor, Icon, Item};
use crate::spec::{Kind, Name, Names, Node, keys_of};

/// `colon` is inserted after each key. It is empty if the key being typed has one already.
pub(super) fn of(cursor: &Cursor<'_>, mapping: Node<'_>, colon: &'static str) -> Vec<Item> {
    let tabled = |key: &Key, dash| Item {
        affixes: [dash, colon],
        documentation: key.doc,
        ..Item::new(key.name, Icon::Property)
    };
    let mut items = Vec::new();
    for shape in cursor.spec.shapes(mapping) {
        let own = || {
            chosen_by_author(cursor, mapping).into_iter().map(|item| Item { affixes: ["", colon], ..item })
        };
        match shape {
            Shape::KeyTable(table) => {
                items.extend(table.keys.iter().map(|key| tabled(key, "")));
                items.extend(table.rest.iter().flat_map(|_| own()));
            }
            Shape::Map(_) => items.extend(own()),
            // If the item has no dash yet, its first key is offered with one.
            Shape::List(item) if cursor.node.kind() == Kind::Bare => {
                items
                    .extend(keys_of(&item).and_then(|table| table.keys.first()).map(|key| tabled(key, "- ")));
            }
            _ => {}
        }
    }
    items.retain(|item| mapping.get(&item.label).is_none_or(|present| present == cursor.node));
    items
}

/// Suggests keys that the author names, such as outputs, from the op's schema or the list of dtypes.
fn chosen_by_author(Cursor { spec, .. }: &Cursor<'_>, mapping: Node<'_>) -> Vec<Item> {
    let Some(title) = mapping.entry().and_then(|entry| spec.title(entry)) else { return Vec::new() };
    let Some(schema) = title.schema() else { return Vec::new() };
    let arguments = Names::arguments(&title, &schema).into_iter().zip(&schema.arguments);
    let item = |(name, _): (Name, _)| Item::new(name.name, Icon::Variable).detailed(name.detail);
    let results = schema
        .returns
        .iter()
        .filter_map(|result| result.name.as_ref())
        .map(|name| Item::new(name, Icon::Variable));
    match spec.governing(mapping) {
        _ if spec.file == SpecFile::Derivatives => {
            arguments.filter(|(_, argument)| argument.ty.base() == BaseType::Tensor).map(item).collect()
        }
        Some("args" | "samples" | "attributes") => arguments.map(item).collect(),
        Some("supports") => arguments.map(item).chain(results).collect(),
        Some("launch") => Dtype::ALL.iter().map(|dtype| Item::new(dtype.torch, Icon::Value)).collect(),
        // The keys that an author adds to a body, such as `gen_opapi`, are its outputs.
        _ if !spec.tables(mapping).is_empty() && mapping.parent() == mapping.entry() => {
            let written = arguments.filter(|(_, argument)| argument.is_written());
            written.map(item).chain(results).collect()
        }
        _ => Vec::new(),
    }
}
