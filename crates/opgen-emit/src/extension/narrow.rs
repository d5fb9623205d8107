//! A project of a few ops, with all that it takes for those to link and run.

use std::collections::HashSet;

use opgen_model::{Body, Op};

use super::{Project, bodies, formula};
use crate::Selected;

impl<'a> Project<'_, 'a> {
    /// Keeps the `chosen` ops with all their overloads, and those that a formula, an in-place form or
    /// a hand-written file of theirs calls. A file that defines only other ops' bodies is left out.
    pub fn narrowed(self, chosen: impl Fn(&Op) -> bool) -> Self {
        let base = |each: &&Selected<'a>| -> &'a str { each.op.schema.base_name() };
        let bodies_in = |text: &str| {
            let defined: HashSet<String> = bodies::defined_in(text).collect();
            self.ops
                .iter()
                .filter(|each| !each.has_adapter() && defined.contains(bodies::name(each)))
                .map(base)
                .collect()
        };
        let files: Vec<(_, Vec<&str>)> =
            self.csrc.iter().map(|file| (*file, bodies_in(&file.text))).collect();
        let mut wanted: HashSet<&str> = self.ops.iter().filter(|each| chosen(each.op)).map(base).collect();
        loop {
            let before = wanted.len();
            let ops: Vec<_> = self.ops.iter().filter(|each| wanted.contains(base(each))).copied().collect();
            let is_built =
                |bodies: &[&str]| bodies.is_empty() || bodies.iter().any(|name| wanted.contains(name));
            let csrc: Vec<_> =
                files.iter().filter(|(_, bodies)| is_built(bodies)).map(|(file, _)| *file).collect();
            for each in &ops {
                wanted.extend(self.generator.derivative(each.op).into_iter().flat_map(formula::called));
                if let Body::Redirect(at) = each.variant.body {
                    wanted.insert(self.generator.spec.ops[at].schema.base_name());
                }
            }
            let words: HashSet<&str> = csrc
                .iter()
                .flat_map(|file| file.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
                .collect();
            wanted.extend(self.ops.iter().filter(|each| words.contains(bodies::name(each))).map(base));
            if wanted.len() == before {
                return Self { ops, csrc, ..self };
            }
        }
    }
}
