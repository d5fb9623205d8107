//! A spec folder as checked data. [`load`] either gives a [`Spec`] in which every op is valid, or
//! says why not, so that nothing after it has to doubt what it reads.

pub mod cann;
mod check;
pub mod compat;
mod features;
mod folder;
mod kernel;
mod levels;
mod lower;
mod names;
mod naming;
mod old_layout;
mod op;
pub mod public_api;
mod recipe;
pub mod reserved;
mod sample;
pub mod shape;
mod soc;
pub mod spec;
mod supply;
mod target;
mod version;

use opgen_syntax::{Diagnostic, Diagnostics, Sources};

pub use features::Features;
pub use folder::{Folder, KERNELS, SpecFile};
pub use kernel::{
    Access, KernelArgument, KernelCall, KernelFile, KernelLaunch, KernelValue, Memory, Number, NumberKind,
    NumberType,
};
pub use op::{
    AtbFunction, Backend, Binding, Deprecation, Derivative, Formula, Op, Reference, Section, Spec, Variant,
};
pub use recipe::{
    Absent, Allocation, Body, Conversion, Launch, Operand, Output, Presence, Recipe, Role, Step,
};
pub use sample::{Call, Sample, SampleValue};
pub use soc::Soc;
pub use spec::settings::{Flavor, Settings, Target};
pub use supply::{CsrcFile, HandWritten, NoMeta, Supply};
pub use target::{Home, Package};
pub use version::{Timeline, Version, VersionSet};

/// What came of reading a folder.
pub struct Loaded {
    /// `None` if any diagnostic is an error.
    pub spec: Option<Spec>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What a folder is read for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purpose {
    /// One listed torch version, in place of all of them.
    pub only: Option<Version>,
    /// A target, in place of the setting.
    pub target: Option<Target>,
    /// The ops are built outside any fork, whatever the target, so they have none of its helpers.
    pub standalone: bool,
}

/// Reads and checks a folder, for every torch version at once.
pub fn load(folder: &Folder, purpose: Purpose, sources: &mut Sources) -> Loaded {
    let mut report = Diagnostics::default();
    let files = folder.decode(sources, &mut report);
    let mut entries = lower::Entries::default();
    let spec = lower::spec(&files, purpose, &mut entries, &mut report);
    let diagnostics = levels::apply(files.settings.as_ref(), &entries, report);
    // Freeing the syntax trees takes a while, and nothing has to wait for it.
    rayon::spawn(move || drop(files));
    let is_sound = diagnostics.iter().all(|diagnostic| diagnostic.severity != opgen_syntax::Severity::Error);
    Loaded { spec: spec.filter(|_| is_sound), diagnostics }
}
