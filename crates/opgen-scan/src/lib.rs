//! Reads what opgen needs from hand-written C++ and Python. `generate` does so on every run, so these
//! are token scans rather than parsers: any text is accepted, and what isn't recognised is passed over.

pub mod cpp;
pub mod declared;
pub mod kernel;
pub mod piece;
pub mod python;

use std::ops::Range;

/// Where a slice of `source` lies in it.
pub fn range_in(source: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr().saturating_sub(source.as_ptr().addr());
    start..start + slice.len()
}
