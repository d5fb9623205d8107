//! `opgen explain`.

use opgen_project::{Error, Result};
use opgen_syntax::Code;

use crate::{args, terminal};

pub fn run(name: Option<&str>) -> Result<()> {
    let Some(name) = name else {
        let line =
            |code: &Code| format!("{:22} {:8} {}\n", code.name(), code.severity().name(), code.summary());
        return terminal::print(&Code::ALL.iter().map(line).collect::<String>());
    };
    let code = args::code(name).map_err(Error::CannotRun)?;
    terminal::print(&format!(
        "{}[{name}]: {}\n\n{}\n",
        code.severity().name(),
        code.summary(),
        code.explanation()
    ))
}
