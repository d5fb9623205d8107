//! A spec folder as checked data. [`load`] either gives a [`Spec`] in which every op is valid, or
//! says why not, so that nothing after it has to doubt what it reads.

mod check;
mod folder;
mod op;
mod recipe;
pub mod shape;
pub mod spec;
mod version;

use std::sync::Arc;

use opgen_syntax::{Diagnostic, Diagnostics, Sources};

pub use folder::{Folder, SpecFile};
pub use op::{AtbFunction, Backend, Deprecation, Derivative, Op, Section, Spec, Variant};
pub use recipe::{Absent, Allocation, Body, Launch, Operand, Output, Recipe, Role, Step};
pub use spec::settings::{Flavor, Settings, Target};
pub use version::{Timeline, Version, VersionSet};

/// What came of reading a folder.
pub struct Loaded {
    /// `None` if any diagnostic is an error.
    pub spec: Option<Spec>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads and checks a folder, for every torch version at once, or for `only` one that it lists.
pub fn load(folder: &Folder, only: Option<Version>, sources: &mut Sources) -> Loaded {
    let mut report = Diagnostics::default();
    let files = folder.decode(sources, &mut report);
    let mut entries = check::Entries::default();
    let spec = check::spec(&files, only, &mut entries, &mut report);
    let diagnostics = check::levels::apply(files.settings.as_ref(), &entries, report);
    let is_sound = diagnostics.iter().all(|diagnostic| diagnostic.severity != opgen_syntax::Severity::Error);
    Loaded { spec: spec.filter(|_| is_sound), diagnostics }
}

type Rules = [Arc<shape::Rule>];
