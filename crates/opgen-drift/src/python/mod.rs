//! A Python file as a syntax tree, and the few things that the checks of Meta functions ask of one.

pub mod guard;
pub mod parameters;
pub mod scope;

use std::collections::HashMap;

use opgen_scan::python::syntax_tree;
use opgen_syntax::{Code, Diagnostic, FileId, Sources, Span};
use tree_sitter::{Node, Tree};

/// The checks recurse over the tree. Python itself refuses 200 open brackets.
const DEEPEST: u32 = 400;

pub struct Module<'a> {
    pub file: FileId,
    pub source: &'a str,
    tree: Tree,
}

impl<'a> Module<'a> {
    pub fn parse(file: FileId, sources: &'a Sources) -> Result<Self, Box<Diagnostic>> {
        let source = sources.text(file);
        let unreadable = |range, reason: &str| {
            let message = format!("{reason}, so the Meta functions of this file are not checked");
            Box::new(Diagnostic::new(Code::UnreadableSource, Span::new(file, range), message))
        };
        let tree = syntax_tree(source).ok_or_else(|| unreadable(0..0, "the parser failed"))?;
        let mut pending = vec![(tree.root_node(), 0)];
        while let Some((node, depth)) = pending.pop() {
            if depth > DEEPEST {
                return Err(unreadable(node.byte_range(), "this is nested too deeply"));
            }
            let inner: Vec<_> = node.children(&mut node.walk()).collect();
            if node.has_error() && !inner.iter().any(Node::has_error) {
                return Err(unreadable(node.byte_range(), "this is not valid Python"));
            }
            pending.extend(inner.into_iter().rev().map(|child| (child, depth + 1)));
        }
        Ok(Self { file, source, tree })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn text(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a child, or nothing if there is no such child.
    pub fn field(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub fn span(&self, node: Node<'_>) -> Span {
        Span::new(self.file, node.byte_range())
    }

    /// The functions at the top of the module, under any `if`, and the values of its variables. A name
    /// that is given a meaning twice has none here.
    pub fn globals(&self) -> HashMap<&'a str, Node<'_>> {
        let mut meanings = HashMap::new();
        for node in in_scope(self.root()) {
            let (name, meaning) = match node.kind() {
                "function_definition" => (self.field(node, "name"), Some(node)),
                "assignment" => (self.field(node, "left"), node.child_by_field_name("right")),
                _ => continue,
            };
            meanings.entry(name).and_modify(|earlier| *earlier = None).or_insert(meaning);
        }
        meanings.into_iter().filter_map(|(name, meaning)| Some((name, meaning?))).collect()
    }
}

/// The children that mean something: no punctuation, and no comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Everything under a node, in source order, but not the insides of functions and classes.
pub fn in_scope(node: Node<'_>) -> Vec<Node<'_>> {
    descendants(node, |inner| !matches!(inner.kind(), "function_definition" | "lambda" | "class_definition"))
}

pub fn descendants(node: Node<'_>, enters: impl Fn(Node<'_>) -> bool) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    let mut pending: Vec<_> = children(node).into_iter().rev().collect();
    while let Some(next) = pending.pop() {
        found.push(next);
        if enters(next) {
            pending.extend(children(next).into_iter().rev());
        }
    }
    found
}
