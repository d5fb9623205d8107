//! What a caller asks of a build, and what it gets.

use std::path::PathBuf;

use opgen_model::{Soc, Version};
use opgen_project::{Error, Options, Project, Result};

use crate::python::Python;

pub struct Request {
    pub options: Options,
    /// If this is `None`, the build is for each SoC that the settings list.
    pub soc: Option<Soc>,
    /// If this is empty, all of a package's ops are built, or those of a fork's ops that have samples.
    pub ops: Vec<String>,
    /// The official ops to build from a checkout, by their full names. With any, `ops` has no default.
    pub official: Vec<String>,
    pub for_host: bool,
}

/// How much of an op is going to be run. In a checkout, each derivative is one more file to compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passes {
    Forward,
    Both,
}

/// Ops that a Python can import.
pub struct Built {
    /// The folder to put on `PYTHONPATH`.
    pub site: PathBuf,
    /// Importing this module registers the ops.
    pub module: String,
    /// The ops are in `torch.ops.<namespace>`.
    pub namespace: String,
    /// The folder of their generated tests, if they have any.
    pub tests: PathBuf,
    /// Each op that was asked for and could not be built, with the reason. An official op's name starts with `aten::`.
    pub unbuilt: Vec<(String, String)>,
}

impl Request {
    pub fn builds_ops(&self, project: &Project) -> bool {
        !project.spec.target.is_fork() || self.builds_fork_ops()
    }

    /// For an NPU, a fork's ops are compiled by torch_npu's build, unless some are named.
    pub(crate) fn builds_fork_ops(&self) -> bool {
        self.for_host || !self.ops.is_empty()
    }

    /// The version whose ops are built: the installed one, or the nearest that the specs list, unless the user chose.
    pub fn version(&self, project: &Project, python: &Python) -> Version {
        let installed = python.torch_version().filter(|_| self.options.torch.is_none());
        let Some(installed) = installed else { return project.torch };
        let nearest = project.spec.timeline.nearest(installed);
        // A fork's sources choose by the version too, so in a checkout it has to be that of the headers that they get.
        let suits_checkout = project.checkout.is_some() && nearest == installed;
        if project.is_torch_chosen && !suits_checkout { project.torch } else { nearest }
    }

    /// The word for the kind of build, in messages and in the names of folders.
    pub(crate) fn kind(&self) -> &'static str {
        if self.for_host { "host" } else { "device" }
    }
}

impl Built {
    pub fn require_all(&self) -> Result<()> {
        require_none(&self.unbuilt)
    }
}

/// Names each op that was not built, and fails if there is one.
pub(crate) fn require_none(unbuilt: &[(String, String)]) -> Result<()> {
    for (op, reason) in unbuilt {
        log::error!("`{op}` was not built: {reason}");
    }
    if unbuilt.is_empty() { Ok(()) } else { Err(Error::Reported) }
}
