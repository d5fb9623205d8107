//! Follows a Meta function's statements, down both arms of each `if`, to learn what it returns.

mod expressions;

use std::collections::HashMap;

use opgen_syntax::Span;
use tree_sitter::Node;

use super::Meta;
use super::value::{Value, position};
use crate::python::{children, in_scope, scope};

#[derive(Default)]
pub(super) struct Flow<'a> {
    /// Each `return`, and its value.
    pub returns: Vec<(Span, Value<'a>)>,
    /// Each `int(...)` around a division of a size with `/`.
    pub casts: Vec<Span>,
    /// Each `/` whose result is used as a size, and the call that does so.
    pub float_sizes: Vec<(Span, Span)>,
}

type Variables<'a> = HashMap<&'a str, Value<'a>>;

struct Reader<'m, 'a> {
    meta: &'m Meta<'a>,
    variables: Variables<'a>,
    flow: Flow<'a>,
}

impl<'a> Flow<'a> {
    pub fn of(meta: &Meta<'a>) -> Self {
        let received = meta
            .call
            .pairs()
            .filter_map(|(parameter, argument)| Some((parameter.name, Value::Argument(&argument?.name))));
        let mut reader = Reader { meta, variables: received.collect(), flow: Self::default() };
        match meta.function.child_by_field_name("body") {
            Some(body) if body.kind() == "block" => _ = reader.run(body),
            Some(expression) => reader.give_back(expression, Some(expression)),
            None => {}
        }
        reader.flow
    }
}

impl<'a> Reader<'_, 'a> {
    /// Follows a statement, and returns whether the one after it can be reached.
    fn run(&mut self, statement: Node<'a>) -> bool {
        match statement.kind() {
            "block" => return children(statement).into_iter().all(|inner| self.run(inner)),
            "if_statement" => return self.branch(statement),
            "raise_statement" => return false,
            "return_statement" => {
                self.give_back(statement, children(statement).first().copied());
                return false;
            }
            "expression_statement" => {
                children(statement).into_iter().for_each(|inner| _ = self.evaluate(inner))
            }
            "function_definition" | "decorated_definition" | "class_definition" => {}
            // A loop, a `try` and their like may run any part of themselves, any number of times.
            _ => {
                self.forget_changed_by(statement);
                let blocks =
                    children(statement).into_iter().flat_map(|part| [vec![part], children(part)].concat());
                for block in blocks.filter(|part| part.kind() == "block") {
                    self.run(block);
                    self.forget_changed_by(statement);
                }
            }
        }
        true
    }

    fn give_back(&mut self, statement: Node<'a>, result: Option<Node<'a>>) {
        let value = result.map_or(Value::None, |result| self.evaluate(result));
        self.flow.returns.push((self.meta.module.span(statement), value));
    }

    fn branch(&mut self, statement: Node<'a>) -> bool {
        let before = self.variables.clone();
        let alternatives = children(statement).into_iter().filter(|part| part.kind().ends_with("_clause"));
        let arms: Vec<_> = [statement].into_iter().chain(alternatives).collect();
        let mut ends = Vec::new();
        for &arm in &arms {
            self.variables = before.clone();
            let block = children(arm).into_iter().find(|part| part.kind() == "block");
            if block.is_none_or(|block| self.run(block)) {
                ends.push(std::mem::take(&mut self.variables));
            }
        }
        if arms.iter().all(|arm| arm.kind() != "else_clause") {
            ends.push(before);
        }
        let merged = ends.into_iter().reduce(|mut all, mut more| {
            for (name, value) in &mut all {
                *value = value.clone().either(more.remove(name).unwrap_or(Value::Unknown));
            }
            all.extend(more.into_iter().map(|(name, value)| (name, value.either(Value::Unknown))));
            all
        });
        merged.map(|variables| self.variables = variables).is_some()
    }

    fn forget_changed_by(&mut self, statement: Node<'a>) {
        let module = self.meta.module;
        let bound = scope::bound(module, statement);
        let mentioned: Vec<_> = in_scope(statement)
            .into_iter()
            .filter(|node| node.kind() == "identifier")
            .map(|node| module.text(node))
            .collect();
        self.variables
            .retain(|name, value| !(bound.contains(name) || is_mutable(value) && mentioned.contains(name)));
    }

    fn assign(&mut self, target: Node<'a>, value: Value<'a>) {
        let module = self.meta.module;
        match target.kind() {
            "identifier" => _ = self.variables.insert(module.text(target), value),
            "pattern_list" | "tuple_pattern" | "list_pattern" => {
                let parts = children(target);
                let is_plain = parts.iter().all(|part| part.kind() != "list_splat_pattern");
                for (slot, part) in (0..).zip(parts) {
                    self.assign(
                        part,
                        if is_plain { value.clone().item(&Value::Int(slot)) } else { Value::Unknown },
                    );
                }
            }
            "subscript" => {
                let index = self.evaluate_field(target, "subscript");
                let Some(list) = self.variables.get_mut(module.field(target, "value")) else { return };
                *list = match (list.clone(), index) {
                    (Value::List(mut items), Value::Int(index)) => {
                        position(index, items.len()).into_iter().for_each(|slot| items[slot] = value.clone());
                        Value::list(items)
                    }
                    (before, _) if value.has_fraction() => before.fraction_with(&value),
                    _ => Value::Unknown,
                };
            }
            _ => children(target).into_iter().for_each(|part| self.assign(part, Value::Unknown)),
        }
    }
}

/// Whether a call that is given the value, or a method of it, may change it.
fn is_mutable(value: &Value<'_>) -> bool {
    matches!(value, Value::List(_) | Value::Sizes(_) | Value::Tensor(_) | Value::Fraction(_))
}
