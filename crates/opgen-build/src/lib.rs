//! Builds a project's ops, for a device or for the host: it finds a Python, chooses what to compile, and runs the
//! generated build. Progress goes to the `log` crate, and the compilers write to standard error.

mod build;
mod checkout;
mod environment;
mod fork_kernels;
mod host_runtime;
mod lock;
mod python;
mod request;
mod side_project;
mod turn;
mod unbuilt;
mod unpacked;
mod wheel;
mod workspace;

pub use build::{Build, wheels};
pub use environment::prepend_path;
pub use host_runtime::HostRuntime;
pub use python::{Python, torch_ops};
pub use request::{Built, Passes, Request};
pub use unpacked::Unpacked;
pub use workspace::Workspace;
