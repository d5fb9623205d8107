//! The results that a signature shows after its `->`.

use itertools::Itertools;
use opgen_syntax::schema::Schema;

use super::pieces::{bracketed, name_and_type};

pub struct Results<'a> {
    pub text: &'a str,
    items: Vec<Item<'a>>,
}

struct Item<'a> {
    name: Option<&'a str>,
    kind: Option<Kind>,
}

/// What Python makes of a result.
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    element: &'static str,
    is_list: bool,
}

impl<'a> Results<'a> {
    /// Reads those that stand in brackets, or are types or `None`, from what follows a signature's parameters.
    pub fn after(parameters: &'a str) -> Option<Self> {
        let text = parameters.trim_start().strip_prefix("->")?.trim_start();
        let tuple = text.strip_prefix("tuple").or(text.strip_prefix("Tuple"));
        if let Some((items, rest)) = bracketed(tuple.unwrap_or(text), '(').or_else(|| bracketed(tuple?, '['))
        {
            let items = match items[..] {
                [item, "..."] if tuple.is_some() => {
                    vec![Item { name: None, kind: Kind::of(item).map(|kind| Kind { is_list: true, ..kind }) }]
                }
                _ if items.contains(&"...") => return None,
                _ => items.into_iter().map(Item::new).collect(),
            };
            return Some(Self { text: &text[..text.len() - rest.len()], items });
        }
        let text = text.lines().next()?.split([':', ';', '#']).next()?.trim_end();
        let items = text.split(',').filter(|_| text != "None").map(Item::new).collect_vec();
        items.iter().all(|item| item.kind.is_some()).then_some(Self { text, items })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether their types, and any names that the schema has too, are in the schema's places.
    pub fn fit(&self, schema: &Schema) -> bool {
        let kinds = schema.returns.iter().map(|result| Kind::of(&result.ty.to_string())).collect_vec();
        if self.len() != kinds.len() {
            // A list may be shown by its items.
            let has = |shown: Kind| kinds.iter().flatten().any(|kind| kind.element == shown.element);
            let has_list = schema.returns.iter().any(|result| result.ty.element().is_some());
            return has_list && self.len() > 0 && self.items.iter().all(|item| item.kind.is_none_or(has));
        }
        let place_of = |name| schema.returns.iter().position(|result| result.name.as_deref() == Some(name));
        self.items.iter().zip(kinds).enumerate().all(|(place, (item, kind))| {
            item.kind.zip(kind).is_none_or(|(shown, kind)| shown == kind)
                && item.name.and_then(place_of).is_none_or(|declared| declared == place)
        })
    }
}

impl<'a> Item<'a> {
    fn new(written: &'a str) -> Self {
        match Kind::of(written.trim()) {
            None => {
                let (name, ty) = name_and_type(written).unzip();
                Self { name, kind: ty.flatten().and_then(Kind::of) }
            }
            kind => Self { name: None, kind },
        }
    }
}

impl Kind {
    /// `written` is a type of a schema, or of Python.
    fn of(written: &str) -> Option<Self> {
        let written = written.trim_end_matches('?');
        let in_python = written.strip_prefix("list[").or(written.strip_prefix("List["));
        let item = written.strip_suffix("[]").or(in_python.and_then(|rest| rest.strip_suffix(']')));
        let plain = item.unwrap_or(written).trim_start_matches("torch.").trim_start_matches("Sym");
        let element = ["Tensor", "int", "float", "bool", "str"]
            .into_iter()
            .find(|it| it.eq_ignore_ascii_case(plain))?;
        Some(Self { element, is_list: item.is_some() })
    }
}
