//! `opgen diff`.

mod markdown;
mod plain;
pub mod revision;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use opgen_model::{Flavor, TargetKind};
use opgen_project::diff::{self, Side};
use opgen_project::source::Disk;
use opgen_project::{Options, Use};

use crate::args::{environment, one_of};
use crate::terminal;
use opgen_project::{Error, Result};
use revision::Revision;

#[derive(Args)]
pub struct Diff {
    /// The specs before the change: a folder, or REV:path as git reads it
    pub old: PathBuf,
    /// The specs after it, in either form
    pub new: PathBuf,
    /// How to print; markdown is for a review, and has each op's generated code
    #[arg(long, default_value = "human")]
    pub format: DiffFormat,
    /// What both sides generate for [default: each one's setting, else op-plugin]
    #[arg(long, value_parser = one_of(TargetKind::NAMED.into()))]
    pub target: Option<TargetKind>,
    /// The op-plugin release line [default: NEW's setting, else detected around NEW, else master]
    #[arg(long, value_parser = one_of(Flavor::NAMED.into()))]
    pub flavor: Option<Flavor>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Human,
    Markdown,
    Json,
}

pub fn run(arguments: &Diff) -> Result<()> {
    let (old, new) = (&arguments.old, &arguments.new);
    let review = diff::review(open(old, new, arguments)?, open(new, old, arguments)?)?;
    terminal::print(&match arguments.format {
        DiffFormat::Human => plain::human(&review),
        DiffFormat::Markdown => markdown::render(&review),
        DiffFormat::Json => plain::json(&review),
    })?;
    if review.breaking() > 0 { Err(Error::Reported) } else { Ok(()) }
}

fn open(
    specs: &Path,
    other: &Path,
    &Diff { target, flavor, .. }: &Diff,
) -> opgen_project::Result<Side<'static>> {
    let options = Options { target, flavor, environment: environment(), ..Options::new(specs, Use::Check) };
    match Revision::named_by(specs)? {
        Some(revision) => Side::open(revision, options),
        None => {
            let mut side = Side::open(Disk, options)?;
            if Revision::named_by(other)?.is_some() {
                side.ignore(revision::never_committed(specs));
            }
            Ok(side)
        }
    }
}
