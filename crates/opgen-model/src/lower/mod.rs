//! From decoded files to a [`Spec`]. Each check has a file; all of them run, whatever the others
//! found, and none reports what another already has.

mod atb;
mod defaults;
mod deprecated;
mod derivatives;
mod entry;
mod extension;
mod formula;
mod index;
mod kernel;
mod launch;
mod markers;
mod operator;
mod outputs;
mod passing;
mod reference;
mod rules;
mod samples;
mod schema;
pub(crate) mod steps;
mod variants;
mod versions;

use opgen_syntax::decode::Attempt;
use opgen_syntax::{Diagnostics, Span};
use rayon::prelude::*;

use crate::check::{collisions, forwarded, hidden, implementation};
use crate::folder::Decoded;
use crate::{Home, Purpose, Section, Spec, Target, Timeline};
pub(crate) use index::Index;
pub(crate) use kernel::KernelSources;

pub(crate) fn spec(
    files: &Decoded,
    purpose: Purpose,
    entries: &mut Entries,
    report: &mut Diagnostics,
) -> Option<Spec> {
    let setting = files.settings.as_ref().and_then(|settings| settings.target.as_ref());
    let target = purpose.target.or(setting.map(|target| target.value)).unwrap_or(Target::OpPlugin);
    let in_fork = target == Target::OpPlugin && !purpose.standalone;
    let rules = files.rules.as_ref().and_then(|file| rules::read(file, in_fork, report));
    let atb_functions = files.atb_ops.as_ref().map(|file| atb::read(file, report));
    let functions = files.functions.as_ref()?;
    let mut listing = versions::Listing::read(&functions.all_version, None, report)?;
    if let Some(narrowed) = purpose
        .only
        .filter(|version| listing.timeline.versions().contains(version))
        .and_then(|version| Timeline::new(&[version]))
    {
        listing.timeline = narrowed;
    }

    let (mut ops, mut written, mut broken) = (Vec::new(), Vec::new(), Vec::new());
    let mut in_other_versions = Vec::new();
    let sections =
        [&functions.official, &functions.custom, &functions.symint, &functions.quant, &functions.autograd];
    for (section, attempts) in Section::ALL.into_iter().zip(sections) {
        let read = in_parallel(attempts, report, |attempt, report| {
            entry::read(attempt.value.as_deref()?, &attempt.node, section, target, &listing, report)
        });
        for (attempt, op) in attempts.iter().zip(read) {
            let name = entries.note(attempt, "func");
            match attempt.value.as_deref().zip(op) {
                Some((_, op)) if op.versions.is_empty() => in_other_versions.push(name),
                Some((entry, op)) => {
                    ops.push(op);
                    written.push(entry);
                }
                None => broken.push(name),
            }
        }
    }

    let timeline = listing.timeline.clone();
    let index = Index::new(&ops, broken, &timeline, report);
    markers::apply(&mut ops, &index, report);
    match target {
        Target::OpPlugin => collisions::check(&ops, &written, &index, report),
        Target::Extension => collisions::check_extension(&ops, &index, report),
    }
    forwarded::check(&ops, &written, &index, report);
    // Without its rules, an expression's faults cannot be told from those of the rules.
    if let Some(rules) = &rules {
        variants::resolve(&mut ops, &written, &index, rules, &files.kernels, target, report);
        hidden::check(&ops, &index, report);
        implementation::check(&ops, target, &index, report);
        kernel::check_builds(&ops, &written, report);
        operator::check_types(&ops, &written, report);
    }
    if let Some(file) = &files.deprecated {
        deprecated::apply(file, &mut ops, &index, &in_other_versions, entries, report);
    }
    let derivatives = files
        .derivatives
        .as_ref()
        .and_then(|file| derivatives::read(file, &mut ops, &index, &listing, target, entries, report));
    let settings = files.settings.clone()?;
    if let Some(torch) = &settings.torch {
        listing.require(torch.value, torch.span, report);
    }
    let target = match target {
        Target::OpPlugin => Home::Fork,
        Target::Extension => Home::Package(extension::package(&settings, &ops, listing.span, report)?),
    };
    Some(Spec {
        settings,
        target,
        timeline,
        versions_span: listing.span,
        ops,
        derivatives: derivatives?,
        rules: rules?.into_list(),
        atb_functions: atb_functions?,
    })
}

/// Runs `step` on each item, and reports as if they had been taken in order.
fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    report: &mut Diagnostics,
    step: impl Fn(&T, &mut Diagnostics) -> U + Sync,
) -> Vec<U> {
    let of_chunk = |chunk: &[T]| {
        let mut own = Diagnostics::default();
        (chunk.iter().map(|item| step(item, &mut own)).collect::<Vec<_>>(), own)
    };
    let mut results = Vec::with_capacity(items.len());
    for (values, own) in items.par_chunks(32).map(of_chunk).collect::<Vec<_>>() {
        results.extend(values);
        own.into_sorted().into_iter().for_each(|diagnostic| report.push(diagnostic));
    }
    results
}

/// Where each op's entries stand, so that a diagnostic can be put down to an op by its place.
#[derive(Default)]
pub(crate) struct Entries(pub Vec<(Span, String)>);

impl Entries {
    /// Returns the op's name, which is found even in an entry that could not be read.
    fn note<T>(&mut self, attempt: &Attempt<T>, key: &str) -> String {
        let first = || attempt.node.as_map().and_then(|keys| Some(&keys.first()?.1));
        let text = attempt
            .node
            .get(key)
            .or_else(first)
            .unwrap_or(&attempt.node)
            .as_text()
            .map_or("", |text| text.as_str());
        let head = text.split(['(', '（']).next().unwrap_or_default();
        let name = head.rsplit([':', '：']).next().unwrap_or_default().trim().replace(['-', ' '], "_");
        self.0.push((attempt.node.span, name.clone()));
        name
    }
}
