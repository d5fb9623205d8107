//! From a folder's text to its model: decode, lower, check.

mod doubt;
mod partial;
mod relevance;

use std::collections::{HashMap, HashSet};
use std::mem;
use std::ops::Deref;

use opgen_syntax::decode::OneOrMany;
use opgen_syntax::{Diagnostic, Diagnostics, Severity, Sources};

use crate::folder::Decoded;
use crate::lower::{self, Draft, KernelSources};
use crate::places::Places;
use crate::{Body, Folder, Model, Op, Purpose, Section, Soc, TargetKind, check, levels};

/// The model of a folder with no error. Only [`load`] makes one, and only from one is anything generated.
#[derive(Debug)]
pub struct Spec(Model);

/// What came of reading a folder.
pub struct Loaded {
    /// If any diagnostic is an error, `Err` holds the part of the model that has none.
    pub spec: Result<Spec, Model>,
    pub diagnostics: Vec<Diagnostic>,
    /// The warnings that the settings silence.
    pub allowed: Vec<Diagnostic>,
}

/// Reads and checks a folder, for every torch version at once.
pub fn load(folder: &Folder, purpose: Purpose, sources: &mut Sources) -> Loaded {
    let mut report = Diagnostics::default();
    let files = folder.decode(sources, &mut report);
    let kernels = KernelSources::read(folder, &files, sources, &mut report);
    let (model, places) =
        rayon::join(|| analyze(&files, &kernels, purpose, &mut report).into_model(), || Places::of(&files));
    levels::check(&model.settings, &places, &model.broken, &mut report);

    let mut found = places.attribute(report);
    found.retain(|found| relevance::can_hurt(found, &model, &places));
    for warning in found.iter_mut().filter(|it| it.severity == Severity::Warning && it.versions.is_none()) {
        warning.versions = relevance::of_entry(warning, &model, &places).map(Box::new);
    }
    doubt::weigh_fixes(&mut found, &files, sources);
    let faulty = faulty_ops(&found);
    let (diagnostics, allowed) = model.settings.judge(found);
    let is_sound = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    let spec = if is_sound { Ok(Spec(model)) } else { Err(partial::of(model, &faulty)) };
    Loaded { spec, diagnostics, allowed }
}

pub(crate) fn analyze<'a>(
    files: &'a Decoded,
    kernels: &KernelSources,
    purpose: Purpose,
    report: &mut Diagnostics,
) -> Draft<'a> {
    let for_target = |target, report: &mut Diagnostics| {
        let draft = lower::folder(files, kernels, purpose, target, report);
        draft.apart.iter().chain([&draft.lowered]).for_each(|lowered| check::run(lowered, report));
        draft
    };
    let setting = files.settings.value.target.as_ref().map(|target| target.value);
    match purpose.target.or(setting) {
        Some(target) => for_target(target, report),
        None if !files.settings.lost.has("target") => for_target(TargetKind::OpPlugin, report),
        // If the target cannot be read, only what is a fault for both targets is reported.
        None => {
            let (mut in_fork, mut in_extension) = (Diagnostics::default(), Diagnostics::default());
            let draft = for_target(TargetKind::OpPlugin, &mut in_fork);
            for_target(TargetKind::Extension, &mut in_extension);
            report.extend(in_fork.into_sorted().into_iter().filter(|found| in_extension.has_like(found)));
            draft
        }
    }
}

/// The names of the ops that have errors.
pub(crate) fn faulty_ops(diagnostics: &[Diagnostic]) -> Vec<String> {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    errors.filter_map(|error| Some(error.op.as_deref()?.to_owned())).collect()
}

impl Spec {
    /// Prepares the old side of a comparison. It takes the names of the new side, and its spacing of the schemas that
    /// they share.
    pub fn rename_as(&mut self, other: &Spec) {
        self.0.target.clone_from(&other.target);
        let written: HashSet<&str> = other.ops.iter().map(|op| op.func.as_str()).collect();
        let spelt: HashMap<_, _> = other.ops.iter().map(|op| (op.schema.to_string(), &op.func)).collect();
        for op in self.0.ops.iter_mut().filter(|op| !written.contains(op.func.as_str())) {
            if let Some(func) = spelt.get(&op.schema.to_string()) {
                op.func.clone_from(func);
            }
        }
    }

    /// Sorts the entries for a comparison, so that moving one changes no file. A custom op's overloads keep their
    /// order, since torch tries them in it.
    pub fn sort(&mut self) {
        let Model { ops, derivatives, .. } = &mut self.0;
        derivatives.sort_by(|one, other| one.schema.name.cmp(&other.schema.name));
        let mut numbered: Vec<_> = mem::take(ops).into_iter().enumerate().collect();
        numbered.sort_by_cached_key(|(_, Op { section, schema, .. })| {
            let name = if *section == Section::Custom { schema.base_name() } else { &schema.name };
            (*section as usize, name.to_owned())
        });
        let moved: HashMap<usize, usize> = numbered.iter().map(|(old, _)| *old).zip(0..).collect();
        ops.extend(numbered.into_iter().map(|(_, op)| op));
        for variant in ops.iter_mut().flat_map(|op| &mut op.variants) {
            if let Body::Redirect(callee) = &mut variant.body {
                *callee = moved[callee];
            }
        }
    }

    pub fn into_model(self) -> Model {
        self.0
    }

    pub fn add_soc(&mut self, soc: Soc) {
        self.0.settings.soc.get_or_insert(OneOrMany(Vec::new())).0.push(soc);
    }
}

impl Deref for Spec {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.0
    }
}
