//! Finds the functions that a C++ file defines, so that a header can declare them without a spec
//! repeating their signatures.

mod print;
pub(crate) mod signature;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;

use tokens::{after_group, is_word};

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// As the definition spells it, so a method defined outside its class is `Class::method`.
    pub name: String,
    /// The type alone, without `static`, `inline`, attributes or an export macro.
    pub returns: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// The type and the name, without the default.
    pub declaration: String,
    pub name: Option<String>,
    pub default: Option<String>,
}

/// The functions defined at namespace scope, in source order. Those in an anonymous namespace are left
/// out, since no other file can call them.
pub fn definitions(source: &str) -> Vec<Definition> {
    let tokens = tokens::read(source);
    let mut found = Vec::new();
    let (mut start, mut at) = (0, 0);
    while let Some(&token) = tokens.get(at) {
        let head = &tokens[start..at];
        at = match token {
            "{" if opens_visible_scope(head) => at + 1,
            "{" => {
                found.extend(signature::parse(head));
                after_group(&tokens, at)
            }
            "(" | "[" => after_group(&tokens, at),
            _ => at + 1,
        };
        // A call with no type before it is a macro, which need not end in a semicolon.
        let is_macro = token == "(" && matches!(head, [name] if *name != "decltype");
        if is_macro || matches!(token, "{" | "}" | ";") {
            start = at;
        }
    }
    found
}

fn opens_visible_scope(head: &[&str]) -> bool {
    match head {
        [.., "extern", language] => language.starts_with('"'),
        [.., last] => head.contains(&"namespace") && *last != "namespace" && is_word(last),
        [] => false,
    }
}
