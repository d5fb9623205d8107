//! Completion. The lists come from the tables that decode and check the specs, and from the entry itself.

mod expressions;
mod keys;
mod values;

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::spec::{Kind, Node, Spec, Tree};

struct Cursor<'a> {
    spec: &'a Spec<'a>,
    tree: &'a Tree<'a>,
    node: Node<'a>,
    offset: usize,
}

/// With the protocol's numbers.
#[derive(Clone, Copy)]
enum Icon {
    Method = 2,
    Function = 3,
    Variable = 6,
    Key = 10,
    Value = 12,
}

struct Item {
    label: String,
    icon: Icon,
    /// What is inserted before and after the label.
    affixes: [&'static str; 2],
    detail: String,
    documentation: &'static str,
    /// The characters beside those of an identifier that the word being typed may have.
    joiners: &'static str,
}

impl Item {
    fn new(label: impl Into<String>, icon: Icon) -> Self {
        Self {
            label: label.into(),
            icon,
            affixes: ["", ""],
            detail: String::new(),
            documentation: "",
            joiners: "",
        }
    }

    fn detailed(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

/// `known_kernels` are aclnn's, from outside the specs.
pub fn completion(spec: &Spec<'_>, offset: usize, known_kernels: Option<&BTreeSet<String>>) -> Option<Value> {
    let tree = Tree::with_cursor(spec.text(), offset);
    let cursor = Cursor { spec, tree: &tree, node: tree.at(offset), offset };
    let mut items = match cursor.typed() {
        _ if cursor.node.is_on_key(offset) => keys::of(&cursor, cursor.node.parent()?, ""),
        // A value needs a space after its colon or dash.
        Some("") if spec.text()[..offset].ends_with([':', '-']) => Vec::new(),
        Some(typed) => {
            let may_be_key = typed.chars().all(|c| c.is_ascii_alphanumeric() || "_, ".contains(c));
            let mut items = match cursor.node.kind() {
                Kind::Bare if may_be_key => keys::of(&cursor, cursor.node.parent()?, ": "),
                Kind::Item if may_be_key => keys::of(&cursor, cursor.node, ": "),
                _ => Vec::new(),
            };
            items.extend(values::of(&cursor, known_kernels));
            items
        }
        None => Vec::new(),
    };
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.label.clone()));
    let items: Vec<Value> = items.iter().enumerate().map(|(rank, item)| cursor.offer(item, rank)).collect();
    Some(json!({ "isIncomplete": false, "items": items }))
}

impl<'a> Cursor<'a> {
    /// The value, as far as the cursor. `None` if the cursor is not in one.
    fn typed(&self) -> Option<&'a str> {
        let value = self.node.value_range().filter(|_| self.node.is_in_value(self.offset))?;
        Some(&self.spec.text()[value.start..self.offset])
    }

    fn offer(
        &self,
        Item { label, icon, affixes: [before, after], detail, documentation, joiners }: &Item,
        rank: usize,
    ) -> Value {
        let range = self.spec.buffer.range(self.spec.word(self.offset, joiners).start..self.offset);
        let mut item = json!({
            "label": label,
            "kind": *icon as u8,
            "sortText": format!("{rank:05}"),
            "textEdit": { "range": range, "newText": format!("{before}{label}{after}") },
        });
        for (field, text) in [("detail", detail.as_str()), ("documentation", documentation)] {
            if !text.is_empty() {
                item[field] = text.into();
            }
        }
        item
    }
}
