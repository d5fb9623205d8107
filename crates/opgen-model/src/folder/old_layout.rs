//! Recognises specs in a layout that op-plugin no longer uses. Read as today's, each entry would be an error.

use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Span};

use super::SpecFile;

const REMEDY: &str = "opgen needs op-plugin 7.1 or later; update the fork, or convert the file";

/// The one diagnostic for a file in an old layout.
pub(super) fn check(file: SpecFile, root: &Node) -> Option<Diagnostic> {
    let (span, sign, conversion) = match file {
        SpecFile::Functions => (
            impl_ns(root)?,
            "its entries have `impl_ns`",
            "list the torch versions in `all_version`, and write `impl_ns: op_api` as `op_api: all_version`",
        ),
        SpecFile::Derivatives => (
            root.as_list()?.first()?.get("name")?.span,
            "it is a bare list",
            "list the torch versions in `all_version`, put the entries under `backward`, and give each a `version`",
        ),
        _ => return None,
    };
    let message = format!("this file is laid out as before op-plugin 7.1: {sign}");
    Some(Diagnostic::new(Code::OldLayout, span, message).help(format!("{REMEDY}:\n{conversion}")))
}

/// Finds the first `impl_ns`. If some entry names its versions, the file is current and that key is only a leftover.
fn impl_ns(root: &Node) -> Option<Span> {
    let entries = root.as_map()?.iter().filter_map(|(_, section)| section.as_list()).flatten();
    let mut keys = entries.filter_map(Node::as_map).flatten().map(|(key, _)| key);
    let is_current = keys.clone().any(|key| matches!(key.as_str(), "op_api" | "acl_op"));
    (!is_current).then(|| Some(keys.find(|key| key.as_str() == "impl_ns")?.span()))?
}
