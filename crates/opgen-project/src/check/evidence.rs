//! Tracks which warnings a run has looked for. Only those can be said to be gone.

use std::collections::HashSet;

use opgen_drift::Fork;
use opgen_model::is_named;
use opgen_syntax::Code;

/// What has to be read, beside the specs, for a warning to be found.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Evidence {
    Specs,
    Checkout,
    Metas,
    Docstrings,
    Pages,
    Allowlist,
    Signatures,
    Bodies,
    Headers,
    /// No run has seen this, since one Python has only one of the versions.
    EveryTorch,
}

impl Evidence {
    pub fn of(code: Code) -> Self {
        match code {
            Code::UnreadableSource => Self::Checkout,
            Code::MetaSignature
            | Code::MetaDefault
            | Code::MetaResults
            | Code::MetaOutput
            | Code::MetaStrides
            | Code::MetaFloatSize
            | Code::MetaUndefinedName
            | Code::MetaWithoutOp
            | Code::DuplicateMeta
            | Code::MissingMeta => Self::Metas,
            Code::MissingDocstring | Code::StaleDocstring | Code::DocstringSignature => Self::Docstrings,
            Code::PagePrototype => Self::Pages,
            Code::LostBackward => Self::EveryTorch,
            Code::MissingListEntry => Self::Allowlist,
            Code::UnrecordedSignature | Code::StaleListEntry => Self::Signatures,
            Code::MissingBody | Code::DuplicateBody => Self::Bodies,
            Code::KernelMismatch | Code::UnknownKernel => Self::Headers,
            _ => Self::Specs,
        }
    }

    pub fn in_fork(fork: &Fork) -> impl Iterator<Item = Self> {
        let present = [
            (Self::Checkout, true),
            (Self::Metas, !fork.metas.is_empty()),
            (Self::Docstrings, fork.docs.is_some()),
            (Self::Allowlist, fork.allowlist.is_some()),
            (Self::Signatures, fork.schemas.is_some()),
            (Self::Bodies, !fork.cpp.is_empty()),
        ];
        present.into_iter().filter_map(|(evidence, is_present)| is_present.then_some(evidence))
    }
}

#[derive(Default)]
pub(super) struct Searched {
    /// It is empty if an error or a flag kept the run from seeing all of the specs.
    pub seen: HashSet<Evidence>,
    /// The ops that launch a kernel which no header declares.
    pub unchecked_ops: Vec<String>,
}

impl Searched {
    /// `subject` is an op, a file's name, or `None` for all.
    pub fn covers(&self, code: Code, subject: Option<&str>) -> bool {
        let is_header = subject.is_some_and(|name| name.ends_with(".h") || name.ends_with(".hpp"));
        let needed = if is_header { Evidence::Headers } else { Evidence::of(code) };
        let is_unchecked = |op: &String| subject.is_none_or(|name| is_named(op, name));
        self.seen.contains(&needed)
            && !(needed == Evidence::Headers && self.unchecked_ops.iter().any(is_unchecked))
    }
}
