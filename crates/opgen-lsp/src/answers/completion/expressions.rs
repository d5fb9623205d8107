//! What may come next in an expression: a name, a function, a dtype, or after a dot a method.

use opgen_model::shape::{Callable, Dtype, Ty, methods_of};
use opgen_syntax::is_word_character;

use super::{Cursor, Icon, Item};
use crate::spec::{Name, Names};

pub(super) fn of(cursor: &Cursor<'_>) -> Vec<Item> {
    let Cursor { spec, node, .. } = *cursor;
    let before = cursor.typed().unwrap_or_default().trim_end_matches(is_word_character);

    if let Some(object) = before.strip_suffix('.').or(before.strip_suffix("->")) {
        let ty = match Names::with(spec, node, |names| names.type_of(last_operand(object))) {
            Some(Ty::Optional(inner)) if before.ends_with("->") => Some(*inner),
            ty => ty.filter(|_| before.ends_with('.')),
        };
        return ty.iter().flat_map(methods_of).map(|method| called(method, Icon::Method)).collect();
    }
    // A `>` asks for completion because it may end `->`. Alone it is a comparison, and nothing is offered.
    if cursor.typed().is_some_and(|typed| typed.ends_with('>')) {
        return Vec::new();
    }
    let namespace = &before[before.trim_end_matches(|c| is_word_character(c) || c == ':').len()..];
    let namespace = if namespace.ends_with("::") { namespace } else { "" };
    let names = Names::with(spec, node, |names| Some(names.list)).filter(|_| namespace.is_empty());
    let variables = names.into_iter().flatten().map(variable);
    let functions =
        spec.vocabulary().functions().into_iter().map(|function| called(function, Icon::Function));
    let dtypes = Dtype::ALL
        .iter()
        .map(|dtype| Item::new(format!("at::k{}", dtype.scalar_type), Icon::Value).detailed(dtype.torch));
    let in_namespace = |item: Item| {
        let label = if item.label.contains("::") { item.label.strip_prefix(namespace)? } else { &item.label };
        Some(Item { label: label.to_owned(), ..item })
    };
    variables.chain(functions.chain(dtypes).filter_map(in_namespace)).collect()
}

pub(super) fn arguments(&Cursor { spec, node, .. }: &Cursor<'_>) -> Option<Vec<Item>> {
    let title = spec.title(node.entry()?)?;
    Some(Names::arguments(&title, &title.schema()?).into_iter().map(variable).collect())
}

fn variable(Name { name, detail, .. }: Name) -> Item {
    Item::new(name, Icon::Variable).detailed(detail)
}

pub(super) fn called(Callable { name, parameters }: Callable, icon: Icon) -> Item {
    Item::new(&name, icon).detailed(format!("{name}({parameters})"))
}

/// What a dot after `text` would apply to: `x.sizes()` in `2 * x.sizes()`.
fn last_operand(text: &str) -> &str {
    let mut depth = 0_usize;
    for (offset, character) in text.char_indices().rev() {
        let is_arrow = text[offset..].starts_with("->") || character == '>' && text[..offset].ends_with('-');
        match character {
            ')' | ']' => depth += 1,
            '(' | '[' if depth > 0 => depth -= 1,
            _ if depth > 0 || is_arrow || character.is_ascii_alphanumeric() || "_.:".contains(character) => {}
            _ => return &text[offset + character.len_utf8()..],
        }
    }
    text
}
