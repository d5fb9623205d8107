//! The ways in which a command can fail, and the exit status of each.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use crate::{output, terminal};

pub enum Failure {
    /// The specs or the outputs are at fault, and the user has been told how.
    Reported,
    /// The same, with what is still to be said.
    Fault(String),
    /// Usage or I/O.
    Trouble(String),
}

impl Failure {
    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::Trouble(format!("cannot read {}: {error}", path.display()))
    }

    /// For a message that starts with a path from `root`.
    pub fn within(root: &Path, message: &str) -> Self {
        Self::Fault(root.join(message).display().to_string())
    }

    pub fn exit(self) -> ExitCode {
        if let Self::Fault(message) | Self::Trouble(message) = &self {
            terminal::error(message);
        }
        ExitCode::from(if matches!(self, Self::Trouble(_)) { 2 } else { 1 })
    }
}

impl From<output::Error> for Failure {
    fn from(error: output::Error) -> Self {
        match error {
            output::Error::NotOurs { .. } | output::Error::OverInput { .. } => Self::Fault(error.to_string()),
            output::Error::Io { .. } => Self::Trouble(error.to_string()),
        }
    }
}
