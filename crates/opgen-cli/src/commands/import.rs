//! `opgen import`.

use std::path::PathBuf;

use clap::Args;
use opgen_model::cann::Language;
use opgen_project::import::{self, Draft};
use opgen_project::source::Disk;
use opgen_syntax::{Severity, listed, plural};

use crate::args::{environment, one_of};
use crate::failure::Failure;
use crate::{report, terminal};

#[derive(Args)]
pub struct Arguments {
    /// An msopgen prototype (JSON), or C++ with m.def("...") schemas
    pub file: PathBuf,
    /// The spec folder; if it has no specs yet, it becomes an extension
    #[arg(long, value_name = "SPECS")]
    pub into: PathBuf,
    /// What a prototype's operators are written in [default: ascendc, or tbe-dsl where it says "py"]
    #[arg(long, value_parser = one_of(Language::NAMED.into()))]
    pub language: Option<Language>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let specs = &arguments.into;
    let (import, mut findings) = import::read(&Disk, &arguments.file)?;
    report::draw(&findings, &[Severity::Warning]);
    let draft = Draft::new(&Disk, specs, &findings.require(import)?, arguments.language, environment())?;
    report::draw_encodings(&draft.report);
    let [known, new] = [&draft.known, &draft.new].map(|ops| listed(ops.iter().map(|op| &op.name)));
    if !draft.known.is_empty() {
        terminal::say(&format!("note: the specs already have {known}"));
    }
    if draft.new.is_empty() {
        terminal::say("nothing was imported");
        return Ok(());
    }
    let ops = plural(draft.new.len(), "op");
    let started = draft.write()?;
    terminal::say(&format!("imported {ops} into {}: {new}", specs.display()));
    if started > 0 {
        terminal::say(&format!("wrote {} in kernels/ to start from", plural(started, "file")));
    }
    terminal::say(&format!("`opgen check {}` shows what is left to write", specs.display()));
    Ok(())
}
