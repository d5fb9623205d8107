//! Builds ops from the decoded files. It reports what keeps an op from being built, and goes on with
//! the others. What is wrong with an op that can be built is for `check/` to say.

mod aclnn_call;
mod alternatives;
mod atb;
mod binding_workspace;
mod bindings;
mod constant_results;
mod dangling;
mod defaults;
mod deprecated;
mod derivatives;
mod entry;
mod fork_formulas;
mod fork_writes;
mod formula;
mod formula_scope;
mod from_binding;
mod gaps;
mod hazards;
mod index;
mod kernel;
mod launch;
mod markers;
mod meta;
mod new_output;
mod operator;
mod outputs;
mod package;
mod passing;
mod reference;
pub(crate) mod rules;
pub(crate) mod samples;
mod schema;
mod schemaless;
mod sections;
mod sources;
mod steps;
mod unused;
mod variants;
mod versions;

use std::sync::Arc;

use opgen_syntax::{Diagnostics, Span};

use crate::folder::Decoded;
use crate::shape::Rule;
use crate::spec::functions::OpEntry;
use crate::{
    AtbFunction, Broken, Derivative, Model, Op, Package, Purpose, Section, Settings, Target, TargetKind,
};
pub(crate) use entry::Written;
use index::Index;
pub(crate) use sources::KernelSources;
pub use sources::arch_folders::suits as suits_soc;
pub use sources::prototypes_in;

/// Finished ops, and what they were made from. This is what a check is given.
pub(crate) struct Lowered<'a> {
    /// An op whose body had a fault has no variants.
    pub ops: Vec<Op>,
    /// There is one for each op, in the same order. Then come the entries whose schemas cannot be read, for the checks
    /// that need no schema.
    pub written: Vec<Written<'a>>,
    pub index: Index,
    pub target: TargetKind,
    pub settings: &'a Settings,
    /// It is a package whose ops are in `torch.ops.npu`.
    pub joins_torch_npu: bool,
}

/// A folder that is lowered, and not yet judged.
pub(crate) struct Draft<'a> {
    pub lowered: Lowered<'a>,
    /// Each op whose versions had a fault is lowered alone, since it is unknown which other ops share a version with
    /// it.
    pub apart: Vec<Lowered<'a>>,
    pub has_guessed_versions: bool,
    target: Target,
    versions_span: Span,
    derivatives: Vec<Derivative>,
    rules: Vec<Arc<Rule>>,
    atb_functions: Vec<AtbFunction>,
}

pub(crate) fn folder<'a>(
    files: &'a Decoded,
    kernels: &KernelSources,
    purpose: Purpose,
    target: TargetKind,
    report: &mut Diagnostics,
) -> Draft<'a> {
    let settings = &files.settings.value;
    let joins_torch_npu =
        files.may_join_torch_npu && settings.namespace.as_deref() == Some(Package::TORCH_NPU);
    let rules = rules::read(&files.rules, target == TargetKind::OpPlugin && !purpose.standalone, report);
    let listing = sections::listing(files, purpose.only, report);
    let sections = sections::read(&files.functions, &listing, report);
    let build = |written, ops: Vec<Op>, broken, report: &mut Diagnostics| {
        let index = Index::new(&ops, broken, &listing.timeline, report);
        let mut lowered = Lowered { ops, written, index, target, settings, joins_torch_npu };
        markers::apply(&mut lowered, report);
        variants::resolve(&mut lowered, &rules, kernels, report);
        lowered
    };
    let mut lowered = build(sections.written, sections.ops, sections.broken, report);
    let alone = |(written, op)| build(vec![written], vec![op], Broken::anything(), report);
    let apart = sections.bad_versions.into_iter().map(alone).collect();
    sections.bad_schemas.iter().for_each(|written| schemaless::read(written, kernels, report));
    lowered.written.extend(sections.bad_schemas);

    from_binding::check_unbuilt(&lowered.ops, kernels, report);
    lowered.index.elsewhere = sections.elsewhere;
    deprecated::apply(&files.deprecated.value, &mut lowered, report);
    let derivatives = derivatives::read(&files.derivatives.value, &mut lowered, &listing, report);
    if let Some(torch) = &settings.torch {
        listing.require(torch.value, torch.span, report);
    }
    Draft {
        lowered,
        apart,
        has_guessed_versions: listing.is_guessed,
        target: match target {
            TargetKind::OpPlugin => Target::Fork,
            TargetKind::Extension => {
                Target::Package(package::read(&files.settings, listing.span, kernels, report))
            }
        },
        versions_span: listing.span,
        derivatives,
        rules: rules.into_list(),
        atb_functions: atb::read(&files.atb_ops.value, report),
    }
}

impl Lowered<'_> {
    pub fn with_entries(&self) -> impl Iterator<Item = (&Op, &OpEntry)> {
        self.ops.iter().zip(self.written.iter().map(|written| written.entry))
    }

    pub fn custom(&self) -> impl Iterator<Item = &Op> {
        self.ops.iter().filter(|op| op.section == Section::Custom)
    }
}

impl Draft<'_> {
    pub fn into_model(self) -> Model {
        let Lowered { ops, index, settings, .. } = self.lowered;
        Model {
            settings: settings.clone(),
            target: self.target,
            timeline: index.timeline,
            versions_span: self.versions_span,
            ops,
            derivatives: self.derivatives,
            rules: self.rules,
            atb_functions: self.atb_functions,
            elsewhere: index.elsewhere,
            broken: index.broken,
        }
    }
}
