//! What may stand as a value: choices, versions, codes, and the names of ops and kernels.

use std::collections::BTreeSet;

use opgen_model::{SpecFile, Version};
use opgen_syntax::decode::Shape;
use opgen_syntax::{Code, Severity};

use super::{Cursor, Icon, Item, expressions};
use crate::spec::{Kind, Node, Role, Title, Tree, aclnn_names};

pub(super) fn of(cursor: &Cursor<'_>, known_kernels: Option<&BTreeSet<String>>) -> Vec<Item> {
    let Cursor { spec, node, .. } = *cursor;
    let is_at_kernel = !cursor.typed().unwrap_or_default().contains([',', '(', '.', '<']);
    match spec.role(node) {
        None => spec.shapes(node).into_iter().flat_map(choices).map(word).collect(),
        Some(Role::Versions) => {
            let tags = versions(cursor).into_iter().map(Version::tag);
            match node.kind() {
                Kind::Item => tags.chain(["newest".to_owned()]).map(word).collect(),
                _ => ["all_version".to_owned()].into_iter().chain(tags).map(word).collect(),
            }
        }
        Some(Role::Version) => versions(cursor).iter().map(Version::to_string).map(word).collect(),
        Some(Role::Code) => {
            let warnings = Code::ALL.iter().filter(|code| code.severity() == Severity::Warning);
            warnings.map(|code| Item { documentation: code.summary(), ..word(code.name()) }).collect()
        }
        Some(Role::Op) => ops(cursor, |title| {
            Item { icon: Icon::Function, ..word(title.name()) }.detailed(title.signature())
        }),
        Some(Role::Schema) if is_at_kernel => {
            ops(cursor, |title| Item::new(title.signature(), Icon::Function))
        }
        Some(Role::Schema) => Vec::new(),
        Some(Role::Call) if is_at_kernel => aclnn_kernels(cursor, known_kernels),
        Some(Role::Launch) if is_at_kernel => own_kernels(cursor).unwrap_or_default(),
        Some(Role::Arguments) => expressions::arguments(cursor).unwrap_or_default(),
        Some(Role::Expression | Role::Call | Role::Launch) => expressions::of(cursor),
    }
}

fn word(label: impl Into<String>) -> Item {
    Item { joiners: ".-", ..Item::new(label, Icon::Value) }
}

fn choices(shape: Shape) -> Vec<&'static str> {
    match shape {
        Shape::Bool => vec!["true", "false"],
        Shape::Choice(names) => names,
        _ => Vec::new(),
    }
}

/// Returns the versions in this file's `all_version`, or else those of the file that lists the ops.
fn versions(Cursor { spec, tree, .. }: &Cursor<'_>) -> Vec<Version> {
    let listed = |tree: &Tree<'_>| {
        let versions =
            tree.root().get("all_version")?.items().filter_map(|item| Version::parse(&item.scalar()?.text));
        Some(versions.filter(|version| *version >= Version::OLDEST).collect())
    };
    listed(tree).or_else(|| listed(&Tree::new(spec.sibling(SpecFile::Functions)?.text()))).unwrap_or_default()
}

fn ops(cursor: &Cursor<'_>, item: impl Fn(Title<'_>) -> Item) -> Vec<Item> {
    let Some(functions) = cursor.spec.sibling(SpecFile::Functions) else { return Vec::new() };
    let tree = Tree::new(functions.text());
    functions.titles(&tree).filter(|title| !title.name().is_empty()).map(item).collect()
}

fn aclnn_kernels(&Cursor { spec, offset, .. }: &Cursor<'_>, known: Option<&BTreeSet<String>>) -> Vec<Item> {
    let typed = spec.word(offset, "");
    let in_specs = aclnn_names(&spec.text()[..typed.start]).chain(aclnn_names(&spec.text()[typed.end..]));
    let names: BTreeSet<&str> = in_specs.chain(known.into_iter().flatten().map(String::as_str)).collect();
    names.into_iter().map(|name| Item::new(name, Icon::Function)).collect()
}

/// The `__global__` functions of the entry's `source`, as its compiler would see it.
fn own_kernels(&Cursor { spec, node, .. }: &Cursor<'_>) -> Option<Vec<Item>> {
    let body = node.ancestors().find(|body| body.get("source").is_some())?;
    let keys = ["source", "includes", "defines", "flags"].into_iter().filter_map(|key| body.get(key));
    let keys: Vec<String> = keys.map(Node::unindented).collect();
    let kernels = opgen_project::launchable(&spec.workspace.source(), &spec.folder, &keys.join("\n"))?;
    Some(kernels.into_iter().map(|kernel| expressions::called(kernel, Icon::Function)).collect())
}
