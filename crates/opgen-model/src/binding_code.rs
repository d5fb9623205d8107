//! A package's binding: C++ that registers kernels with torch by itself, and what its bodies launch.

use std::collections::HashSet;
use std::sync::Arc;

use crate::cann::Operator;
use crate::{Amendment, Compilation, KernelFault, within_kernels};

/// What a binding's compiler and torch's headers define, as far as that is the same for every build.
pub const BINDING_MACROS: &str = "#define __cplusplus 201703L\n#define TORCH_VERSION_MAJOR 2\n";

#[derive(Debug)]
pub struct BindingCode {
    pub compilation: Arc<Compilation>,
    /// The paths of the files to compile, from the spec folder.
    pub sources: Vec<String>,
    /// The names, with their overloads, of the ops that it has a Meta kernel for.
    pub metas: HashSet<String>,
}

/// What an op's body in the binding launches.
#[derive(Debug, Default)]
pub struct Launches {
    /// Several ops may have the same one.
    pub operators: Vec<Operator>,
    pub kernels: Vec<LaunchedSource>,
}

/// Ascend C that the binding calls, through the source's own launchers or by `ACLRT_LAUNCH_KERNEL`.
#[derive(Debug)]
pub struct LaunchedSource {
    /// Its first file is the source.
    pub compilation: Arc<Compilation>,
    /// The kernels whose `aclrtlaunch_NAME.h` the binding includes.
    pub declared: Vec<DeclaredKernel>,
    pub amendments: Vec<Amendment>,
    pub accepted: Vec<KernelFault>,
}

#[derive(Debug)]
pub struct DeclaredKernel {
    pub name: String,
    /// The type of each parameter, or `None` for a pointer.
    pub parameters: Vec<Option<String>>,
}

impl LaunchedSource {
    pub fn path(&self) -> &str {
        &self.compilation.files[0].path
    }

    /// What its library is named after.
    pub fn library(&self) -> String {
        let path = within_kernels(self.path()).unwrap_or_default();
        format!("binding_{}", path.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }
}
