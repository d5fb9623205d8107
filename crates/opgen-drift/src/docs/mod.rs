//! What people have written about an op: docstrings and API pages. Each repeats the op's signature.

mod compare;
pub mod docstrings;
pub mod pages;
mod pieces;
mod results;
mod signature;
