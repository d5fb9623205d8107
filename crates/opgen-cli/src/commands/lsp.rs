//! `opgen lsp`.

use std::io::{self, BufReader};
use std::path::{self, PathBuf};

use clap::Args;
use opgen_lsp::Ending;
use opgen_project::{Error, Result};

#[derive(Args)]
pub struct Lsp {
    /// Check `exec` against the aclnn headers under this folder, and complete their kernels; may be repeated
    #[arg(long, value_name = "DIR")]
    pub cann_include: Vec<PathBuf>,
    /// Some editors pass this to every server
    #[arg(long, hide = true)]
    pub stdio: bool,
    /// Some pass this too. The server ends when its input does, so it has no use for it
    #[arg(long = "clientProcessId", hide = true)]
    pub client_process_id: Option<u32>,
}

pub fn run(arguments: &Lsp) -> Result<()> {
    let absolute =
        |folder: &PathBuf| path::absolute(folder).map_err(|error| Error::unreadable(folder, &error));
    let cann_include = crate::cann::given_or_installed(&arguments.cann_include)
        .iter()
        .map(absolute)
        .collect::<Result<_, _>>()?;
    match opgen_lsp::serve(BufReader::new(io::stdin()), &mut io::stdout().lock(), cann_include) {
        Ok(Ending::Orderly) => Ok(()),
        Ok(Ending::Abrupt) => Err(Error::Failed("the editor left without asking for `shutdown`".to_owned())),
        Err(error) => Err(Error::CannotRun(format!("cannot serve the editor: {error}"))),
    }
}
