//! What a node is for, by the key tables that decode the file.

use opgen_model::SpecFile;
use opgen_syntax::decode::{Key, KeyTable, Shape};

use super::Spec;
use super::tree::{Kind, Node};

/// What the text of a value stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Versions,
    /// One version, as a setting spells it.
    Version,
    Code,
    Expression,
    /// An aclnn kernel, and then expressions.
    Call,
    /// An Ascend C kernel, and then expressions.
    Launch,
    /// Names of the op's arguments.
    Arguments,
    Op,
    /// The schema of an op in `op_plugin_functions.yaml`.
    Schema,
}

/// The roles of the keys that the key tables describe only as "text".
const TEXTS: &[(SpecFile, Role, &[&str])] = &[
    (SpecFile::Functions, Role::Call, &["exec", "call"]),
    (SpecFile::Functions, Role::Launch, &["launch"]),
    (SpecFile::Functions, Role::Expression, &["for", "arguments"]),
    (
        SpecFile::Functions,
        Role::Arguments,
        &[
            "contiguous",
            "cpu_scalar_h2d",
            "dtype_of",
            "integral_identity_tensor",
            "nz",
            "param",
            "reference",
            "strided",
        ],
    ),
    (SpecFile::Functions, Role::Op, &["structured_inherit", "structured_delegate"]),
    (SpecFile::Deprecated, Role::Op, &["name", "replace"]),
    (SpecFile::Derivatives, Role::Schema, &["name"]),
];

impl Role {
    pub fn has_expressions(self) -> bool {
        matches!(self, Self::Expression | Self::Call | Self::Launch)
    }
}

impl Spec<'_> {
    /// Each form that the node's value may take.
    pub fn shapes(&self, node: Node<'_>) -> Vec<Shape> {
        let path: Vec<_> = node.ancestors().collect();
        let within = |shapes: Vec<Shape>, node: &Node<'_>| {
            shapes.iter().filter_map(|shape| inner(shape, *node)).flat_map(forms).collect()
        };
        path.iter().rev().fold(vec![Shape::KeyTable(self.file.table())], within)
    }

    pub fn tables(&self, node: Node<'_>) -> Vec<&'static KeyTable> {
        self.shapes(node).iter().filter_map(keys_of).collect()
    }

    /// Finds the node's key in the key table of its parent.
    pub fn declared(&self, node: Node<'_>) -> Option<&'static Key> {
        self.tables(node.parent()?).into_iter().find_map(|table| table.key(node.key()))
    }

    /// If the author chose the node's key, as for an output or a formula, returns the row that describes such keys.
    pub fn rest(&self, node: Node<'_>) -> Option<&'static Key> {
        let tables = self.tables(node.parent()?).into_iter();
        tables.filter(|table| table.key(node.key()).is_none()).find_map(|table| table.rest.as_ref())
    }

    /// The nearest key, from the node up, that is in a key table.
    pub fn governing(&self, node: Node<'_>) -> Option<&'static str> {
        node.ancestors().find_map(|node| self.declared(node)).map(|key| key.name)
    }

    pub fn role(&self, node: Node<'_>) -> Option<Role> {
        let kind = |shape| if let Shape::Text(kind) = shape { Some(kind) } else { None };
        match self.shapes(node).into_iter().find_map(kind)? {
            "versions" => Some(Role::Versions),
            "version" => Some(Role::Version),
            "code" => Some(Role::Code),
            "expression" => Some(Role::Expression),
            _ => {
                let key = self.governing(node)?;
                let row = TEXTS.iter().find(|(file, _, keys)| *file == self.file && keys.contains(&key));
                row.map(|(_, role, _)| *role)
            }
        }
    }
}

pub fn keys_of(shape: &Shape) -> Option<&'static KeyTable> {
    if let Shape::KeyTable(table) = shape { Some(table) } else { None }
}

/// The shape of a child, given its parent's.
fn inner(shape: &Shape, child: Node<'_>) -> Option<Shape> {
    match (child.kind(), shape) {
        (Kind::Root | Kind::Bare, _) => Some(shape.clone()),
        (Kind::Item, Shape::List(inner)) | (Kind::Key, Shape::Map(inner)) => Some((**inner).clone()),
        (Kind::Key, Shape::KeyTable(table)) => match table.key(child.key()) {
            Some(key) => Some((key.shape)()),
            None => inner(&(table.rest.as_ref()?.shape)(), child),
        },
        (Kind::Item | Kind::Key, _) => None,
    }
}

fn forms(shape: Shape) -> Vec<Shape> {
    match shape {
        Shape::OneOf(shapes) => shapes.into_iter().flat_map(forms).collect(),
        shape => vec![shape],
    }
}

#[test]
fn every_key_with_a_role_is_in_the_key_tables() {
    fn has(shape: &Shape, name: &str) -> bool {
        match shape {
            Shape::List(inner) | Shape::Map(inner) => has(inner, name),
            Shape::OneOf(shapes) => shapes.iter().any(|shape| has(shape, name)),
            Shape::KeyTable(table) => {
                table.keys.iter().chain(&table.rest).any(|key| key.name == name || has(&(key.shape)(), name))
            }
            _ => false,
        }
    }
    for (file, _, keys) in TEXTS {
        keys.iter().for_each(|key| assert!(has(&Shape::KeyTable(file.table()), key), "{key}"));
    }
}
