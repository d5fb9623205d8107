//! Whether a hand-written adapter returns a tensor that it has allocated as contiguous.

use opgen_scan::cpp::{self, after_group};

/// These functions make a contiguous tensor, even when they take its size from another tensor.
const FACTORIES: [&str; 8] = [
    "apply_tensor",
    "apply_tensor_with_format",
    "apply_tensor_with_sizes",
    "apply_tensor_without_format",
    "ApplyTensor",
    "ApplyTensorWithSizes",
    "empty",
    "zeros",
];

/// Finds the call that allocates result `position` of `count`, and returns its name as a slice of `body`.
pub(super) fn result(body: &str, position: usize, count: usize) -> Option<&str> {
    let tokens = cpp::tokens(body);
    // A body with one of these words may refuse strided inputs, or choose a layout for them.
    if tokens
        .iter()
        .any(|token| matches!(*token, "is_contiguous" | "strides" | "MemoryFormat" | "suggest_memory_format"))
    {
        return None;
    }
    let statements: Vec<&[&str]> = tokens.split(|token| *token == ";").collect();
    statements.iter().find_map(|statement| {
        let returned = &statement[statement.iter().rposition(|token| *token == "return")? + 1..];
        let names = variables(returned).filter(|names| names.len() == count)?;
        allocation(names[position], &statements)
    })
}

/// Finds the variables that are returned, alone or in a tuple. Returns `None` if anything is computed.
fn variables<'a>(returned: &[&'a str]) -> Option<Vec<&'a str>> {
    let open = returned.iter().position(|token| matches!(*token, "(" | "{"));
    let (head, items) = returned.split_at(open.unwrap_or(0));
    let is_tuple = head.iter().any(|token| token.ends_with("tuple") || *token == "tie");
    let items = items
        .iter()
        .copied()
        .filter(|token| !matches!(*token, "(" | ")" | "{" | "}" | "std" | "::" | "move"));
    let items: Vec<&str> = items.collect();
    let names = items.split(|token| *token == ",").map(|item| (item.len() == 1).then(|| item[0]));
    names.collect::<Option<_>>().filter(|_| head.is_empty() || is_tuple)
}

/// Finds the first factory that `name` is assigned from, unless it is ever given anything else or is restrided.
fn allocation<'a>(name: &str, statements: &[&[&'a str]]) -> Option<&'a str> {
    let mut first = None;
    for statement in statements {
        for index in (0..statement.len()).filter(|&index| statement[index] == name) {
            match &statement[index + 1..] {
                ["=", value @ ..] => first = first.or(Some(factory(value)?)),
                [".", "transpose_" | "t_" | "as_strided_" | "set_", ..] => return None,
                // It is assigned through `std::tie`.
                [",", ..] | [")", ..] if statement[..index].contains(&"tie") && statement.contains(&"=") => {
                    return None;
                }
                _ => {}
            }
        }
    }
    first
}

fn factory<'a>(value: &[&'a str]) -> Option<&'a str> {
    let open = value.iter().position(|token| *token == "(")?;
    let (name, path) = value[..open].split_last()?;
    let is_whole_value =
        after_group(value, open) == value.len() && path.chunks(2).all(|part| part.last() == Some(&"::"));
    (is_whole_value && FACTORIES.contains(name)).then_some(name)
}
