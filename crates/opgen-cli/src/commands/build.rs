//! `opgen build`: generates, and runs the generated build as a user without opgen would.

use std::path::PathBuf;

use clap::Args;
use opgen_build::Request;
use opgen_model::Soc;
use opgen_project::{Options, Result, Use};

use super::generate;
use crate::args::{Selection, one_of};
use crate::cann;

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub selection: Selection,
    /// The output folder [default: as for generate]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The SoC to build for [default: each that the `soc` setting lists]
    #[arg(long, ignore_case = true, value_parser = one_of(Soc::NAMED.into()))]
    pub soc: Option<Soc>,
    /// Only these ops, and those that they need [default: all of a package's, and those of a fork's that have samples]
    #[arg(long, value_name = "OP,...", value_delimiter = ',')]
    pub ops: Vec<String>,
    /// For the host runtime, and not for an NPU
    #[arg(long)]
    pub host: bool,
    /// The Python that has torch and torch-npu [default: python3]
    #[arg(long, value_name = "PY")]
    pub python: Option<PathBuf>,
}

impl Build {
    pub fn request(&self) -> Request {
        let options = Options { out: self.out.clone(), ..self.selection.options(Use::Generate) };
        Request { options, soc: self.soc, ops: self.ops.clone(), official: Vec::new(), for_host: self.host }
    }
}

pub fn run(arguments: &Build) -> Result<()> {
    let request = arguments.request();
    cann::require_matching_calls(&request)?;
    opgen_build::wheels(&request, arguments.python.as_deref(), generate::before_build)
}
