//! Checks that some text can be the body of a Python function. tree-sitter's grammar is made for editors and accepts
//! more than Python does, so its tree is checked for the rest.

use std::ops::Range;

use opgen_syntax::keywords;
use tree_sitter::{Node, Parser, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    Expression,
    Statements { returns: bool },
}

#[derive(Debug)]
pub struct Slip {
    pub range: Range<usize>,
    pub message: &'static str,
}

const INVALID: &str = "this is not valid Python";

pub fn body(text: &str) -> Result<Body, Slip> {
    // In brackets, an expression can run over several lines.
    let bracketed = format!("({text}\n)");
    let is_whole = |tree: &Tree| {
        let only = tree.root_node().named_child(0).and_then(|statement| statement.named_child(0));
        only.is_some_and(|node| {
            node.byte_range() == (0..bracketed.len())
                && matches!(node.kind(), "parenthesized_expression" | "tuple")
                && node.named_children(&mut node.walk()).any(|child| !child.is_extra())
        })
    };
    if parse(&bracketed).is_ok_and(|tree| is_whole(&tree)) {
        return Ok(Body::Expression);
    }
    let tree = parse(text)?;
    Ok(Body::Statements { returns: nodes(&tree).any(|node| node.kind() == "return_statement") })
}

pub fn syntax_tree(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into()).ok()?;
    parser.parse(source, None)
}

fn parse(source: &str) -> Result<Tree, Slip> {
    let whole = || Slip { range: 0..source.len(), message: INVALID };
    let tree = syntax_tree(source).ok_or_else(whole)?;
    if tree.root_node().has_error() {
        let innermost = nodes(&tree).filter(|node| node.is_error() || node.is_missing()).last();
        return Err(innermost.map_or_else(whole, |node| slip(node, INVALID)));
    }
    let first = nodes(&tree).find_map(|node| fault(node, source));
    first.map_or(Ok(tree), Err)
}

fn slip(node: Node<'_>, message: &'static str) -> Slip {
    Slip { range: node.byte_range(), message }
}

/// Yields every node, parents first.
fn nodes(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![tree.root_node()];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        pending.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
        Some(node)
    })
}

/// What Python refuses in a node that the grammar accepts.
fn fault(node: Node<'_>, source: &str) -> Option<Slip> {
    let text = &source[node.byte_range()];
    let parent = || node.parent().map_or("", |parent| parent.kind());
    let is_within = |kinds: &[&str]| {
        std::iter::successors(node.parent(), Node::parent).any(|outer| kinds.contains(&outer.kind()))
    };
    let is_wrong = match node.kind() {
        "module" | "block" => return layout(node, source),
        "argument_list" => return arguments(node, source),
        "print_statement" | "exec_statement" | "<>" | "await" | "wildcard_import" => true,
        "identifier" => keywords::is_python(text),
        "string_start" => text.contains('`'),
        "string_content" => {
            text.contains('\n') && node.prev_sibling().is_some_and(|start| is_short(start, source))
        }
        "integer" => text.ends_with(['l', 'L', '_']) || has_leading_zero(text),
        "break_statement" | "continue_statement" => !is_within(&["for_statement", "while_statement"]),
        "yield" => !is_within(&["function_definition"]),
        "as_pattern" => {
            !is_within(&["with_item", "except_clause", "case_clause"]) || is_within(&["as_pattern"])
        }
        "assignment" => parent() == "assignment" && node.child_by_field_name("type").is_some(),
        "named_expression" => matches!(parent(), "expression_statement" | "assignment" | "return_statement"),
        "list_splat" => !is_spread(node),
        _ => false,
    };
    is_wrong.then(|| slip(node, INVALID))
}

fn is_short(quote: Node<'_>, source: &str) -> bool {
    let quote = &source[quote.byte_range()];
    !quote.ends_with("\"\"\"") && !quote.ends_with("\'\'\'") && !source.contains("\\\n")
}

fn has_leading_zero(integer: &str) -> bool {
    integer.starts_with('0')
        && integer.bytes().all(|byte| byte.is_ascii_digit())
        && integer.bytes().any(|byte| byte != b'0')
}

/// Whether a `*` starts an item of a list. The grammar binds it tighter than calls and operators.
fn is_spread(splat: Node<'_>) -> bool {
    let holds_items = |node: &Node<'_>| match node.kind() {
        "subscript" => node.start_byte() < splat.start_byte(),
        "tuple" => node.children(&mut node.walk()).any(|child| child.kind() == ","),
        kind => matches!(kind, "argument_list" | "list" | "set" | "expression_list" | "pattern_list"),
    };
    std::iter::successors(splat.parent(), Node::parent)
        .find(|node| holds_items(node) || node.start_byte() < splat.start_byte())
        .is_some_and(|node| holds_items(&node))
}

fn arguments(list: Node<'_>, source: &str) -> Option<Slip> {
    let mut names = Vec::new();
    for argument in list.named_children(&mut list.walk()).filter(|argument| !argument.is_extra()) {
        let name = argument.child_by_field_name("name").filter(|_| argument.kind() == "keyword_argument");
        match name.map(|name| &source[name.byte_range()]) {
            Some(name) if names.contains(&name) => {
                return Some(slip(argument, "this keyword is given twice"));
            }
            Some(name) => names.push(name),
            None if !names.is_empty() && !source[argument.byte_range()].starts_with('*') => {
                return Some(slip(argument, "a positional argument cannot follow a keyword"));
            }
            None => {}
        }
    }
    None
}

/// The statements of a block line up, deeper than what holds them, and each ends with its line.
fn layout(block: Node<'_>, source: &str) -> Option<Slip> {
    let statements: Vec<_> =
        block.named_children(&mut block.walk()).filter(|node| !node.is_extra()).collect();
    let indent = |node: &Node<'_>| {
        let before = &source[node.start_byte() - node.start_position().column..node.start_byte()];
        before.trim().is_empty().then_some(before)
    };
    let expected = match (block.parent(), statements.first()) {
        (None, _) => Some(""),
        (Some(holder), None) => return Some(slip(holder, "an indented block has to follow this")),
        (Some(_), Some(first)) => indent(first),
    };
    statements.iter().find_map(|statement| match indent(statement) {
        Some(own) if Some(own) != expected => {
            Some(slip(*statement, "this is not indented like the lines before it"))
        }
        _ => is_broken(*statement, source)
            .then(|| slip(*statement, "this goes on in the next line, outside any brackets")),
    })
}

/// Whether a line ends in the middle of a statement, or of the head of a compound one.
fn is_broken(statement: Node<'_>, source: &str) -> bool {
    let (mut pending, mut depth, mut end) = (vec![statement], 0, statement.start_byte());
    while let Some(node) = pending.pop() {
        match node.kind() {
            "block" | "decorated_definition" => return false,
            "comment" => continue,
            kind if kind != "string" && node.child_count() > 0 => {
                pending.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
                continue;
            }
            _ if depth == 0 && source[end..node.start_byte()].replace("\\\n", "").contains('\n') => {
                return true;
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        end = node.end_byte();
    }
    false
}
