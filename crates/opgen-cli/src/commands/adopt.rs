//! `opgen adopt`.

use clap::Args;

use crate::failure::Failure;

#[derive(Args)]
pub struct Adopt {}

pub fn run(_: &Adopt) -> Result<(), Failure> {
    Err(Failure::Trouble("this build has no `adopt`".to_owned()))
}
