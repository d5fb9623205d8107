//! Compares two spec folders as checked data, one torch version at a time, so how they are written down
//! makes no difference.

mod change;
mod code;
mod compare;
mod op;
mod package;
mod side;

pub use change::{Change, Patch, Review, Subject};
pub use compare::review;
pub use side::Side;
