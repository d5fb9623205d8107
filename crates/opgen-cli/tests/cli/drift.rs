//! `opgen check` on the hand-written code of a fork.
