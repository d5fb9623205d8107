//! Which parts of an op opgen writes, and which are left to people. The generator and the checks of
//! hand-written code both ask here, so they cannot disagree.

use std::collections::HashSet;

use opgen_scan::cpp::Definition;

use crate::shape::Outside;
use crate::{Backend, Body, Features, Model, Op, Section, Target, Variant, VersionSet};

#[derive(Clone, Copy)]
pub struct Authorship<'a> {
    pub spec: &'a Model,
    pub features: &'a Features,
    pub hand_written: &'a HandWritten,
}

/// The parts that people have already written. opgen does not generate those.
#[derive(Debug, Default)]
pub struct HandWritten {
    /// The names, with their overloads, of a fork's ops that have a Meta function.
    pub metas: HashSet<String>,
    /// A fork's names with a docstring.
    pub docstrings: HashSet<String>,
    /// The names that have a page in the folder of `api_pages`.
    pub pages: HashSet<String>,
    /// The functions in a fork's `op_plugin/ops/atb`, if there are any.
    pub atb_definitions: Option<Vec<Definition>>,
    pub csrc: Vec<CsrcFile>,
}

/// A file of the spec folder's `csrc/`, or one that such a file includes.
#[derive(Debug)]
pub struct CsrcFile {
    /// The folder of hand-written bodies, within the spec folder.
    pub folder: &'static str,
    /// Its path from that folder, with `/`.
    pub path: String,
    pub text: String,
    /// The build gets these bytes, whatever their encoding.
    pub bytes: Vec<u8>,
    /// Where it names another of these files, and that file's path.
    pub includes: Vec<(std::ops::Range<usize>, String)>,
}

/// Why an op gets no Meta function from opgen.
pub enum NoMeta {
    /// torch has its own.
    Official,
    HandWritten,
    Undescribed,
    Outside(Outside),
}

impl Authorship<'_> {
    /// How the op is carried out in one version, if opgen generates anything for it there.
    pub fn variant<'o>(&self, op: &'o Op, version: VersionSet) -> Option<&'o Variant> {
        op.variant(version).filter(|_| self.spec.target.takes(op.section))
    }

    pub fn runs_on(&self, op: &Op, backend: Backend, version: VersionSet) -> bool {
        op.backend(backend).meets(version) && (backend != Backend::Dvm || self.features.dvm)
    }

    /// Whether the op has C++ functions at all.
    pub fn has_interface(&self, op: &Op) -> bool {
        !(op.structured_delegate && self.features.bare_delegates)
            || (self.features.cat_interface && op.schema.base_name() == "cat")
    }

    pub fn no_meta(&self, op: &Op, variant: &Variant) -> Option<NoMeta> {
        match variant.body {
            _ if op.section != Section::Custom => Some(NoMeta::Official),
            _ if self.hand_written.metas.contains(&op.schema.name) => Some(NoMeta::HandWritten),
            Body::HandWritten if variant.from_binding.is_some() && self.binding_has_meta(op) => {
                Some(NoMeta::HandWritten)
            }
            Body::HandWritten | Body::Unfinished => Some(NoMeta::Undescribed),
            _ => variant.meta_recipe().obstacle().map(NoMeta::Outside),
        }
    }

    fn binding_has_meta(&self, op: &Op) -> bool {
        self.spec.target.binding().is_some_and(|binding| binding.metas.contains(&op.schema.name))
    }

    pub fn has_docstring(&self, op: &Op, version: VersionSet) -> bool {
        match self.spec.target {
            Target::Package(_) => true,
            Target::Fork => {
                op.section == Section::Custom
                    && (op.doc.is_some() || op.exposed.meets(version))
                    && !self.hand_written.docstrings.contains(op.schema.base_name())
            }
        }
    }
}
