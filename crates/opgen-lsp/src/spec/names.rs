//! The names that an expression can read, taken from the entry around it. The entry may have errors.

use std::ops::Range;

use opgen_model::shape::{Outside, Term, Ty};
use opgen_model::{SpecFile, Typing};
use opgen_syntax::schema::Schema;

use super::tree::Node;
use super::{Role, Spec, Title};

pub struct Name {
    pub name: String,
    /// Its type, as completion shows it.
    pub detail: String,
    /// It is `None` for a name that autograd supplies, such as `grad`.
    pub declared: Option<Range<usize>>,
}

pub struct Names<'a> {
    pub list: Vec<Name>,
    typing: Typing<'a>,
}

impl Names<'_> {
    pub fn arguments(title: &Title<'_>, schema: &Schema) -> Vec<Name> {
        let name = |argument: &opgen_syntax::schema::Argument| Name {
            name: argument.name.clone(),
            detail: argument.ty.to_string(),
            declared: Some(title.scalar.place(argument.name_at.0)),
        };
        schema.arguments.iter().map(name).collect()
    }

    /// Answers from the names that the value of `node` can read. Returns `None` if its entry has no sound schema.
    pub fn with<T>(
        spec: &Spec<'_>,
        node: Node<'_>,
        answer: impl FnOnce(Names<'_>) -> Option<T>,
    ) -> Option<T> {
        let title = spec.title(node.entry()?)?;
        let (schema, vocabulary) = (&title.schema()?, spec.vocabulary());
        let mut names = Names { list: Self::arguments(&title, schema), typing: vocabulary.typing(schema) };
        if spec.file == SpecFile::Derivatives {
            names.add_gradients(schema);
        }
        // `checks` is a sibling of the body, and yet reads its `new_params`, so the whole entry is searched.
        let bodies = node
            .entry()
            .into_iter()
            .flat_map(Node::keys)
            .filter(|body| spec.tables(*body).iter().any(|table| table.key("new_params").is_some()));
        let bodies: Vec<_> = bodies.collect();
        let is_around = |outer: &Node<'_>| node.ancestors().any(|ancestor| ancestor == *outer);
        let parameters = bodies.iter().filter_map(|body| body.get("new_params")).flat_map(Node::keys);
        for parameter in parameters.take_while(|parameter| !is_around(parameter)) {
            // A lookup gives a number.
            let value =
                parameter.get("lookup").map(|_| "0".into()).or_else(|| Some(parameter.scalar()?.text));
            names.typing.define(parameter.key(), &value.unwrap_or_default());
            names.add(parameter.key(), Some(parameter.key_range()));
        }
        let follows_outputs = matches!(spec.role(node), Some(Role::Call | Role::Launch))
            || matches!(spec.governing(node), Some("value" | "return" | "arguments"));
        for output in bodies.iter().flat_map(|body| body.keys()).filter(|key| spec.rest(*key).is_some()) {
            let each = output.get("for");
            if follows_outputs {
                names.add_tensors(output.key(), each.is_some(), Some(output.key_range()));
            }
            if let Some(each) = each.filter(|_| is_around(&output))
                && let Some(scalar) = each.scalar()
                && let Some((item, list)) = scalar.text.split_once(" in ")
            {
                names.typing.define_item(item.trim(), list);
                names.add(item.trim(), Some(scalar.place(scalar.text.span_of(0..item.len()))));
            }
        }
        answer(names)
    }

    pub fn get(&self, name: &str) -> Option<&Name> {
        self.list.iter().find(|known| known.name == name)
    }

    /// Returns `None` if the expression has an error.
    pub fn meaning(&self, expression: &str) -> Option<Result<Term, Outside>> {
        self.typing.meaning(expression)
    }

    pub fn type_of(&self, expression: &str) -> Option<Ty> {
        Some(self.meaning(expression)?.ok()?.ty)
    }

    fn add_gradients(&mut self, schema: &Schema) {
        self.add_tensors("grad", false, None);
        self.add_tensors("grads", true, None);
        for (index, result) in
            schema.returns.iter().enumerate().filter(|(_, result)| result.ty.holds_tensors())
        {
            let number = if schema.returns.len() == 1 { String::new() } else { index.to_string() };
            for name in result.name.iter().chain([&format!("result{number}")]) {
                self.add_tensors(name, result.ty.element().is_some(), None);
            }
        }
    }

    fn add_tensors(&mut self, name: &str, is_list: bool, declared: Option<Range<usize>>) {
        self.typing.define_tensors(name, is_list);
        self.add(name, declared);
    }

    fn add(&mut self, name: &str, declared: Option<Range<usize>>) {
        if self.get(name).is_none() {
            let detail = self.type_of(name).map(|ty| ty.to_string()).unwrap_or_default();
            self.list.push(Name { name: name.to_owned(), detail, declared });
        }
    }
}
