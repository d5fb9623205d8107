//! `opgen diff`.

use clap::Args;

use crate::failure::Failure;

#[derive(Args)]
pub struct Diff {}

pub fn run(_: &Diff) -> Result<(), Failure> {
    Err(Failure::Trouble("this build has no `diff`".to_owned()))
}
