//! Why output can't be written, in words that say what to do about it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::record;

#[derive(Debug)]
pub enum Error {
    /// Files that stand where output goes, and that opgen has no right to replace. `doubt` says why the record
    /// cannot tell whose they are.
    NotOurs { paths: Vec<PathBuf>, doubt: Option<&'static str> },
    /// An output would replace an input, or be read as one by the next run.
    OverInput { output: PathBuf, input: PathBuf },
    /// `action` completes "cannot ... PATH".
    Io { action: &'static str, path: PathBuf, source: io::Error },
}

impl Error {
    /// Makes a function for `map_err`.
    pub(super) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io { action, path: path.to_owned(), source }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NotOurs { paths, doubt } => {
                let (files, them) = if paths.len() == 1 { ("a file", "it") } else { ("files", "them") };
                writeln!(
                    f,
                    "the output would replace {files} that opgen did not generate, or that someone has changed:"
                )?;
                for path in paths {
                    writeln!(f, "  {}", path.display())?;
                }
                if let Some(doubt) = doubt {
                    writeln!(
                        f,
                        "{} {doubt}, and only it shows which files with no banner are opgen's",
                        record::NAME
                    )?;
                }
                write!(f, "nothing was written; move {them} away, or choose another folder with `--out`")
            }
            Error::OverInput { output, input } => write!(
                f,
                "the output {} would land on the input {}\nnothing was written; choose another folder with `--out`",
                output.display(),
                input.display()
            ),
            Error::Io { action, path, source } => write!(f, "cannot {action} {}: {source}", path.display()),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for crate::error::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::NotOurs { .. } | Error::OverInput { .. } => Self::Failed(error.to_string()),
            Error::Io { .. } => Self::CannotRun(error.to_string()),
        }
    }
}
