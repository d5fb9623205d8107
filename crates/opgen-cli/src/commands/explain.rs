//! `opgen explain`.

use opgen_syntax::{Code, closest};

use crate::failure::Failure;
use crate::terminal;

pub fn run(name: Option<&str>) -> Result<(), Failure> {
    let Some(name) = name else {
        let line =
            |code: &Code| format!("{:22} {:8} {}\n", code.name(), code.severity().name(), code.summary());
        return terminal::print(&Code::ALL.iter().map(line).collect::<String>());
    };
    let code = Code::from_name(name).ok_or_else(|| {
        let hint = closest(name, Code::ALL.iter().map(|code| code.name()))
            .map(|meant| format!("did you mean `{meant}`?"));
        Failure::Trouble(format!(
            "`{name}` is not a diagnostic code; {}",
            hint.as_deref().unwrap_or("`opgen explain` lists them")
        ))
    })?;
    terminal::print(&format!(
        "{}[{name}]: {}\n\n{}\n",
        code.severity().name(),
        code.summary(),
        code.explanation()
    ))
}
