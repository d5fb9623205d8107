//! Go to definition: from an entry to what people wrote for the op, and from a name to its declaration.

use opgen_model::SpecFile;
use opgen_project::PartKind;

use super::described::{Described, entries, named_op};
use crate::spec::{Names, Node, Role, Spec, Tree};
use crate::workspace::Location;

pub fn definition(spec: &Spec<'_>, offset: usize) -> Option<Vec<gen_lsp_types::Location>> {
    let tree = Tree::new(spec.text());
    let node = tree.at(offset);
    let locations = match named_op(spec, node) {
        Some(op) => entries(spec, SpecFile::Functions, &op),
        None => declaration(spec, node, offset).or_else(|| parts(spec, node))?,
    };
    Some(locations.iter().map(|location| spec.workspace.location(location)).collect())
}

/// Finds where the name at the cursor is declared. It may be an argument, a local, an output, a rule or an op.
fn declaration(spec: &Spec<'_>, node: Node<'_>, offset: usize) -> Option<Vec<Location>> {
    let role = spec.role(node).filter(|role| role.has_expressions() || *role == Role::Arguments)?;
    let word = spec.word(offset, "");
    let (name, before) = (&spec.text()[word.clone()], &spec.text()[..word.start]);
    let is_formula_key = node.is_on_key(offset) && spec.file == SpecFile::Derivatives;
    if !node.is_in_value(offset) && !is_formula_key || before.ends_with('.') || before.ends_with("->") {
        return None;
    }
    if spec.text()[word.end..].starts_with('(') {
        let file = if spec.file == SpecFile::Derivatives { SpecFile::Functions } else { SpecFile::Rules };
        return Some(entries(spec, file, name)).filter(|found| !found.is_empty() || role == Role::Expression);
    }
    let declared = Names::with(spec, node, |names| names.get(name)?.declared.clone())?;
    Some(vec![spec.location(declared)])
}

/// Finds an op's hand-written parts. On a key that stands for one part, such as `acl_op`, it finds only that one.
fn parts(spec: &Spec<'_>, node: Node<'_>) -> Option<Vec<Location>> {
    let entry = node.entry().filter(|_| spec.file == SpecFile::Functions)?;
    let title = spec.title(entry)?;
    let described = Described::of(spec, title.name(), Some(&spec.location(title.name_range())));
    let Some(Described { mut parts, .. }) = described else {
        return Some(entries(spec, SpecFile::Derivatives, title.name()));
    };
    let key = node.ancestors().find(|key| key.parent() == Some(entry)).map_or("", Node::key);
    let answers_key = |kind: PartKind, name: &str| match kind {
        PartKind::Body => name
            .strip_prefix(if key == "dvm" { "lazy_fusion" } else { key })
            .is_some_and(|rest| rest.starts_with("::")),
        PartKind::Kernel | PartKind::Tiling => matches!(key, "gen_kernel" | "gen_operator"),
        PartKind::Meta => key == "meta",
        PartKind::Docstring => matches!(key, "doc" | "exposed"),
        PartKind::Derivative => false,
    };
    let is_narrowed = parts.iter().any(|(kind, name, _)| answers_key(*kind, name));
    parts.retain(
        |(kind, name, _)| if is_narrowed { answers_key(*kind, name) } else { *kind != PartKind::Docstring },
    );
    Some(parts.into_iter().map(|(.., location)| location).collect())
}
