//! Cuts a Python module into its top-level statements.

use std::hash::{DefaultHasher, Hash, Hasher};

use tree_sitter::Node;

use super::body::syntax_tree;
use crate::piece::Piece;

pub fn pieces(source: &str) -> Vec<Piece<'_>> {
    let Some(tree) = syntax_tree(source) else { return Vec::new() };
    let (root, mut found) = (tree.root_node(), Vec::new());
    for statement in code_in(root) {
        let imported: Vec<Node<'_>> = statement.children_by_field_name("name", &mut root.walk()).collect();
        match statement.kind() {
            // One more name in an import leaves the others as they were.
            "import_statement" | "import_from_statement" if !imported.is_empty() => {
                let module = statement.child_by_field_name("module_name");
                found.extend(imported.into_iter().map(|name| {
                    let bound = name.child_by_field_name("alias").or(name.child(0)).unwrap_or(name);
                    let defines = vec![&source[bound.byte_range()]];
                    Piece {
                        defines,
                        digest: piece(module.into_iter().chain([name]), source).digest,
                        ..Piece::default()
                    }
                }));
            }
            "expression_statement" if code_in(statement).iter().all(|part| part.kind() == "string") => {}
            _ => found.push(piece([statement], source)),
        }
    }
    found
}

fn piece<'a, 't>(nodes: impl IntoIterator<Item = Node<'t>>, source: &'a str) -> Piece<'a> {
    let text = |node: Node<'_>| &source[node.byte_range()];
    let (mut piece, mut hasher) = (Piece::default(), DefaultHasher::new());
    // Each node, whether it is outside all functions and classes, and whether it is being bound there.
    let mut pending: Vec<_> = nodes.into_iter().map(|node| (node, true, false)).collect();
    while let Some((node, is_top, is_bound)) = pending.pop() {
        let (kind, children) = (node.kind(), code_in(node));
        let is_leaf = children.is_empty() || kind == "string_content";
        (kind, children.len(), is_leaf.then(|| text(node).replace('\r', ""))).hash(&mut hasher);
        let field = |name| node.child_by_field_name(name);
        match kind {
            "identifier" if is_bound => piece.defines.push(text(node)),
            "identifier" => _ = piece.words.insert(text(node)),
            "string_content" => {
                piece.registers.extend(text(node).rsplit("::").next().and_then(|op| op.split('.').next()))
            }
            "attribute" if field("object").is_some_and(|object| text(object).ends_with(".npu")) => {
                piece.registers.extend(field("attribute").map(text));
            }
            _ => {}
        }
        let is_scope = matches!(kind, "function_definition" | "class_definition" | "lambda");
        let bound = match kind {
            "function_definition" | "class_definition" | "named_expression" => field("name"),
            "assignment" | "augmented_assignment" | "for_statement" => field("left"),
            _ => None,
        };
        let binds_all = is_bound || matches!(kind, "import_statement" | "import_from_statement");
        pending.extend(
            children
                .into_iter()
                .map(|child| (child, is_top && !is_scope, is_top && (binds_all || Some(child) == bound))),
        );
    }
    Piece { digest: hasher.finish(), ..piece }
}

fn code_in(node: Node<'_>) -> Vec<Node<'_>> {
    let is_code = |child: &Node<'_>| !matches!(child.kind(), "comment" | "line_continuation");
    node.children(&mut node.walk()).filter(is_code).collect()
}
