//! A spec folder as checked data. [`load`] gives a [`Spec`], in which every op is valid, so that nothing
//! after it has to doubt what it reads; or else the diagnostics, and a [`Model`] of the sound ops.

pub mod aclnn;
mod authorship;
mod binding_code;
mod broken;
pub mod calls;
pub mod cann;
mod check;
pub mod compat;
mod compilation;
mod devices;
mod error_code;
mod features;
mod folder;
mod gradients;
mod kernel;
mod kernel_faults;
mod levels;
mod load;
mod lower;
mod model;
mod names;
mod naming;
mod op;
mod places;
pub mod public_api;
mod purpose;
mod randomness;
mod recipe;
pub mod reserved;
mod sample;
pub mod shape;
mod soc;
pub mod spec;
mod strides;
mod target;
mod version;
mod vocabulary;

pub use authorship::{Authorship, CsrcFile, HandWritten, NoMeta};
pub use binding_code::{BINDING_MACROS, BindingCode, DeclaredKernel, LaunchedSource, Launches};
pub use broken::Broken;
pub use compilation::{Amendment, Compilation, CompilerOptions, Define, KERNELS, KernelFile, within_kernels};
pub use error_code::ErrorCode;
pub use features::Features;
pub use folder::{Folder, SpecFile, Surroundings};
pub use gradients::{Flow, Origin, Outcome};
pub use kernel::{
    Access, Field, KernelArgument, KernelCall, KernelLaunch, KernelValue, Layout, Memory, Number, NumberKind,
    NumberType, Tiling,
};
pub use kernel_faults::KernelFault;
pub use load::{Loaded, Spec, load};
pub use lower::samples::read_spelt;
pub use lower::{prototypes_in, suits_soc};
pub use model::Model;
pub use names::check_distinct;
pub use naming::{is_named, is_of_torch_npu};
pub use op::{
    AtbFunction, Backend, Binding, Deprecation, Derivative, Formula, Op, Reference, Section, Variant,
};
pub use purpose::Purpose;
pub use randomness::Randomness;
pub use recipe::{
    Absent, AclnnCall, Action, Allocation, Alternative, Body, Conversion, Derived, Launch, Operand, Output,
    Presence, Recipe, Role, Step, Wrapped,
};
pub use sample::{Call, Sample};
pub use shape::{Contents, Placement, SampleValue};
pub use soc::{Cores, Soc};
pub use spec::functions::{Autocast, Doc};
pub use spec::settings::{Flavor, Settings, TargetKind};
pub use strides::Strides;
pub use target::{Package, Target};
pub use version::{Timeline, Version, VersionSet};
pub use vocabulary::{Typing, Vocabulary, launchable};
