//! One run of the generator, and the ops as that run sees them.

use std::collections::HashSet;

use opgen_model::cann::Operator;
use opgen_model::shape::Outside;
use opgen_model::{Backend, Body, Derivative, KernelLaunch, Op, Section, Spec, Variant, Version, VersionSet};
use opgen_scan::cpp::Definition;
use opgen_syntax::Diagnostic;
use rayon::prelude::*;

use crate::cpp::{self, Signature, Style};
use crate::op_plugin::Features;
use crate::printing::joined;
use crate::{File, Result, Templates, extension, op_plugin};

/// A spec, for one torch version and the hand-written code around it.
pub struct Generator<'a> {
    pub spec: &'a Spec,
    pub torch: Version,
    pub features: &'a Features,
    pub hand_written: &'a HandWritten,
    pub templates: &'a Templates,
}

/// What people have written already, which wins over what opgen would.
#[derive(Debug, Default)]
pub struct HandWritten {
    /// A fork's ops with a Meta function, with their overloads.
    pub metas: HashSet<String>,
    /// A fork's names with a docstring.
    pub docstrings: HashSet<String>,
    /// The functions in a fork's `op_plugin/ops/atb`, if there are any.
    pub atb_definitions: Option<Vec<Definition>>,
    pub csrc: Vec<CsrcFile>,
}

/// A file of the spec folder's `csrc/`.
#[derive(Debug)]
pub struct CsrcFile {
    /// From `csrc/`, with `/`.
    pub path: String,
    pub text: String,
    /// As they are saved, which is how the build gets them.
    pub bytes: Vec<u8>,
}

/// An op as it is in this run's torch version.
pub(crate) struct Selected<'a> {
    pub op: &'a Op,
    pub variant: &'a Variant,
    /// That of its adapter, or of its hand-written body.
    pub signature: Signature,
}

/// Why an op gets no Meta function from opgen.
pub(crate) enum NoMeta<'a> {
    /// torch has its own.
    Official,
    HandWritten,
    Undescribed,
    Outside(&'a Outside),
}

impl<'a> Generator<'a> {
    pub fn files(&self) -> Result<Vec<File>> {
        match &self.spec.package {
            Some(package) => extension::Project::extension(self, package, &self.select()).files(),
            None => op_plugin::files(self, &self.select()),
        }
    }

    /// For the `op-plugin` target: a project that builds the sampled ops on their own, to run them
    /// on the host. Its Python package is [`HOST_PACKAGE`](crate::HOST_PACKAGE).
    pub fn host_files(&self) -> Result<Vec<File>> {
        extension::Project::for_fork(self, &self.select()).files()
    }

    /// For an extension: its project with only the ops that are `chosen`, and those that they need.
    pub fn files_of(&self, chosen: impl Fn(&Op) -> bool) -> Result<Vec<File>> {
        let ops = self.select();
        let project =
            self.spec.package.as_ref().map(|package| extension::Project::extension(self, package, &ops));
        project.map_or(Ok(Vec::new()), |project| project.narrowed(chosen).files())
    }

    /// What can only be seen with the hand-written code at hand.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.spec
            .package
            .as_ref()
            .map(|_| extension::missing_bodies(self, &self.select()))
            .unwrap_or_default()
    }

    /// How many ops this torch version has.
    pub fn op_count(&self) -> usize {
        let version = self.version();
        self.spec.ops.iter().filter(|op| self.variant(op, version).is_some()).count()
    }

    pub(crate) fn version(&self) -> VersionSet {
        self.spec.timeline.only(self.torch)
    }

    fn variant(&self, op: &'a Op, version: VersionSet) -> Option<&'a Variant> {
        op.variant(version).filter(|_| self.spec.package.is_none() || op.section == Section::Custom)
    }

    pub(crate) fn select(&self) -> Vec<Selected<'a>> {
        let version = self.version();
        self.spec
            .ops
            .par_iter()
            .filter_map(|op| {
                Some(Selected { op, variant: self.variant(op, version)?, signature: self.signature(op) })
            })
            .collect()
    }

    pub(crate) fn signature(&self, op: &Op) -> Signature {
        let style = Style { const_mutable_tensors: op.const_mutable_tensors, ..Style::default() };
        if self.spec.package.is_some() {
            let name = op.schema.name.replace('.', "_");
            return Signature { name, ..Signature::new(&op.schema, Style { registered: true, ..style }) };
        }
        let list_refs = op.structured
            || op.structured_delegate
            || self.features.list_ref_ops.contains(&op.schema.base_name());
        Signature::new(&op.schema, Style { symint: op.symint.meets(self.version()), list_refs, ..style })
    }

    pub(crate) fn runs_on(&self, op: &Op, backend: Backend) -> bool {
        op.backend(backend).meets(self.version()) && (backend != Backend::Dvm || self.features.dvm)
    }

    pub(crate) fn derivative(&self, op: &Op) -> Option<&'a Derivative> {
        let version = op.derivative & self.version();
        let all = if version.is_empty() { &[][..] } else { &self.spec.derivatives };
        all.iter()
            .find(|derivative| derivative.schema.name == op.schema.name && derivative.versions.meets(version))
    }

    pub(crate) fn no_meta(&self, Selected { op, variant, .. }: &Selected<'a>) -> Option<NoMeta<'a>> {
        match variant.body {
            _ if op.section != Section::Custom => Some(NoMeta::Official),
            _ if self.hand_written.metas.contains(&op.schema.name) => Some(NoMeta::HandWritten),
            Body::HandWritten => Some(NoMeta::Undescribed),
            _ => variant.recipe.obstacle().map(NoMeta::Outside),
        }
    }
}

impl<'a> Selected<'a> {
    pub fn has_adapter(&self) -> bool {
        matches!(self.variant.body, Body::Launch(_) | Body::Kernel(_) | Body::Redirect(_))
    }

    /// A generated adapter runs an op's checks; for any other body, what calls it does.
    pub fn caller_checks(&self) -> Vec<&'a opgen_model::Step> {
        if self.has_adapter() { Vec::new() } else { self.variant.recipe.check_steps() }
    }

    /// Those checks in C++, after the one that refuses a chip which the op is not for.
    pub fn caller_statements(&self) -> Vec<String> {
        let (name, socs) = (&self.op.schema.name, joined(&self.op.socs, |soc| cpp::string(soc.name)));
        let soc = (!socs.is_empty()).then(|| format!("opgen::require_soc(\"{name}\", {{{socs}}});"));
        let checks = self.caller_checks().into_iter().map(|step| cpp::statement(step, name, cpp::printed));
        soc.into_iter().chain(checks).collect()
    }

    pub fn operator(&self) -> Option<&'a Operator> {
        self.variant.operator.as_deref()
    }

    pub fn kernel(&self) -> Option<&'a KernelLaunch> {
        match &self.variant.body {
            Body::Kernel(launch) => Some(launch),
            _ => None,
        }
    }
}
