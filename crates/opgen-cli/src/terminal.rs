//! Standard output and standard error. Neither panics when its reader has gone, as `println!` does.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use crate::error::CommandError;

/// Writes a command's result.
pub fn print(text: &str) -> Result<(), CommandError> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(CommandError::CannotRun(format!("cannot write to standard output: {error}")))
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

/// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn has_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}
