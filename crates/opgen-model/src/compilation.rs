//! The files of Ascend C and C++ that are compiled together, and what their compiler is told.

use std::sync::Arc;

use opgen_scan::kernel::{CodeFile, Include};

/// The folder of Ascend C sources, within a spec folder.
pub const KERNELS: &str = "kernels";

/// A file of the spec folder's `kernels/`, or one that such a file includes.
#[derive(Debug)]
pub struct KernelFile {
    /// From the spec folder, with `/`, unless an absolute include folder led to it.
    pub path: String,
    pub text: String,
    /// As they are saved, which is how the build gets them.
    pub bytes: Vec<u8>,
    pub code: Arc<CodeFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CompilerOptions {
    /// In the order of the search: the entry's, the project's, and `kernels/`.
    pub include_folders: Vec<String>,
    pub defines: Vec<Define>,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    /// With the parameters of a macro that has some.
    pub name: String,
    pub value: String,
}

#[derive(Debug)]
pub struct Compilation {
    /// Those that were asked for, and then those that they include in any arm of an `#if`.
    pub files: Vec<Arc<KernelFile>>,
    pub options: CompilerOptions,
    /// For an entry with options of its own, what sets its build apart from others of the same source.
    pub mark: Option<String>,
}

impl Compilation {
    /// `None` for a header of CANN's or of the system's.
    pub fn included(&self, includer: &KernelFile, include: &Include) -> Option<&KernelFile> {
        let mut places = include.places(&includer.path, &self.options.include_folders);
        places.find_map(|place| self.files.iter().find(|file| file.path == place)).map(|file| &**file)
    }
}

impl CompilerOptions {
    /// The directives that stand for `defines`.
    pub fn directives(&self) -> String {
        self.defines.iter().map(|Define { name, value }| format!("#define {name} {value}\n")).collect()
    }
}

/// A [plain path](opgen_scan::kernel::plain_path) from the spec folder as one from `kernels/`, if it is inside.
pub fn within_kernels(path: &str) -> Option<&str> {
    path.strip_prefix(KERNELS)?.strip_prefix('/')
}
