//! All that opgen does with a project, for the command line and for editors alike. [`generate`] takes
//! specs from text to disk, and [`check()`] is the analysis alone.
//!
//! Inputs are read only through a [`SpecSource`], so text that is not saved gets every check. Nothing here
//! prints, reads the environment or starts a process.

pub mod adopt;
pub mod baseline;
mod check;
mod checkout;
pub mod diff;
mod error;
mod fix;
pub mod import;
pub mod output;
mod parts;
mod pipeline;
mod project;
mod report;
mod script;
pub mod source;
mod spec_layout;
pub mod starter;
pub mod trace;

pub use check::{Analysis, Filter, Recorded, check, write_baseline};
pub use checkout::{METAS as FORK_METAS, SPECS as FORK_SPECS, fork_sources, is_adopted};
pub use error::{Error, Result};
pub use fix::{Fixed, Mended, fix, vet_fixes};
pub use opgen_drift::{Coverage, TorchOp, TorchOps};
pub use parts::{Part, PartKind, Parts};
pub use pipeline::{Generated, Notice, Writing, generate, scaffold};
pub use project::{Environment, Options, Place, Project, Use, launchable};
pub use report::Report;
pub use source::SpecSource;
pub use spec_layout::SpecLayout;
