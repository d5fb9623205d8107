//! A source, cut into the smallest parts that other code can name. With the names that each part defines and uses, a
//! change can be followed to all that depends on it.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Piece<'a> {
    /// A hash of its code, which comments and spacing do not change.
    pub digest: u64,
    /// If it has no name, it may bear on anything in its file.
    pub defines: Vec<&'a str>,
    /// Whether it may do so in spite of its names, as a macro's call may.
    pub is_vague: bool,
    /// The names that it calls, or spells with a namespace.
    pub calls: BTreeSet<&'a str>,
    /// Its other words. Most are its own variables, but one may be a constant, a type or a function that is passed on.
    pub words: BTreeSet<&'a str>,
    /// Its string literals, with their quotes.
    pub strings: BTreeSet<&'a str>,
    /// Whether its names are hidden from other files, unless it stands in a header.
    pub is_private: bool,
    /// Whether it declares a variable that another file defines.
    pub is_extern: bool,
    /// The file name in an `#include`.
    pub includes: Option<&'a str>,
    /// In Python, the names for which it may register a function.
    pub registers: Vec<&'a str>,
}
