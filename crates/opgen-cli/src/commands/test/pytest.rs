//! A pytest that starts while the ops are still being built, since importing torch takes about as long as an edit's build.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command};

use opgen_project::{Error, Result};
use tempfile::{NamedTempFile, TempDir};

/// pytest's exit status for a run with no test, which the plugin also gives to one that skipped them all.
const NOTHING_RAN: i32 = 5;

pub struct Pytest {
    process: Child,
    /// `run_tests.py` waits for the lock on this file, and then reads it.
    orders: NamedTempFile,
    /// The plugin keeps a file here while pytest runs, since a test can end the process with any status.
    unfinished: TempDir,
}

impl Pytest {
    /// `command` runs `run_tests.py`. With `warms_up`, that imports torch at once.
    pub fn start(mut command: Command, warms_up: bool) -> Result<Self> {
        let unwritable = |error| Error::unwritable(&std::env::temp_dir())(error);
        let (orders, unfinished) =
            (NamedTempFile::new().map_err(unwritable)?, TempDir::new().map_err(unwritable)?);
        orders.as_file().lock().map_err(unwritable)?;
        command
            .arg(orders.path())
            .args(warms_up.then_some("--warm"))
            .env("OPGEN_UNFINISHED", unfinished.path());
        let process = command.spawn().map_err(|error| Error::cannot_start("pytest".as_ref(), &error))?;
        Ok(Self { process, orders, unfinished })
    }

    /// Runs the tests, with `site` first on Python's path.
    pub fn run(mut self, site: Option<&Path>, arguments: &[&OsStr]) -> Result<()> {
        let words =
            [site.map(Path::as_os_str).unwrap_or_default()].into_iter().chain(arguments.iter().copied());
        let text: Vec<u8> = words.flat_map(|word| [word.as_encoded_bytes(), b"\0"].concat()).collect();
        let mut file = self.orders.as_file();
        file.write_all(&text).and_then(|()| file.unlock()).map_err(Error::unwritable(self.orders.path()))?;
        let status = self.process.wait().map_err(|error| Error::cannot_start("pytest".as_ref(), &error))?;
        let is_unfinished = fs::read_dir(self.unfinished.path()).is_ok_and(|mut left| left.next().is_some());
        let failure = match status.code() {
            Some(0 | 1) if is_unfinished => "a test hung, or ended pytest's process before the run was over",
            Some(0) => return Ok(()),
            Some(NOTHING_RAN) => "no test passed or failed, so nothing was checked",
            _ => "the tests failed",
        };
        Err(Error::Failed(failure.to_owned()))
    }
}

/// If the build fails, nobody waits for the imports to end.
impl Drop for Pytest {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
