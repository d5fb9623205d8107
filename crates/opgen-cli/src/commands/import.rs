//! `opgen import`.

use std::path::PathBuf;

use clap::Args;
use opgen_model::cann::Language;
use opgen_project::Result;
use opgen_project::import::{self, Draft, Written};
use opgen_project::source::Disk;
use opgen_syntax::{Severity, listed, plural};

use crate::args::{environment, one_of};
use crate::{report, terminal};

#[derive(Args)]
pub struct Arguments {
    /// An msopgen prototype (JSON), an operator project's folder, or C++ with m.def("...") schemas
    #[arg(required_unless_present = "aclnn")]
    pub file: Option<PathBuf>,
    /// In place of a file, an aclnn kernel to start an entry for, such as aclnnGeluV2
    #[arg(long, value_name = "NAME", requires = "cann_include", conflicts_with_all = ["file", "language"])]
    pub aclnn: Option<String>,
    /// A folder with that kernel's header, at any depth; may be repeated
    #[arg(long, value_name = "DIR", requires = "aclnn", conflicts_with = "file")]
    pub cann_include: Vec<PathBuf>,
    /// The spec folder; if it has no specs yet, it becomes an extension. Without it, --aclnn prints the entry
    #[arg(long, value_name = "SPECS", required_unless_present = "aclnn")]
    pub into: Option<PathBuf>,
    /// What a prototype's operators are written in [default: ascendc, or tbe-dsl where it says "py"]
    #[arg(long, value_parser = one_of(Language::NAMED.into()))]
    pub language: Option<Language>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (offer, mut findings) = match arguments.file.as_ref().zip(arguments.into.as_ref()) {
        Some((file, specs)) => import::read(&Disk, file, specs)?,
        None => import::read_kernel(
            &Disk,
            arguments.aclnn.as_deref().unwrap_or_default(),
            &arguments.cann_include,
        )?,
    };
    report::draw(&findings, &[Severity::Warning]);
    let offer = findings.require(offer)?;
    let Some(specs) = &arguments.into else {
        return terminal::print(&offer.import.kernel_entry().unwrap_or_default());
    };
    let draft = Draft::new(&Disk, specs, offer, arguments.language, environment())?;
    report::draw_urgent(&draft.report);
    let [known, new] = [&draft.known, &draft.new].map(|ops| listed(ops.iter().map(|op| &op.name)));
    if !draft.known.is_empty() {
        terminal::say(&format!("note: the specs already have {known}"));
    }
    if draft.new.is_empty() {
        terminal::say("nothing was imported");
        return Ok(());
    }
    let ops = plural(draft.new.len(), "op");
    let Written { copied, started } = draft.write()?;
    terminal::say(&format!("imported {ops} into {}: {new}", specs.display()));
    if copied > 0 {
        terminal::say(&format!("copied {} into kernels/", plural(copied, "file")));
    }
    if started > 0 {
        terminal::say(&format!("wrote {} in kernels/ to start from", plural(started, "file")));
    }
    terminal::say(&format!("`opgen check {}` shows what is left to write", specs.display()));
    Ok(())
}
