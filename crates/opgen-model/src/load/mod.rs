//! From a folder's text to its model: decode, lower, check.

mod partial;
mod relevance;

use std::ops::Deref;

use opgen_syntax::{Diagnostic, Diagnostics, Severity, Sources};

use crate::folder::Decoded;
use crate::lower::{self, Draft, KernelSources};
use crate::places::Places;
use crate::{Folder, Model, Purpose, Soc, TargetKind, check, levels};

/// The model of a folder with no error. Only [`load`] makes one, and only from one is anything generated.
#[derive(Debug)]
pub struct Spec(Model);

/// What came of reading a folder.
pub struct Loaded {
    /// If any diagnostic is an error, the part of the model that is sound.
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
    let model = analyze(&files, &kernels, purpose, &mut report).into_model();
    let places = Places::of(&files);
    levels::check(&model.settings, &places, &model.broken, &mut report);

    let mut found = places.attribute(report);
    found.retain(|found| relevance::can_hurt(found, &model, &places));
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
        // Where the target cannot be read, a fault is what is one for both.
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
    /// For the old side of a comparison, which is generated under the names of the new one.
    pub fn rename_as(&mut self, other: &Spec) {
        self.0.target.clone_from(&other.target);
    }

    pub fn into_model(self) -> Model {
        self.0
    }

    pub fn add_soc(&mut self, soc: Soc) {
        self.0.settings.add_soc(soc);
    }
}

impl Deref for Spec {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.0
    }
}
