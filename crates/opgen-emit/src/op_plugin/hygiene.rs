//! op-plugin's macros declare locals and call helpers by plain names, in the scope of the function
//! that uses them. A variable with one of those names would be captured, or would hide the helper:
//! the kernel would get the macro's `workspace_size`, and not the op's. Such a variable is renamed.

use opgen_model::reserved::is_used_by_fork_macros;
use opgen_scan::cpp::tokens;
use opgen_scan::range_in;

use crate::context::Selected;
use crate::cpp::Names;

/// op-plugin defines these both globally and in `op_infer`, so `using namespace` leaves them ambiguous.
const DEFINED_TWICE: [&str; 2] = ["N", "SIZE"];

/// The constants that an adapter of this op names with no namespace, and that need a `using` of their own.
pub(super) fn ambiguous_constants(adapter: &str, selected: &Selected<'_>) -> Vec<&'static str> {
    let (tokens, variables) = (tokens(adapter), variables(selected));
    let is_named = |name| tokens.windows(2).any(|pair| pair[1] == name && !is_qualifier(pair[0]));
    let is_variable = |name| variables.declared().any(|variable| variable == name);
    DEFINED_TWICE.into_iter().filter(|&name| is_named(name) && !is_variable(name)).collect()
}

/// `function` is the definition of an adapter or a wrapper of this op.
pub(super) fn clear_of_macros(function: String, selected: &Selected<'_>) -> String {
    let variables = variables(selected);
    let captured: Vec<&str> = variables.declared().filter(|name| is_used_by_fork_macros(name)).collect();
    if captured.is_empty() {
        return function;
    }
    let tokens = tokens(&function);
    let (mut renamed, mut copied) = (String::new(), 0);
    for (index, &token) in tokens.iter().enumerate().filter(|(_, token)| captured.contains(token)) {
        let is_member = tokens[..index].last().is_some_and(|before| is_qualifier(before));
        let is_own_name = !tokens[..index].contains(&"(") && token == selected.signature.name;
        if !is_member && !is_own_name {
            let range = range_in(&function, token);
            renamed.extend([&function[copied..range.start], &variables.fresh(token)]);
            copied = range.end;
        }
    }
    renamed + &function[copied..]
}

fn variables<'a>(selected: &Selected<'a>) -> Names<'a> {
    Names::in_adapter(&selected.op.schema, &selected.variant.recipe)
}

fn is_qualifier(token: &str) -> bool {
    matches!(token, "." | "->" | "::")
}
