//! The ways in which a command can fail.

use std::io;
use std::path::Path;

use opgen_project::{Error, output};

pub enum Failure {
    /// The specs or the outputs are at fault, and the user has been told how.
    Reported,
    /// The same, with what is still to be said.
    Fault(String),
    /// Usage or I/O.
    Trouble(String),
    Project(Error),
}

impl Failure {
    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Error::unreadable(path, error).into()
    }

    pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Trouble(format!("cannot write {}: {error}", path.display()))
    }

    pub fn exit_status(&self) -> u8 {
        if matches!(self, Self::Trouble(_) | Self::Project(Error::Trouble(_))) { 2 } else { 1 }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Project(error)
    }
}

impl From<output::Error> for Failure {
    fn from(error: output::Error) -> Self {
        Self::Project(error.into())
    }
}
