//! Narrows a build to a few ops, and to all that they need in order to link and run.

use std::collections::HashSet;

use opgen_model::{Body, Op, Section};

use super::{bodies, formula};
use crate::context::Selected;
use crate::output::{Build, Layout};

/// Keeps the `chosen` ops with all their overloads, and those that a formula, an in-place form or
/// a hand-written file of theirs calls. A file that defines only other ops' bodies is left out.
pub(crate) fn narrowed<'s, 'a>(mut build: Build<'s, 'a>, chosen: impl Fn(&Op) -> bool) -> Build<'s, 'a> {
    if let Layout::Fork = build.layout {
        build.layout = Layout::StandIn;
        build.ops.retain(|selected| selected.op.section == Section::Custom);
    }
    let base = |selected: &&Selected<'a>| -> &'a str { selected.op.schema.base_name() };
    let bodies_in = |text: &str| {
        let defined: HashSet<String> = bodies::defined_in(text).collect();
        build
            .ops
            .iter()
            .filter(|selected| !selected.has_adapter() && defined.contains(selected.body_function()))
            .map(base)
            .collect()
    };
    let files: Vec<(_, Vec<&str>)> = build.csrc.iter().map(|file| (*file, bodies_in(&file.text))).collect();
    let mut wanted: HashSet<&str> =
        build.ops.iter().filter(|selected| chosen(selected.op)).map(base).collect();
    loop {
        let before = wanted.len();
        let ops: Vec<_> =
            build.ops.iter().filter(|selected| wanted.contains(base(selected))).copied().collect();
        let is_built = |bodies: &[&str]| bodies.is_empty() || bodies.iter().any(|name| wanted.contains(name));
        let csrc: Vec<_> =
            files.iter().filter(|(_, bodies)| is_built(bodies)).map(|(file, _)| *file).collect();
        for selected in &ops {
            wanted.extend(selected.derivative.into_iter().flat_map(formula::called));
            if let Body::Redirect(index) = selected.variant.body {
                wanted.insert(build.context.spec.ops[index].schema.base_name());
            }
        }
        let words: HashSet<&str> = csrc
            .iter()
            .flat_map(|file| file.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
            .collect();
        wanted.extend(build.ops.iter().filter(|selected| words.contains(selected.body_function())).map(base));
        if wanted.len() == before {
            return Build { ops, csrc, ..build };
        }
    }
}
