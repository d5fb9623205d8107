//! Lists the functions and methods that expressions can call, for the editor.

use itertools::Itertools;

use super::{Rules, Ty, acl, aten, functions, lists, machine, methods};

pub struct Callable {
    pub name: String,
    /// They are separated by commas.
    pub parameters: String,
}

fn callable(&(name, parameters): &(&str, &str)) -> Callable {
    Callable { name: name.to_owned(), parameters: parameters.to_owned() }
}

/// The spec's own rules come first.
pub(crate) fn functions_with(rules: &Rules) -> Vec<Callable> {
    let of_rules = rules.all().map(|rule| callable(&(&rule.name, &rule.parameter_list())));
    let tables = [
        functions::OWN,
        lists::FUNCTIONS,
        functions::HELPERS,
        functions::NUMERIC,
        acl::CONVERSIONS,
        aten::FUNCTIONS,
    ];
    let questions =
        machine::QUESTIONS.iter().map(|(name, parameters)| callable(&(machine::short(name), parameters)));
    let all = of_rules.chain(tables.into_iter().flatten().map(callable)).chain(questions);
    all.unique_by(|function| function.name.clone()).collect()
}

pub fn methods_of(ty: &Ty) -> Vec<Callable> {
    let of_aten = aten::methods()
        .filter(|_| *ty == Ty::Tensor)
        .map(|(name, parameters)| callable(&(name, &parameters)));
    methods::of(ty).iter().map(callable).chain(of_aten).collect()
}
