//! `opgen diff`.
