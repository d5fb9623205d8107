//! The files of Ascend C and C++ that are compiled together, and what their compiler is told.

use std::ops::Range;
use std::sync::Arc;

use opgen_scan::kernel::{CodeFile, Include};
use opgen_syntax::Text;

/// The folder of Ascend C sources, within a spec folder.
pub const KERNELS: &str = "kernels";

/// A file of the spec folder's `kernels/`, or one that such a file includes.
#[derive(Debug)]
pub struct KernelFile {
    /// It starts at the spec folder and uses `/`, unless an absolute include folder led to the file.
    pub path: String,
    pub text: String,
    /// The build gets these bytes, whatever their encoding.
    pub bytes: Vec<u8>,
    pub code: Arc<CodeFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CompilerOptions {
    /// They are searched in order: the entry's, the project's, and `kernels/`.
    pub include_folders: Vec<String>,
    pub defines: Vec<Define>,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    /// For a macro with parameters, it includes those.
    pub name: String,
    pub value: String,
}

#[derive(Debug)]
pub struct Compilation {
    /// The sources come first, and then the files that they include in any arm of an `#if`.
    pub files: Vec<Arc<KernelFile>>,
    pub options: CompilerOptions,
    /// If the entry has options of its own, this hash sets its build apart from others of the same source.
    pub mark: Option<String>,
}

/// An edit to the build's copy of a file, without which a device would run a kernel otherwise than the host does.
#[derive(Clone, Debug)]
pub struct Amendment {
    /// It starts at the spec folder.
    pub path: String,
    pub range: Range<usize>,
    pub text: String,
}

impl Compilation {
    /// Puts `text` in the place of a token. It is `None` unless one of the files spells the token out.
    pub(crate) fn amendment(&self, token: &Text, text: String) -> Option<Amendment> {
        let span = token.span();
        let file = self.files.iter().find(|file| file.code.id == span.file)?;
        (file.text.get(span.range()) == Some(token.as_str())).then(|| Amendment {
            path: file.path.clone(),
            range: span.range(),
            text,
        })
    }

    /// Returns `None` for a header of CANN's or of the system's.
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

/// Turns a [plain path](opgen_scan::kernel::plain_path) from the spec folder into one from `kernels/`, if it lies
/// there.
pub fn within_kernels(path: &str) -> Option<&str> {
    path.strip_prefix(KERNELS)?.strip_prefix('/')
}
