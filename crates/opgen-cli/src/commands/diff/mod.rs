//! `opgen diff`. Two spec folders are compared as checked data, one torch version at a time, so how
//! they are written down makes no difference.

mod change;
mod code;
mod compare;
mod entry;
mod markdown;
mod package;
mod plain;
mod revision;
mod side;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use opgen_model::{Flavor, Target};

use crate::args::{Selection, one_of};
use crate::failure::Failure;
use crate::terminal;
use side::Side;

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
    #[arg(long, value_parser = one_of(Target::NAMED.into()))]
    pub target: Option<Target>,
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

pub fn run(arguments: &Diff) -> Result<(), Failure> {
    let open = |specs: &PathBuf| {
        let Diff { target, flavor, .. } = *arguments;
        Side::open(Selection { specs: specs.clone(), torch: None, target, flavor })
    };
    let (old, new) = (open(&arguments.old)?, open(&arguments.new)?);
    let review = compare::review(old.into_baseline()?, new)?;
    terminal::print(&match arguments.format {
        DiffFormat::Human => plain::human(&review),
        DiffFormat::Markdown => markdown::render(&review),
        DiffFormat::Json => plain::json(&review),
    })?;
    if review.breaking() > 0 { Err(Failure::Reported) } else { Ok(()) }
}
