//! What a spec folder's files are called: as in op-plugin, or as in its example of an extension, `aclnn_extension`.

use std::path::{Path, PathBuf};

use opgen_model::{Package, SpecFile};

use crate::error::Result;
use crate::source::SpecSource;
use crate::starter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecLayout {
    OpPlugin,
    /// The spec folder is the root of a package's project, whose ops are in `torch.ops.npu`.
    NpuCustom,
}

impl SpecLayout {
    /// What any layout calls the file, op-plugin's name first.
    pub fn names(file: SpecFile) -> [&'static str; 2] {
        [Self::OpPlugin, Self::NpuCustom].map(|layout| layout.name(file))
    }

    pub fn of(source: &dyn SpecSource, specs: &Path) -> Self {
        let is_there = |layout: Self| source.is_file(&layout.path(specs, SpecFile::Functions));
        if !is_there(Self::OpPlugin) && is_there(Self::NpuCustom) { Self::NpuCustom } else { Self::OpPlugin }
    }

    pub fn name(self, file: SpecFile) -> &'static str {
        match (self, file) {
            (Self::NpuCustom, SpecFile::Functions) => "npu_custom.yaml",
            (Self::NpuCustom, SpecFile::Derivatives) => "npu_custom_derivatives.yaml",
            _ => file.name(),
        }
    }

    pub fn path(self, specs: &Path, file: SpecFile) -> PathBuf {
        specs.join(self.name(file))
    }

    /// The folder of hand-written bodies, within the spec folder.
    pub(crate) fn bodies(self) -> &'static str {
        match self {
            Self::OpPlugin => "csrc",
            Self::NpuCustom => "op_plugin/ops",
        }
    }

    /// Whether a file of that folder belongs in the library of ops. torch_npu's generator leaves its adapters there,
    /// and a Python module needs the project's own build.
    pub(crate) fn is_body(self, name: &str, text: &str) -> bool {
        self == Self::OpPlugin || !(self.is_generators(name) || text.contains("PYBIND11_MODULE("))
    }

    pub(crate) fn is_generators(self, name: &str) -> bool {
        self == Self::NpuCustom && name.starts_with("opapi/StructKernelNpuOpApi")
    }

    /// The text of the settings that the layout stands for.
    pub(crate) fn implied_settings(self, source: &dyn SpecSource, specs: &Path) -> Result<Option<String>> {
        if self == Self::OpPlugin {
            return Ok(None);
        }
        let settings = starter::extension_settings(Package::TORCH_NPU);
        Ok(Some(format!("{settings}package: {}\n", package(source, specs)?)))
    }
}

/// The project's Python package: its only one, or else the one that is named after its folder.
fn package(source: &dyn SpecSource, root: &Path) -> Result<String> {
    let name_of = |path: &Path| {
        let name = path.file_name()?.to_str()?.replace('-', "_");
        (opgen_syntax::is_identifier(&name) && name != "test" && starter::is_free(&name)).then_some(name)
    };
    let folders = source.list(root)?.unwrap_or_default();
    let packages = folders.iter().filter(|folder| source.is_file(&folder.join("__init__.py")));
    let names: Vec<String> = packages.filter_map(|folder| name_of(folder)).collect();
    Ok(match &names[..] {
        [only] => only.clone(),
        _ => {
            source.real_path(root).and_then(|root| name_of(&root)).unwrap_or_else(|| "npu_custom".to_owned())
        }
    })
}
