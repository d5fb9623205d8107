//! Where the parts of an op are that people wrote.

use std::path::Path;

use opgen_drift::Fork;
use opgen_emit::Overview;
use opgen_model::cann::HostCode;
use opgen_model::{Body, Op, Variant, VersionSet};
use opgen_scan::{cpp, python, range_in};
use opgen_syntax::{Diagnostics, FileId, Sources, Span};

use crate::check::inputs;
use crate::error::Result;
use crate::project::Project;
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Body,
    Meta,
    Kernel,
    Tiling,
    Derivative,
    Docstring,
}

impl PartKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Body => "body",
            Self::Meta => "meta",
            Self::Kernel => "kernel",
            Self::Tiling => "tiling",
            Self::Derivative => "derivative",
            Self::Docstring => "doc",
        }
    }
}

#[derive(Debug)]
pub struct Part {
    pub kind: PartKind,
    /// The function's name, or else the op's.
    pub name: String,
    pub span: Span,
}

/// A project's hand-written files, read once for any number of ops.
pub struct Parts<'a> {
    project: &'a Project,
    files: Fork,
}

impl<'a> Parts<'a> {
    /// `sources` are those that the project was opened with. What is wrong with a file is for `check` to say.
    pub fn read(
        source: &dyn SpecSource,
        specs: &Path,
        project: &'a Project,
        sources: &mut Sources,
    ) -> Result<Self> {
        let unheard = &mut Diagnostics::default();
        let mut files = match project.spec.target.is_fork() {
            true => {
                inputs::code(source, project.checkout.as_ref().unwrap_or(&project.out), sources, unheard)?
            }
            false => Fork::default(),
        };
        // In a checkout, `csrc/` is among the fork's own folders. Elsewhere the output has only copies of it.
        if project.checkout.is_none() {
            files.cpp.clear();
            let bodies = specs.join(SpecLayout::of(source, specs).bodies());
            for name in source.files_in(&bodies)?.unwrap_or_default() {
                files.cpp.extend(inputs::add(source, &bodies.join(name), |_| true, sources, unheard)?);
            }
        }
        Ok(Self { project, files })
    }

    /// Finds the parts of an op that count in the project's torch version.
    pub fn of(&self, shown: &Overview, sources: &Sources) -> Vec<Part> {
        let spec = &self.project.spec;
        let version = spec.timeline.only(self.project.torch);
        let entries =
            spec.ops.iter().filter(|op| op.schema.name == shown.name && op.section.name() == shown.section);
        let Some((op, variant)) = entries.filter_map(|op| Some((op, op.variant(version)?))).next() else {
            return Vec::new();
        };
        let part = |kind, span| Part { kind, name: shown.name.clone(), span };
        let place = |file, written| Span::new(file, range_in(sources.text(file), written));

        let mut parts = self.bodies(op, variant, version, sources);
        for file in naming(&self.files.metas, op.schema.base_name(), sources) {
            let text = sources.text(file);
            let own = python::meta_mentions(text).into_iter().filter(|mention| mention.name == shown.name);
            parts.extend(own.map(|mention| part(PartKind::Meta, place(file, mention.whole(text)))));
        }
        parts.extend(kernels(variant));
        let derivatives = spec.derivatives.iter().filter(|derivative| derivative.versions.meets(version));
        let own = derivatives.filter(|derivative| derivative.schema.name == shown.name);
        parts.extend(own.map(|derivative| part(PartKind::Derivative, derivative.schema.name_at.0)));
        for file in naming(self.files.docs.as_slice(), op.schema.base_name(), sources) {
            let mentions = python::docstring_mentions(sources.text(file)).into_iter();
            let own = mentions.filter(|(mention, _)| mention.name == op.schema.base_name());
            parts.extend(own.map(|(mention, _)| part(PartKind::Docstring, place(file, mention.written))));
        }
        // The launches for several dtypes may be of one template.
        parts.dedup_by_key(|part| part.span);
        parts
    }

    fn bodies(&self, op: &Op, variant: &Variant, version: VersionSet, sources: &Sources) -> Vec<Part> {
        let spec = &self.project.spec;
        let body = |(name, span)| Part { kind: PartKind::Body, name, span };
        let own = op.function(spec.target.kind(), version);
        let files: Vec<FileId> = naming(&self.files.cpp, op.callee(&own), sources).collect();
        if spec.target.is_fork() {
            return opgen_drift::bodies_of(op, &spec.timeline, version, &files, sources)
                .into_iter()
                .map(body)
                .collect();
        }
        let wanted = op.body_function(variant, &own);
        let defined_in = |file: FileId| {
            let text = sources.text(file);
            let functions = cpp::defined(text).into_iter().filter(|function| function.name == wanted);
            functions.map(move |function| {
                (function.name.to_owned(), Span::new(file, range_in(text, function.name)))
            })
        };
        files.into_iter().flat_map(defined_in).map(body).collect()
    }
}

/// Selects the files that contain `name`, since no other is worth parsing.
fn naming(files: &[FileId], name: &str, sources: &Sources) -> impl Iterator<Item = FileId> {
    files.iter().copied().filter(move |&file| sources.text(file).contains(name))
}

fn kernels(variant: &Variant) -> Vec<Part> {
    let part = |kind, name: &str, span| Part { kind, name: name.to_owned(), span };
    let mut parts = Vec::new();
    if let Body::Kernel(launch) = &variant.body {
        for call in &launch.calls {
            parts.push(part(
                PartKind::Kernel,
                call.kernel.split('<').next().unwrap_or_default(),
                call.defined_at,
            ));
        }
    }
    if let Some(operator) = &variant.operator
        && let Some(sources) = operator.sources.first()
    {
        parts.push(part(PartKind::Kernel, &operator.stem(), sources.kernel_at));
        let name = match &sources.host {
            HostCode::Tiling { function, .. } => function,
            HostCode::Own(_) => &operator.op_type,
        };
        parts.push(part(PartKind::Tiling, name, sources.host_at));
    }
    parts
}
