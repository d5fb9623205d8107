//! Judges ops. Each check has a file.

pub(crate) mod collisions;
pub(crate) mod dangling;
pub(crate) mod forwarded;
pub(crate) mod hidden;
pub(crate) mod implementation;
pub(crate) mod torchgen;
pub(crate) mod types;
pub(crate) mod unused;
