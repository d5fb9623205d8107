//! Reads the tests of torch's version that stand around a registration.

use opgen_model::{Timeline, Version};
use tree_sitter::Node;

use super::{Module, ancestors, children};
use crate::condition::{Active, and, compare, not, or};

/// The versions in which importing the module runs `node`.
pub fn active(module: &Module<'_>, node: Node<'_>, timeline: &Timeline) -> Active {
    // Each condition with the value that it needs, or `None` for a guard that is not understood.
    let mut guards: Vec<Option<(Node<'_>, bool)>> = Vec::new();
    let mut inner = node;
    for outer in ancestors(node) {
        match outer.kind() {
            "if_statement" => {
                let arms = children(outer).into_iter().filter(|arm| arm.kind() == "elif_clause");
                let before: Vec<_> = [outer]
                    .into_iter()
                    .chain(arms)
                    .filter(|arm| arm.start_byte() <= inner.start_byte())
                    .collect();
                for arm in before {
                    let is_taken = arm == inner || arm.child_by_field_name("consequence") == Some(inner);
                    guards.push(arm.child_by_field_name("condition").map(|condition| (condition, is_taken)));
                }
            }
            "try_statement"
            | "with_statement"
            | "function_definition"
            | "for_statement"
            | "while_statement"
            | "match_statement" => guards.push(None),
            _ => {}
        }
        inner = outer;
    }
    Active::when(timeline, |version| {
        let met = guards
            .iter()
            .map(|guard| guard.and_then(|(test, wanted)| Some(holds(module, test, version)? == wanted)));
        met.fold(Some(true), and)
    })
}

fn holds(module: &Module<'_>, test: Node<'_>, version: Version) -> Option<bool> {
    let inner = |node| holds(module, node, version);
    match (test.kind(), &children(test)[..]) {
        ("parenthesized_expression", &[only]) => inner(only),
        ("not_operator", &[operand]) => not(inner(operand)),
        ("boolean_operator", &[left, right]) if module.field(test, "operator") == "and" => {
            and(inner(left), inner(right))
        }
        ("boolean_operator", &[left, right]) => or(inner(left), inner(right)),
        ("comparison_operator", &[left, right]) => {
            let operator = module.source.get(left.end_byte()..right.start_byte())?.trim();
            for_any_patch(version, |torch| comparison(module, left, operator, right, torch))
        }
        ("call", &[function, arguments]) => {
            let &[argument] = &children(arguments)[..] else { return None };
            let (function, text) = (module.text(function), string(module, argument)?);
            for_any_patch(version, |torch| match function {
                "torch.__version__.startswith" => Some(torch.starts_with(text)),
                // This is op-plugin's `_is_pytorch_version_ge`, or a function that is named like it.
                _ => {
                    let operator = match function.rsplit_once("version_")?.1 {
                        "ge" | "at_least" => ">=",
                        "gt" => ">",
                        "le" => "<=",
                        "lt" => "<",
                        _ => return None,
                    };
                    compare(release(torch)?, operator, release(text)?).filter(|_| function.contains("torch"))
                }
            })
        }
        _ => None,
    }
}

/// Specs know only minor releases, so a test that tells their patches apart has no one value.
fn for_any_patch(version: Version, test: impl Fn(&str) -> Option<bool>) -> Option<bool> {
    test(&format!("{version}.0")).filter(|&first| test(&format!("{version}.9")) == Some(first))
}

fn comparison(
    module: &Module<'_>,
    left: Node<'_>,
    operator: &str,
    right: Node<'_>,
    torch: &str,
) -> Option<bool> {
    let text =
        |node| if module.text(node) == "torch.__version__" { Some(torch) } else { string(module, node) };
    let (left, right) = (text(left)?, text(right)?);
    match operator {
        "in" => Some(right.contains(left)),
        "not in" => Some(!right.contains(left)),
        // `torch.__version__` compares as a version, and not as text.
        _ => compare(release(left)?, operator, release(right)?),
    }
}

fn string<'a>(module: &Module<'a>, node: Node<'_>) -> Option<&'a str> {
    match children(node)[..] {
        [_, content, _] if node.kind() == "string" && content.kind() == "string_content" => {
            Some(module.text(content))
        }
        _ => None,
    }
}

fn release(text: &str) -> Option<(Version, u32)> {
    Some((Version::parse(text)?, text.split('.').nth(2).map_or(Ok(0), str::parse).ok()?))
}
