//! Standard output and standard error. Neither panics when its reader has gone, as `println!` does.

use std::io::{self, Write};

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
