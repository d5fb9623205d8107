//! Changes to a schema's arguments. Each cause is named once: an argument that only shifts because
//! another came or went has not moved.

use itertools::Itertools;
use opgen_syntax::schema::{Argument, Schema};

use super::SchemaChange;
use super::values::{accepts, is_same_default};

type Pair<'a> = (&'a Argument, &'a Argument);

pub(super) fn changes(old: &Schema, new: &Schema) -> Vec<SchemaChange> {
    let mut changes = Vec::new();
    let mut kept: Vec<Pair<'_>> = Vec::new();
    for before in &old.arguments {
        match successor(before, old, new) {
            Some(after) => {
                kept.push((before, after));
                changes.extend(differences(before, after));
            }
            None => changes.push(SchemaChange::breaking(format!("argument `{}` was removed", before.name))),
        }
    }
    changes.extend(new.arguments.iter().filter_map(|argument| arrival(argument, new, &kept)));
    for keyword_only in [false, true] {
        changes.extend(reordering(new, &kept, keyword_only));
    }
    changes
}

/// Finds what became of an argument: the one of the same name, or else a new one in the same place that takes the same
/// values.
pub(super) fn successor<'a>(argument: &Argument, old: &Schema, new: &'a Schema) -> Option<&'a Argument> {
    new.argument(&argument.name).or_else(|| {
        let heir = new.arguments.get(place(argument, old)?)?;
        (old.argument(&heir.name).is_none() && accepts(&heir.ty, &argument.ty)).then_some(heir)
    })
}

fn place(argument: &Argument, schema: &Schema) -> Option<usize> {
    schema.arguments.iter().position(|other| other.name == argument.name)
}

fn differences(before: &Argument, after: &Argument) -> Vec<SchemaChange> {
    let mut changes = Vec::new();
    let mut add = |breaking, what: String| {
        changes.push(SchemaChange { breaking, message: format!("argument `{}` {what}", before.name) });
    };
    if before.name != after.name {
        add(true, format!("was renamed to `{}`", after.name));
    }
    if after.keyword_only && !before.keyword_only {
        add(true, "became keyword-only".to_owned());
    }
    if before.ty != after.ty {
        let is_wider = accepts(&after.ty, &before.ty);
        let verb = if is_wider { "was widened" } else { "changed its type" };
        add(!is_wider, format!("{verb} from `{}` to `{}`", before.ty, after.ty));
    }
    if before.is_written() != after.is_written() {
        add(true, if after.is_written() { "is now written" } else { "is no longer written" }.to_owned());
    }
    match (&before.default, &after.default) {
        (None, Some((default, _))) => add(false, format!("now has the default `{default}`")),
        (Some((default, _)), None) => add(true, format!("lost its default `{default}`")),
        (Some((was, _)), Some((is, _))) if !is_same_default(was, is, &after.ty) => {
            add(true, format!("changed its default from `{was}` to `{is}`"));
        }
        _ => {}
    }
    changes
}

/// Describes an argument that is new, or newly positional, and so may take another's place.
fn arrival(argument: &Argument, new: &Schema, kept: &[Pair<'_>]) -> Option<SchemaChange> {
    let before = kept.iter().find(|(_, after)| after.name == argument.name).map(|(before, _)| before);
    let what = match (before, &argument.default) {
        (Some(before), _) if before.keyword_only && !argument.keyword_only => {
            format!("argument `{}` is no longer keyword-only", argument.name)
        }
        (Some(_), _) => return None,
        (None, None) => return Some(SchemaChange::breaking(format!("new required argument `{argument}`"))),
        (None, Some(_)) if argument.keyword_only => format!("new optional keyword argument `{argument}`"),
        (None, Some(_)) => format!("new optional argument `{argument}`"),
    };
    let displaced = kept.iter().find(|(before, after)| {
        !before.keyword_only && !after.keyword_only && place(after, new) > place(argument, new)
    });
    Some(match displaced {
        Some((_, next)) => {
            SchemaChange::breaking(format!("{what}, which moves positional argument `{}`", next.name))
        }
        None => SchemaChange::compatible(what),
    })
}

/// Reports a change of order among the arguments that stayed positional, or among those that stayed keyword-only.
fn reordering(new: &Schema, kept: &[Pair<'_>], keyword_only: bool) -> Option<SchemaChange> {
    let was: Vec<&Argument> = kept
        .iter()
        .filter(|(before, after)| before.keyword_only == keyword_only && after.keyword_only == keyword_only)
        .map(|(_, after)| *after)
        .collect();
    let mut is = was.clone();
    is.sort_by_key(|argument| place(argument, new));
    let differs = |&index: &usize| was[index].name != is[index].name;
    let moved = (0..was.len()).find(differs)?..=(0..was.len()).rfind(differs)?;
    let names = |arguments: &[&Argument]| arguments[moved.clone()].iter().map(|it| &it.name).join(", ");
    let kind = if keyword_only { "keyword-only" } else { "positional" };
    let message = format!("{kind} arguments moved: `{}` became `{}`", names(&was), names(&is));
    Some(SchemaChange { breaking: !keyword_only, message })
}
