//! The C++ of `runtime/` that generated code is built on. A project gets only what it includes.

use crate::embedded::runtime_folder;
use crate::file::{File, includes};

/// Copies into `ROOT/opgen` the files of `folder` that `code` includes as `opgen/NAME`, directly or not. A header
/// brings along the source of the same name.
pub(crate) fn included_by(code: &[File], folder: &str, root: &str) -> Vec<File> {
    let in_root = code.iter().filter(|file| file.path.starts_with(root));
    let mut pending: Vec<String> = in_root.flat_map(|file| file.needs.support.iter().cloned()).collect();
    let (mut unused, mut files) = (runtime_folder(folder), Vec::new());
    while let Some(header) = pending.pop() {
        let source = header.replace(".h", ".cpp");
        for (name, text) in unused.extract_if(.., |(name, _)| *name == header || *name == source) {
            pending.extend(includes(text).map(|path| path.trim_start_matches("opgen/").to_owned()));
            files.push(File::new(format!("{root}/opgen/{name}"), text));
        }
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    files
}
