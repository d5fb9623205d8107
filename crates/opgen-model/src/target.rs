//! What the specs are for, which decides where their ops live and what they are called.

use crate::{Section, TargetKind};

#[derive(Clone, Debug)]
pub enum Target {
    /// A fork of op-plugin, which becomes part of torch_npu.
    Fork,
    /// A wheel of its own.
    Package(Package),
}

/// The names of a package.
#[derive(Clone, Debug)]
pub struct Package {
    /// In `torch.ops`, and in C++.
    pub namespace: String,
    pub name: String,
    pub version: String,
}

impl Target {
    pub fn kind(&self) -> TargetKind {
        match self {
            Self::Fork => TargetKind::OpPlugin,
            Self::Package(_) => TargetKind::Extension,
        }
    }

    pub fn is_fork(&self) -> bool {
        matches!(self, Self::Fork)
    }

    /// Whether the entries of a section mean anything here.
    pub fn takes(&self, section: Section) -> bool {
        self.is_fork() || section == Section::Custom
    }

    /// The C++ namespace of adapters and hand-written bodies.
    pub fn cpp_namespace(&self) -> &str {
        match self {
            Self::Fork => "op_api",
            Self::Package(package) => &package.namespace,
        }
    }
}
