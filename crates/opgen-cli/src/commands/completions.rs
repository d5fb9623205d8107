//! `opgen completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use opgen_project::Result;

use super::Arguments;
use crate::terminal;

pub fn run(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "opgen", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))
}
