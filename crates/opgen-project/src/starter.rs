//! What a project starts with, whether `opgen new` makes it or an import does.

use opgen_model::{Folder, Purpose, SpecFile};
use opgen_syntax::Sources;

/// The versions for which torch-npu has what an extension needs.
pub const TORCH_VERSIONS: &str = "[v2.7, v2.8, v2.9, v2.10, v2.11, v2.12, v2.13, v2.14]";

/// The text of an extension's `opgen.yaml`.
pub fn extension_settings(namespace: &str) -> String {
    // A package's name cannot start with an underscore.
    let package =
        namespace.strip_prefix("_C").map(|rest| format!("package: custom{rest}\n")).unwrap_or_default();
    format!("target: extension\nnamespace: {namespace}\n{package}")
}

/// The text of a functions file with no ops.
pub(crate) fn no_functions() -> String {
    format!("all_version: {TORCH_VERSIONS}\n")
}

/// Whether the checks accept this as an extension's namespace.
pub fn is_free(namespace: &str) -> bool {
    let mut folder = Folder::default();
    let texts = [(SpecFile::Functions, no_functions()), (SpecFile::Settings, extension_settings(namespace))];
    texts.into_iter().for_each(|(file, text)| folder.insert(file, String::new(), text.into_bytes()));
    opgen_model::load(&folder, Purpose::default(), &mut Sources::default()).spec.is_ok()
}
