//! Recognises a default that differs from the schema's, and yet cannot change what a Meta function returns.

use tree_sitter::Node;

use super::Meta;
use crate::python::{children, descendants};

/// Whether the function never reads `parameter`, or first turns one of the two `defaults` into the other.
pub(super) fn is_idle(meta: &Meta<'_>, parameter: &str, defaults: [&str; 2]) -> bool {
    let Some(body) = meta.function.child_by_field_name("body") else { return false };
    let statements = if body.kind() == "block" { children(body) } else { vec![body] };
    let reads = |node: Node<'_>| {
        let is_keyword = node.parent().is_some_and(|parent| {
            parent.kind() == "keyword_argument" && parent.child_by_field_name("name") == Some(node)
        });
        node.kind() == "identifier" && [parameter, "locals"].contains(&meta.module.text(node)) && !is_keyword
    };
    let mentions =
        |statement: &Node<'_>| reads(*statement) || descendants(*statement, |_| true).into_iter().any(reads);
    let Some(first) = statements.into_iter().find(mentions) else { return true };
    let (["None", value] | [value, "None"]) = defaults else { return false };
    let forms = [
        format!("if {parameter} is None: {parameter} = {value}"),
        format!("{parameter} = {value} if {parameter} is None else {parameter}"),
        format!("{parameter} = {parameter} if {parameter} is not None else {value}"),
    ];
    let plain = |code: &str| code.replace(char::is_whitespace, "").replace('"', "'");
    forms.iter().any(|form| plain(form) == plain(meta.module.text(first)))
}
