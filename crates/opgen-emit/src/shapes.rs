//! The header behind opgen's own expressions and keys, with the spec's rules.

use rayon::prelude::*;
use serde::Serialize;

use crate::context::Selected;
use crate::cpp::{Need, Needs};
use crate::fold::{Language, fold};
use crate::output::{Build, Layout};
use crate::{File, Result, adapter, cpp};

#[derive(Serialize)]
struct View {
    headers: Vec<&'static str>,
    rules: Vec<String>,
}

/// It includes only what the ops need, since each of those headers takes seconds to compile.
pub(crate) fn header(build: &Build<'_, '_>, path: &str) -> Result<File> {
    let (rules, in_fork) = (&build.context.spec.rules, matches!(build.layout, Layout::Fork));
    let of_ops: Vec<Needs> = build.ops.par_iter().map(|selected| needs_of(build, selected)).collect();
    let mut needs = Needs::default();
    // A fork's other adapters make do with op-plugin's headers.
    of_ops.into_iter().filter(|own| !in_fork || own.has(Need::Shapes)).for_each(|own| needs.merge(own));
    rules.iter().for_each(|rule| needs.add_term(&rule.body));
    let headers = [
        ("fork_calls.h", !matches!(build.layout, Layout::Package(_))),
        (if in_fork { "fork_npu.h" } else { "npu.h" }, needs.has(Need::Npu)),
        ("random.h", needs.has(Need::Random)),
        ("resources.h", needs.has(Need::Resources)),
        ("shape_functions.h", true),
    ];
    let view = View {
        headers: headers.into_iter().filter_map(|(header, is_needed)| is_needed.then_some(header)).collect(),
        rules: rules.iter().map(|rule| fold(&cpp::rule(rule), Language::Cpp)).collect(),
    };
    Ok(File::new(path, &build.render("common/shapes.h.j2", &view)?))
}

/// What the op's adapter and its caller's checks need. A package also has its Meta and its formulas in C++.
fn needs_of(build: &Build<'_, '_>, selected: &Selected<'_>) -> Needs {
    let mut needs = adapter::print(build, selected).unwrap_or_default().needs;
    selected.caller_checks().iter().for_each(|check| needs.add_expression(check.expression()));
    if !matches!(build.layout, Layout::Fork) {
        let recipe = selected.variant.meta_recipe();
        let in_meta = recipe.steps.iter().map(|step| step.expression()).chain(recipe.output_expressions());
        in_meta.for_each(|expression| needs.add_expression(expression));
        let formulas = selected.derivative.into_iter().flat_map(|derivative| &derivative.formulas);
        formulas
            .filter_map(|formula| formula.gradient.as_ref())
            .for_each(|cpp| needs.add_written(cpp, &|_| false));
    }
    needs
}
