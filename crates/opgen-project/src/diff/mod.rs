//! Compares two spec folders as checked data, one torch version at a time, so how they are written down
//! makes no difference. Each op is compared by its entry and its code, and each setting and source by itself. Then
//! both sides are generated in full, and whatever else differs is reported by file, so that nothing can be missed.

mod change;
mod code;
mod compare;
mod essence;
mod files;
mod kernel;
mod op;
mod others;
mod package;
mod reach;
mod side;
mod sources;
mod touched;

pub use change::{Change, Patch, Review, Subject};
pub use compare::review;
pub use side::Side;
pub use touched::{Fate, Snapshot, Touched, TouchedOp, touched};
