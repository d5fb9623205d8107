//! The host runtime: stand-ins for the CANN libraries, on which the real torch-npu wheel runs with no NPU.
//! Its sources are in `runtime/emulator/libraries`, and are compiled against the user's torch on first use.

mod compiler;
mod environment;
mod lock;
mod package;
mod pairing;
mod python;
mod runtime;

pub use environment::prepend_path;
pub use lock::wait_for_lock;
pub use python::Python;
pub use runtime::{Runtime, cache, unpack};
