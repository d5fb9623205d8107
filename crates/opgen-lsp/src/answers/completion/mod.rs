//! Completion. The lists come from the tables that decode and check the specs, and from the entry itself.

mod expressions;
mod keys;
mod values;

use std::collections::{BTreeSet, HashSet};

use gen_lsp_types::{CompletionItem, CompletionItemKind as Icon, CompletionList, TextEdit};

use crate::spec::{Kind, Node, Spec, Tree};

struct Cursor<'a> {
    spec: &'a Spec<'a>,
    tree: &'a Tree<'a>,
    node: Node<'a>,
    offset: usize,
}

struct Item {
    label: String,
    icon: Icon,
    /// What is inserted before and after the label.
    affixes: [&'static str; 2],
    detail: String,
    documentation: &'static str,
    /// The word being typed may hold these characters, besides those of an identifier.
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

/// `known_kernels` are the aclnn kernels that headers and hand-written code name.
pub fn completion(
    spec: &Spec<'_>,
    offset: usize,
    known_kernels: Option<&BTreeSet<String>>,
) -> Option<CompletionList> {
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
    let items = items.into_iter().enumerate().map(|(rank, item)| cursor.offer(item, rank)).collect();
    Some(CompletionList { items, ..Default::default() })
}

impl<'a> Cursor<'a> {
    /// Returns the value up to the cursor, or `None` if the cursor is not in a value.
    fn typed(&self) -> Option<&'a str> {
        let value = self.node.value_range().filter(|_| self.node.is_in_value(self.offset))?;
        Some(&self.spec.text()[value.start..self.offset])
    }

    fn offer(&self, item: Item, rank: usize) -> CompletionItem {
        let Item { label, icon, affixes: [before, after], detail, documentation, joiners } = item;
        let range = self.spec.buffer.range(self.spec.word(self.offset, joiners).start..self.offset);
        CompletionItem {
            text_edit: Some(TextEdit::new(range, format!("{before}{label}{after}")).into()),
            label,
            kind: Some(icon),
            sort_text: Some(format!("{rank:05}")),
            detail: Some(detail).filter(|text| !text.is_empty()),
            documentation: (!documentation.is_empty()).then(|| documentation.into()),
            ..Default::default()
        }
    }
}
