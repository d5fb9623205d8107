//! Why output can't be written, in words that say what to do about it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

#[derive(Debug)]
pub enum Error {
    /// Files that stand where output goes, and that opgen has no right to replace.
    NotOurs(Vec<PathBuf>),
    /// `action` completes "cannot ... PATH".
    Io { action: &'static str, path: PathBuf, source: io::Error },
}

impl Error {
    /// For `map_err`.
    pub(super) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io { action, path: path.to_owned(), source }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NotOurs(paths) => {
                let (files, them) = if paths.len() == 1 { ("a file", "it") } else { ("files", "them") };
                writeln!(f, "the output would replace {files} that opgen did not generate:")?;
                for path in paths {
                    writeln!(f, "  {}", path.display())?;
                }
                write!(f, "nothing was written; move {them} away, or choose another folder with `--out`")
            }
            Error::Io { action, path, source } => write!(f, "cannot {action} {}: {source}", path.display()),
        }
    }
}

impl std::error::Error for Error {}
