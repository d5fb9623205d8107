//! `opgen explain`.

use opgen_syntax::Code;

use crate::error::CommandError;
use crate::{args, terminal};

pub fn run(name: Option<&str>) -> Result<(), CommandError> {
    let Some(name) = name else {
        let line =
            |code: &Code| format!("{:22} {:8} {}\n", code.name(), code.severity().name(), code.summary());
        return terminal::print(&Code::ALL.iter().map(line).collect::<String>());
    };
    let code = args::code(name).map_err(CommandError::CannotRun)?;
    terminal::print(&format!(
        "{}[{name}]: {}\n\n{}\n",
        code.severity().name(),
        code.summary(),
        code.explanation()
    ))
}
