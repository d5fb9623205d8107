//! The Python expressions in which Meta functions speak of sizes, dtypes and new tensors.

use opgen_model::shape::Dtype;
use tree_sitter::Node;

use super::{Reader, is_mutable};
use crate::meta::value::Value;
use crate::python::children;

const FACTORIES: [&str; 4] = ["empty", "zeros", "ones", "rand"];

impl<'a> Reader<'_, 'a> {
    pub(super) fn evaluate_field(&mut self, node: Node<'a>, field: &str) -> Value<'a> {
        node.child_by_field_name(field).map_or(Value::Unknown, |child| self.evaluate(child))
    }

    pub(super) fn evaluate(&mut self, node: Node<'a>) -> Value<'a> {
        let module = self.meta.module;
        let text = module.text(node);
        match (node.kind(), &children(node)[..]) {
            ("none", _) => Value::None,
            ("integer" | "unary_operator", _) => text.parse().map_or(Value::Unknown, Value::Int),
            ("identifier", _) => self.variables.get(text).cloned().unwrap_or(Value::Unknown),
            ("parenthesized_expression", &[inner]) => self.evaluate(inner),
            ("list" | "tuple" | "expression_list", items) => self.list(items),
            ("conditional_expression", &[then, _, otherwise]) => {
                self.evaluate(then).either(self.evaluate(otherwise))
            }
            ("subscript", &[list, index]) => self.evaluate(list).item(&self.evaluate(index)),
            ("attribute", &[object, name]) => match (module.text(object), module.text(name)) {
                (_, "shape") => self.evaluate(object).sizes(),
                (_, "dtype") => self.evaluate(object).dtype(),
                ("torch", name) => Dtype::from_torch(name).map_or(Value::Unknown, Value::Dtype),
                _ => Value::Unknown,
            },
            ("binary_operator", _) => self.arithmetic(node),
            ("assignment" | "augmented_assignment", &[target, ..]) => {
                let value = if node.kind() == "assignment" {
                    self.evaluate_field(node, "right")
                } else {
                    self.arithmetic(node)
                };
                self.assign(target, value.clone());
                value
            }
            ("call", &[function, arguments]) if arguments.kind() == "argument_list" => {
                self.call(node, function, &children(arguments))
            }
            _ => Value::Unknown,
        }
    }

    fn list(&mut self, items: &[Node<'a>]) -> Value<'a> {
        let list = Value::list(items.iter().map(|&item| self.evaluate(item)).collect());
        if items.iter().any(|item| item.kind().ends_with("list_splat")) { Value::Unknown } else { list }
    }

    fn arithmetic(&mut self, node: Node<'a>) -> Value<'a> {
        let (left, right) = (self.evaluate_field(node, "left"), self.evaluate_field(node, "right"));
        match self.meta.module.field(node, "operator").trim_end_matches('=') {
            _ if !left.is_symbolic() && !right.is_symbolic() => Value::Unknown,
            "/" => Value::Fraction([self.meta.module.span(node)].into())
                .fraction_with(&left)
                .fraction_with(&right),
            _ if left.has_fraction() || right.has_fraction() => left.fraction_with(&right),
            _ if matches!(left, Value::List(_)) || matches!(right, Value::List(_)) => Value::Unknown,
            _ => Value::Symbolic,
        }
    }

    fn call(&mut self, call: Node<'a>, function: Node<'a>, arguments: &[Node<'a>]) -> Value<'a> {
        let module = self.meta.module;
        let span = module.span(call);
        let (keywords, positions): (Vec<Node<'a>>, Vec<Node<'a>>) =
            arguments.iter().partition(|argument| argument.kind() == "keyword_argument");
        let keywords: Vec<_> = keywords
            .into_iter()
            .map(|keyword| (module.field(keyword, "name"), self.evaluate_field(keyword, "value")))
            .collect();
        let keyword =
            |name: &str| keywords.iter().find(|(found, _)| *found == name).map(|(_, value)| value.clone());
        let Value::List(passed) = self.list(&positions) else { return Value::Unknown };
        let (owner, name) = match function.kind() {
            "attribute" => (module.field(function, "object"), module.field(function, "attribute")),
            _ => ("", module.text(function)),
        };
        let receiver = self.evaluate_field(function, "object");
        let is_factory = |stem: Option<&str>| stem.is_some_and(|stem| FACTORIES.contains(&stem));
        let is_spread = arguments.iter().any(|argument| argument.kind() == "dictionary_splat");
        match (owner, name, &passed[..]) {
            _ if is_spread => Value::Unknown,
            ("", "int", [value]) => {
                let divides = value.divisions().into_iter().any(|division| span.contains(division));
                self.flow.casts.extend(divides.then_some(span));
                Value::Unknown
            }
            ("", "list" | "tuple", [list]) | ("torch", "Size", [list]) => list.clone(),
            (_, "size", []) if keywords.is_empty() => receiver.sizes(),
            (_, "size", [index]) => match receiver.sizes().item(index) {
                Value::Unknown => Value::Symbolic,
                size => size,
            },
            (_, "numel", []) => Value::Symbolic,
            ("torch", _, [like]) if is_factory(name.strip_suffix("_like")) => {
                let dtype = keyword("dtype").unwrap_or(like.clone().dtype());
                let strided_like = like.strided_like().filter(|_| keyword("memory_format").is_none());
                Value::tensor(like.clone().sizes(), dtype, strided_like, span)
            }
            _ if is_factory(if owner == "torch" { Some(name) } else { name.strip_prefix("new_") }) => {
                let size = keyword("size").unwrap_or_else(|| match &passed[..] {
                    [Value::Int(_) | Value::Size(..)] | [_, _, ..] => Value::list(passed.clone()),
                    [size] => size.clone(),
                    [] => Value::Unknown,
                });
                self.flow.float_sizes.extend(size.divisions().into_iter().map(|division| (division, span)));
                let size = if size.has_fraction() { Value::Unknown } else { size };
                Value::tensor(size, keyword("dtype").unwrap_or(receiver.dtype()), None, span)
            }
            _ => {
                let before = self.variables.get(owner).cloned().unwrap_or(Value::Unknown);
                let handed_on =
                    positions.iter().map(|&argument| module.text(argument)).filter(|_| name != "len");
                for name in handed_on.chain([owner]) {
                    self.variables.retain(|variable, value| *variable != name || !is_mutable(value));
                }
                if let ("append", [item]) = (name, &passed[..])
                    && (before.has_fraction() || item.has_fraction())
                {
                    self.variables.insert(owner, before.fraction_with(item));
                }
                Value::Unknown
            }
        }
    }
}
