//! Which changes to a schema break its callers. A change is compatible if every Python call that
//! the old schema accepts still means the same.

mod arguments;
mod outline;
#[cfg(test)]
mod tests;
mod values;

use opgen_syntax::schema::{Return, Schema};

pub use outline::{Outline, outline};
pub use values::is_same_default;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaChange {
    pub breaking: bool,
    /// It leaves out the op's name. Text from a schema stands between backticks.
    pub message: String,
}

impl SchemaChange {
    fn breaking(message: String) -> Self {
        Self { breaking: true, message }
    }

    fn compatible(message: String) -> Self {
        Self { breaking: false, message }
    }
}

/// How the arguments and results of one op differ. Another spelling of the same is no change.
pub fn schema_changes(old: &Schema, new: &Schema) -> Vec<SchemaChange> {
    let mut changes = arguments::changes(old, new);
    changes.extend(result_change(old, new));
    changes
}

fn result_change(old: &Schema, new: &Schema) -> Option<SchemaChange> {
    // The letter of an alias set is arbitrary, so a result is known by the argument that it aliases.
    let is_same = |before: &Return, after: &Return| {
        let source = old.aliased_by(before).and_then(|argument| arguments::successor(argument, old, new));
        before.ty == after.ty
            && before.is_written() == after.is_written()
            && source.map(|argument| &argument.name) == new.aliased_by(after).map(|argument| &argument.name)
    };
    let pairs = || old.returns.iter().zip(&new.returns);
    let spelt = || format!("from `{}` to `{}`", old.results(), new.results());
    if old.returns.len() != new.returns.len() || !pairs().all(|(before, after)| is_same(before, after)) {
        return Some(SchemaChange::breaking(format!("the result changed {}", spelt())));
    }
    // `torch.ops` returns plain tuples, so no caller sees a result's name.
    pairs()
        .any(|(before, after)| before.name != after.name)
        .then(|| SchemaChange::compatible(format!("the names of results changed {}", spelt())))
}
