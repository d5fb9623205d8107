//! What the specs are for, which decides where their ops live and what they are called.

use std::sync::Arc;

use crate::{BindingCode, Section, TargetKind};

#[derive(Clone, Debug)]
pub enum Target {
    /// A fork of op-plugin, which becomes part of torch_npu.
    Fork,
    /// A wheel of its own.
    Package(Package),
}

#[derive(Clone, Debug)]
pub struct Package {
    /// It is the same in `torch.ops` and in C++.
    pub namespace: String,
    pub name: String,
    pub version: String,
    pub binding: Option<Arc<BindingCode>>,
}

impl Package {
    /// torch_npu's own namespace in `torch.ops`.
    pub const TORCH_NPU: &str = "npu";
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

    pub fn binding(&self) -> Option<&BindingCode> {
        match self {
            Self::Fork => None,
            Self::Package(package) => package.binding.as_deref(),
        }
    }

    /// Whether the entries of a section mean anything here.
    pub fn takes(&self, section: Section) -> bool {
        self.is_fork() || section == Section::Custom
    }

    /// The C++ namespace of adapters and hand-written bodies.
    pub fn cpp_namespace(&self) -> &str {
        match self {
            Self::Package(package) if !self.is_in_torch_npu() => &package.namespace,
            Self::Package(_) | Self::Fork => "op_api",
        }
    }

    /// Whether the ops are in `torch.ops.npu`. They are then named as torch_npu's generator names them, in C++ and
    /// in Python.
    pub fn is_in_torch_npu(&self) -> bool {
        match self {
            Self::Fork => true,
            Self::Package(package) => package.namespace == Package::TORCH_NPU,
        }
    }

    /// The target whose names the C++ functions have.
    pub fn naming(&self) -> TargetKind {
        if self.is_in_torch_npu() { TargetKind::OpPlugin } else { TargetKind::Extension }
    }
}
