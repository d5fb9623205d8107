//! The C++ of `runtime/` that generated code is built on. A project gets only what it includes.

use crate::embedded::runtime_folder;
use crate::file::File;

/// The files of `folder` that `code` includes as `opgen/NAME`, directly or not, to stand in `ROOT/opgen`.
/// A header brings the source of its name.
pub(crate) fn included_by(code: &[File], folder: &str, root: &str) -> Vec<File> {
    let is_in_root = |file: &&File| file.path.starts_with(root);
    let mut pending: Vec<String> = code
        .iter()
        .filter(is_in_root)
        .flat_map(File::includes)
        .filter_map(|path| Some(path.rsplit_once("opgen/")?.1.to_owned()))
        .collect();
    let (mut unused, mut files) = (runtime_folder(folder), Vec::new());
    while let Some(header) = pending.pop() {
        let source = header.replace(".h", ".cpp");
        for (name, text) in unused.extract_if(.., |(name, _)| *name == header || *name == source) {
            let file = File::new(format!("{root}/opgen/{name}"), text);
            pending.extend(file.includes().map(|path| path.trim_start_matches("opgen/").to_owned()));
            files.push(file);
        }
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    files
}
