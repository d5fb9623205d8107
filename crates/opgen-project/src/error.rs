//! What ends a run early. A fault with a place in a file is a diagnostic, and travels in a [`Report`].

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fmt, io, mem};

use opgen_syntax::{Severity, plural};

use crate::report::Report;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    /// The report has errors, so nothing was written.
    Refused(Box<Report>),
    /// The errors of one side of a comparison leave nothing to compare.
    Incomparable { specs: PathBuf, report: Box<Report> },
    /// The run failed, and the user has been told how.
    Reported,
    /// The specs or the outputs are at fault in some other way.
    Failed(String),
    /// The command was used wrongly, or a file could not be read or written.
    CannotRun(String),
}

impl Error {
    /// Makes a function for `map_err`. `action` completes "cannot ... PATH".
    pub(crate) fn io(action: &str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::CannotRun(format!("cannot {action} {}: {error}", path.display()))
    }

    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::CannotRun(format!("cannot read {}: {error}", path.display()))
    }

    pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Self {
        Self::io("write", path)
    }

    pub fn cannot_start(program: &OsStr, error: &io::Error) -> Self {
        Self::CannotRun(format!("cannot run {}: {error}", program.display()))
    }

    /// `message` starts with a path from `root`, and gets `root` put before it.
    pub(crate) fn within(root: &Path, message: &str) -> Self {
        Self::Failed(root.join(message).display().to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(report) => write!(f, "{}; nothing was written", report.tally()),
            Self::Incomparable { specs, report } => {
                let errors = plural(report.count(Severity::Error), "error");
                write!(f, "{} has {errors}; nothing was compared", specs.display())
            }
            Self::Reported => Ok(()),
            Self::Failed(message) | Self::CannotRun(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

impl Report {
    /// Returns the value, or else an error into which the whole report moves.
    pub fn require<T>(&mut self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| Error::Refused(Box::new(mem::take(self))))
    }

    /// Returns the value, or else an error that has the report with the result's diagnostic added.
    pub fn require_ok<T>(&self, result: opgen_emit::Result<T>) -> Result<T> {
        result.map_err(|fault| {
            let mut report = Box::new(self.clone());
            report.diagnostics.push(*fault);
            Error::Refused(report)
        })
    }
}
