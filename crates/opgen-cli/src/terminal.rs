//! Standard output and standard error. Neither panics when its reader has gone, as `println!` does.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use anstream::{AutoStream, ColorChoice};
use opgen_project::{Error, Result};

/// Writes a command's result.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::CannotRun(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line for the person watching.
pub fn say(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

pub fn error(message: &str) {
    say(&format!("{}: {message}", if has_colour() { "\x1b[1;91merror\x1b[0m" } else { "error" }));
}

pub fn warning(message: &str) {
    say(&format!("{}: {message}", if has_colour() { "\x1b[1;93mwarning\x1b[0m" } else { "warning" }));
}

/// A count that rises on one line of a terminal, and is wiped at the end. Anywhere else it shows nothing.
pub struct Progress {
    /// It is `None` if nothing is shown.
    doing: Option<&'static str>,
    done: AtomicUsize,
    total: usize,
}

impl Progress {
    pub fn new(doing: &'static str, total: usize) -> Self {
        Self { doing: io::stderr().is_terminal().then_some(doing), done: AtomicUsize::new(0), total }
    }

    pub fn hidden() -> Self {
        Self { doing: None, done: AtomicUsize::new(0), total: 0 }
    }

    pub fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(doing) = self.doing {
            _ = write!(io::stderr(), "\r{doing}: {done} of {}", self.total);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.doing.is_some() {
            _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

/// Shows what `opgen-build` logs.
pub fn show_logs() {
    _ = log::set_logger(&Logger);
    log::set_max_level(log::LevelFilter::Info);
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("opgen")
    }

    fn log(&self, record: &log::Record<'_>) {
        match record.level() {
            _ if !self.enabled(record.metadata()) => {}
            log::Level::Error => error(&record.args().to_string()),
            log::Level::Warn => warning(&record.args().to_string()),
            _ => say(&record.args().to_string()),
        }
    }

    fn flush(&self) {}
}

/// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn has_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}
