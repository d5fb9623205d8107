//! The requests that the server answers, a module for each.

mod completion;
mod definition;
mod described;
mod fixes;
mod hover;
mod outline;

pub use completion::completion;
pub use definition::definition;
pub use fixes::fixes;
pub use hover::hover;
pub use outline::outline;
