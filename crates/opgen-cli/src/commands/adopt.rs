//! `opgen adopt`.

use std::path::PathBuf;

use clap::Args;
use opgen_project::adopt::{self, Adoption};
use opgen_project::output::Mode;
use opgen_project::source::Disk;
use opgen_syntax::plural;

use crate::args::environment;
use crate::failure::Failure;
use crate::{report, terminal};

#[derive(Args)]
pub struct Adopt {
    /// The root of the checkout, which holds gencode.sh
    pub fork: PathBuf,
    /// Write nothing; print the edits as a diff
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(arguments: &Adopt) -> Result<(), Failure> {
    let root = &arguments.fork;
    let mode = if arguments.dry_run { Mode::Check } else { Mode::Write };
    let Adoption { project, report, specs, paths, plan } = adopt::plan(&Disk, root, environment(), mode)?;
    report::draw_encodings(&report);
    if arguments.dry_run {
        terminal::print(&plan.diff())?;
    }
    plan.apply()?;

    let fork = format!("{} (flavor {})", root.display(), project.flavor_name());
    let files = plural(paths.len(), "file");
    terminal::say(&match (paths.is_empty(), arguments.dry_run) {
        (true, _) => format!("{fork} is already adopted"),
        (false, true) => format!("adopting {fork} would change {files}; nothing was written"),
        (false, false) => format!(
            "adopted {fork}. Review and commit {files}:\n  {}\n`opgen check {}` shows where hand-written code \
             has drifted from the specs",
            paths.join("\n  "),
            specs.display()
        ),
    });
    Ok(())
}
