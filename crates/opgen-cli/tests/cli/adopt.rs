//! `opgen adopt`.
