//! The judging half of `opgen trace`: which calls to make, and what their outcomes mean. Making them takes a
//! Python process, which is the caller's to start.
//!
//! An [`Agenda`] lists the calls. Each is judged alone, as a [`Traced`]. [`findings`] then looks at all calls of an op
//! together, and [`diagnostics`] puts what it found into words.

mod accepted;
mod against;
mod agenda;
mod compare;
mod diagnostic;
mod difference;
mod findings;
mod known;
mod outcome;
mod recording;
mod registry;
mod request;
mod search;
mod trust;
mod verdict;

pub use against::{Against, Behaviour, merge};
pub use agenda::{Agenda, Catalogue, Choice, Known, listed_calls};
pub use diagnostic::{Places, diagnostics};
pub use difference::{Kind, Topic};
pub use findings::{Coverage, Finding, findings};
pub use known::KnownFindings;
pub use outcome::{Argument, Kernel, Outcome, Tensor, Value};
pub use recording::{Recorded, Recording};
pub use registry::{Registered, Registry};
pub use request::{Machine, Origin, Request};
pub use search::{MadeUp, Search};
pub use verdict::{Judgement, Traced, Verdict};
