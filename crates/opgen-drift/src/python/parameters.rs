//! The parameters of a Python function.

use tree_sitter::Node;

use super::{Module, children};

#[derive(Default)]
pub struct Parameters<'a> {
    pub named: Vec<Parameter<'a>>,
    /// The names of `*args` and of `**kwargs`.
    pub other_positions: Option<&'a str>,
    pub other_keywords: Option<&'a str>,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub node: Node<'a>,
    pub default: Option<Node<'a>>,
    pub by_position: bool,
    pub by_keyword: bool,
}

impl<'a> Parameters<'a> {
    /// `function` is a `def` or a `lambda`.
    pub fn of(module: &Module<'a>, function: Node<'a>) -> Self {
        let mut parameters = Self::default();
        let mut by_position = true;
        for whole in function.child_by_field_name("parameters").map(children).unwrap_or_default() {
            let is_wrapped =
                matches!(whole.kind(), "typed_parameter" | "default_parameter" | "typed_default_parameter");
            let node = whole.named_child(0).filter(|_| is_wrapped).unwrap_or(whole);
            let name = module.text(node).trim_start_matches(['*', ' ']);
            match node.kind() {
                "positional_separator" => {
                    parameters.named.iter_mut().for_each(|earlier| earlier.by_keyword = false)
                }
                "keyword_separator" => by_position = false,
                "list_splat_pattern" => (parameters.other_positions, by_position) = (Some(name), false),
                "dictionary_splat_pattern" => parameters.other_keywords = Some(name),
                _ => {
                    let default = whole.child_by_field_name("value");
                    parameters.named.push(Parameter { name, node, default, by_position, by_keyword: true });
                }
            }
        }
        parameters
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.named
            .iter()
            .map(|parameter| parameter.name)
            .chain(self.other_positions)
            .chain(self.other_keywords)
    }
}
