//! Reads what opgen needs from hand-written C++ and Python. `generate` does so on every run, so these
//! are token scans rather than parsers: any text is accepted, and what isn't recognised is passed over.

pub mod cpp;
pub mod kernel;
pub mod python;
