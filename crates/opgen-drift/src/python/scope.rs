//! Which names a piece of Python binds, and which it reads from outside.

use std::collections::HashSet;

use tree_sitter::Node;

use super::parameters::Parameters;
use super::{Module, children, descendants, in_scope};

/// Collects the names that are bound anywhere under a node, in its own scope. A comprehension's variables are included,
/// which can hide a fault but never invent one.
pub fn bound<'a>(module: &Module<'a>, node: Node<'_>) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for inner in [node].into_iter().chain(in_scope(node)) {
        let targets = match inner.kind() {
            "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
                inner.child_by_field_name("left").into_iter().collect()
            }
            "function_definition" | "class_definition" | "named_expression" => {
                inner.child_by_field_name("name").into_iter().collect()
            }
            "import_statement" | "import_from_statement" => {
                let imported = inner.children_by_field_name("name", &mut inner.walk()).collect::<Vec<_>>();
                imported
                    .iter()
                    .filter_map(|name| name.child_by_field_name("alias").or(name.named_child(0)))
                    .collect()
            }
            "as_pattern_target" | "case_pattern" | "global_statement" | "nonlocal_statement" => vec![inner],
            _ => Vec::new(),
        };
        let is_pattern = |part: Node<'_>| !matches!(part.kind(), "attribute" | "subscript");
        for target in targets.into_iter().filter(|&target| is_pattern(target)) {
            let parts = descendants(target, is_pattern).into_iter().chain([target]);
            names.extend(parts.filter(|part| part.kind() == "identifier").map(|part| module.text(part)));
        }
    }
    names
}

/// Each place where a `def` or a `lambda` reads a name that is not its own, in source order.
pub fn free<'a>(module: &Module<'a>, function: Node<'a>) -> Vec<Node<'a>> {
    let Some(body) = function.child_by_field_name("body") else { return Vec::new() };
    let parameters = Parameters::of(module, function);
    let mut own = bound(module, body);
    own.extend(parameters.names());
    let mut names = Vec::new();
    read(module, body, &mut names);
    names.retain(|&name| !own.contains(module.text(name)));
    let mut in_defaults = Vec::new();
    for default in parameters.named.iter().filter_map(|parameter| parameter.default) {
        read(module, default, &mut in_defaults);
    }
    [in_defaults, names].concat()
}

fn read<'a>(module: &Module<'a>, node: Node<'a>, names: &mut Vec<Node<'a>>) {
    let parts = match node.kind() {
        "identifier" => return names.push(node),
        "function_definition" | "lambda" => return names.extend(free(module, node)),
        "attribute" => node.child_by_field_name("object").into_iter().collect(),
        "keyword_argument" => node.child_by_field_name("value").into_iter().collect(),
        // The annotations of locals are never evaluated.
        "import_statement" | "import_from_statement" | "class_definition" | "type" => Vec::new(),
        _ => children(node),
    };
    parts.into_iter().for_each(|part| read(module, part, names));
}
