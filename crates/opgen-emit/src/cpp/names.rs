//! The names that opgen makes up. They never clash with those of the spec, or with each other.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use opgen_model::{Recipe, Step};
use opgen_syntax::schema::Schema;

/// The names that are taken in one C++ scope.
pub(crate) struct Names<'a> {
    declared: HashSet<&'a str>,
    /// Each name that was handed out, and the one that had been asked for.
    given: RefCell<HashMap<String, String>>,
}

impl<'a> Names<'a> {
    pub fn new(declared: impl IntoIterator<Item = &'a str>) -> Self {
        Self { declared: declared.into_iter().collect(), given: RefCell::default() }
    }

    pub fn of_arguments(schema: &'a Schema) -> Self {
        Self::new(schema.declared().map(|(name, _)| name))
    }

    /// Starts with the names of an op's arguments, `new_params` and outputs.
    pub fn in_adapter(schema: &'a Schema, recipe: &'a Recipe) -> Self {
        let params = recipe.steps.iter().filter_map(|step| match step {
            Step::Let { name, .. } => Some(name.as_str()),
            Step::Check { .. } => None,
        });
        let outputs = recipe.outputs.iter().map(|output| output.name.as_str());
        let items = recipe.outputs.iter().filter_map(|output| Some(output.each.as_ref()?.0.as_str()));
        Self::new(schema.declared().map(|(name, _)| name).chain(params).chain(outputs).chain(items))
    }

    /// The stem from which the functions of one op are named, such as `mul_inplace` for `mul_`.
    pub fn stem(&self, schema: &Schema) -> String {
        let base = schema.base_name();
        let in_place = if base.ends_with('_') { "inplace" } else { "" };
        let words = base.split('_').chain([in_place]).chain(schema.overload().unwrap_or_default().split('_'));
        let wanted = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        // An underscore keeps a digit from coming first.
        let wanted = if base.starts_with('_') { format!("_{wanted}") } else { wanted };
        let mut given = self.given.borrow_mut();
        let mut stem = wanted.clone();
        for number in 2.. {
            if !given.contains_key(&stem) {
                break;
            }
            stem = format!("{wanted}{number}");
        }
        given.insert(stem.clone(), wanted);
        stem
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.contains(name)
    }

    /// The names come in no particular order.
    pub fn declared(&self) -> impl Iterator<Item = &'a str> {
        self.declared.iter().copied()
    }

    /// Gives a free name that is as near to `wanted` as can be. Asking for the same name again gives the same answer.
    pub fn fresh(&self, wanted: impl Into<String>) -> String {
        let (wanted, mut given) = (wanted.into(), self.given.borrow_mut());
        let mut name = wanted.clone();
        // C++ reserves every name with two underscores in a row.
        while name.contains("__") {
            name = name.replace("__", "_");
        }
        while self.declared.contains(name.as_str()) || given.get(&name).is_some_and(|other| *other != wanted)
        {
            name.push(if name.ends_with('_') { '2' } else { '_' });
        }
        given.insert(name.clone(), wanted);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn made_up_names_meet_no_other() {
        let names = Names::new(["x", "x_", "saved_x"]);
        let made = ["saved_x", "saved_x_", "saved_x", "x__text", "x_text"].map(|wanted| names.fresh(wanted));
        assert_eq!(made, ["saved_x_", "saved_x_2", "saved_x_", "x_text", "x_text_"]);
    }
}
