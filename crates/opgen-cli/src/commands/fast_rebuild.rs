//! `opgen fast-rebuild`, which only the hooks of `opgen adopt --fast-rebuild` run. Forks commit those hooks,
//! so `cmake` and `step` must keep their arguments.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Subcommand;
use opgen_emit::runtime_file;
use opgen_project::{Error, Result};
use opgen_syntax::plural;

use super::host::hand_over;
use crate::terminal;

/// A build's log names at most this many of the sources that get whole headers.
const DOUBTS_SHOWN: usize = 5;

#[derive(Subcommand)]
pub enum Hook {
    /// Print the CMake code that gives each source its slices
    Cmake,
    /// Bring the slices and the split sources up to date, and then run a compiler, if one is given
    Slice {
        folder: PathBuf,
        #[arg(last = true)]
        compiler: Vec<OsString>,
    },
    /// Run `PYTHON -m MODULE ...`, unless all that it read and wrote is unchanged
    Step {
        #[arg(long)]
        python: PathBuf,
        records: PathBuf,
        #[arg(last = true, required = true)]
        arguments: Vec<OsString>,
    },
}

pub fn run(hook: &Hook) -> Result<()> {
    match hook {
        Hook::Cmake => {
            let program = env::current_exe()
                .map_err(|error| Error::CannotRun(format!("cannot find opgen: {error}")))?;
            let script = runtime_file("project/fast_rebuild/slices.cmake");
            terminal::print(&format!("set(opgen_program [==[{}]==])\n{script}", program.display()))
        }
        Hook::Slice { folder, compiler } => {
            slice(folder)?;
            compiler
                .split_first()
                .map_or(Ok(()), |(program, flags)| Err(hand_over(Command::new(program).args(flags))))
        }
        Hook::Step { python, records, arguments } => {
            let script = runtime_file("project/fast_rebuild/step.py");
            // Some branches write C++ in the order of a set, which would be compiled again after each run.
            let seed = env::var_os("PYTHONHASHSEED").unwrap_or_else(|| "0".into());
            let mut command = Command::new(python);
            command.env("PYTHONHASHSEED", seed).args(["-c", script]).arg(records).args(arguments);
            Err(hand_over(&mut command))
        }
    }
}

fn slice(folder: &Path) -> Result<()> {
    let updated = opgen_slice::update(folder)
        .map_err(|error| Error::CannotRun(format!("cannot slice headers: {error}")));
    let Some(outcome) = updated? else { return Ok(()) };
    terminal::say(&format!(
        "opgen: the slices of {} of {} changed",
        outcome.changed,
        plural(outcome.sources, "source")
    ));
    outcome.unsplit.iter().for_each(|reason| terminal::say(&format!("opgen: {reason}")));
    if !outcome.doubts.is_empty() {
        terminal::say(&format!("opgen: whole headers go to {}:", plural(outcome.doubts.len(), "source")));
        outcome.doubts.iter().take(DOUBTS_SHOWN).for_each(|doubt| terminal::say(&format!("  {doubt}")));
    }
    Ok(())
}
