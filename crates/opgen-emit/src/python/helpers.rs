//! A generated module holds its own copy of each helper that its functions need, and of no other.

use std::collections::HashSet;

use super::term::Code;
use crate::embedded::runtime_file;

/// The functions in `runtime/project/python`, by name.
pub(crate) fn of_runtime() -> impl Iterator<Item = (String, Code)> {
    let files =
        ["meta_helpers", "tracing", "graph"].map(|name| runtime_file(&format!("project/python/{name}.py")));
    files.into_iter().flat_map(opgen_scan::python::functions).map(|function| {
        let needs =
            function.words.into_iter().filter(|word| word.starts_with('_')).map(str::to_owned).collect();
        (function.name.to_owned(), Code { text: function.text.to_owned(), needs })
    })
}

/// Puts before `functions` those of `offered` that they need, directly or not.
pub(crate) fn with_needed(offered: impl Iterator<Item = (String, Code)>, functions: Vec<Code>) -> Vec<Code> {
    let offered: Vec<_> = offered.collect();
    let (mut needed, mut pending) = (HashSet::new(), functions.iter().collect::<Vec<_>>());
    while let Some(code) = pending.pop() {
        let new = code.needs.iter().filter(|&name| needed.insert(name.clone()));
        pending
            .extend(new.filter_map(|name| offered.iter().find(|(own, _)| own == name)).map(|(_, code)| code));
    }
    let helpers = offered.into_iter().filter(|(name, _)| needed.contains(name)).map(|(_, code)| code);
    helpers.chain(functions).collect()
}
