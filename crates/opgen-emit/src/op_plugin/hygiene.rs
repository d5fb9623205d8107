//! op-plugin's macros declare locals and call helpers by plain names, in the scope of the function
//! that uses them. A variable with one of those names would be captured, or would hide the helper:
//! the kernel would get the macro's `workspace_size`, and not the op's. Such a variable is renamed.

use opgen_model::reserved::is_used_by_fork_macros;
use opgen_scan::cpp::tokens;
use opgen_scan::range_in;

use crate::context::Selected;
use crate::cpp::Names;

/// `function` is the definition of an adapter or a wrapper of this op.
pub(super) fn clear_of_macros(function: String, selected: &Selected<'_>) -> String {
    let variables = Names::in_adapter(&selected.op.schema, &selected.variant.recipe);
    let captured: Vec<&str> = variables.declared().filter(|name| is_used_by_fork_macros(name)).collect();
    if captured.is_empty() {
        return function;
    }
    let tokens = tokens(&function);
    let (mut renamed, mut copied) = (String::new(), 0);
    for (index, &token) in tokens.iter().enumerate().filter(|(_, token)| captured.contains(token)) {
        let is_member = tokens[..index].last().is_some_and(|before| matches!(*before, "." | "->" | "::"));
        let is_own_name = !tokens[..index].contains(&"(") && token == selected.signature.name;
        if !is_member && !is_own_name {
            let range = range_in(&function, token);
            renamed.extend([&function[copied..range.start], &variables.fresh(token)]);
            copied = range.end;
        }
    }
    renamed + &function[copied..]
}
