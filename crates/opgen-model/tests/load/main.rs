//! What `load` gives beside its messages, which the command's tests do not see.

mod fixes;
mod recovery;
mod support;
