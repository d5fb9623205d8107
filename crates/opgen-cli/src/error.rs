//! The ways in which a command can fail.

use std::io;
use std::path::Path;

use opgen_project::{Error, output};

pub enum CommandError {
    /// The specs or the outputs are at fault, and the user has been told how.
    Reported,
    /// The same, with what is still to be said.
    Failed(String),
    /// Usage or I/O.
    CannotRun(String),
    Project(Error),
}

impl CommandError {
    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Error::unreadable(path, error).into()
    }

    pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::CannotRun(format!("cannot write {}: {error}", path.display()))
    }

    pub fn exit_status(&self) -> u8 {
        if matches!(self, Self::CannotRun(_) | Self::Project(Error::CannotRun(_))) { 2 } else { 1 }
    }
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        Self::Project(error)
    }
}

impl From<output::Error> for CommandError {
    fn from(error: output::Error) -> Self {
        Self::Project(error.into())
    }
}
