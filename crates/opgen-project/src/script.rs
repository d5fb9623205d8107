//! Guards a project with `npu_custom.yaml` against the `gen.sh` that an earlier `opgen adopt` left in it.

use std::path::Path;

use opgen_syntax::{Code, Diagnostic, EncodedText, Sources, Span};

use crate::error::{Error, Result};
use crate::source::SpecSource;

pub(crate) const SCRIPT: &str = "gen.sh";
/// The command that deletes too much.
pub(crate) const UNSAFE: &str = r#"rm -rf "$ATEN" "#;
const SOURCES: &str = "torch_npu/csrc/aten";

fn read(source: &dyn SpecSource, root: &Path) -> Result<String> {
    Ok(EncodedText::read(&source.read(&root.join(SCRIPT))?.unwrap_or_default()).code())
}

/// A warning if the project's script still deletes what opgen did not write.
pub(crate) fn check(
    source: &dyn SpecSource,
    root: &Path,
    sources: &mut Sources,
) -> Result<Option<Diagnostic>> {
    let (path, script) = (root.join(SCRIPT), read(source, root)?);
    Ok(script.find(UNSAFE).map(|start| {
        let span =
            Span::new(sources.add(path.display().to_string(), script), start..start + UNSAFE.len() - 1);
        Diagnostic::new(
            Code::StaleAdoption,
            span,
            format!("this deletes hand-written files in {SOURCES} too"),
        )
        .help("run `opgen adopt` again, which replaces these lines")
    }))
}

/// Such a script goes on to delete only if `generate` succeeds, so this fails while a hand-written file would go.
pub(crate) fn guard(source: &dyn SpecSource, root: &Path) -> Result<()> {
    // On its first run it moves the folder aside.
    if !read(source, root)?.contains(UNSAFE) || !source.is_folder(&root.join(SOURCES).join("opgen")) {
        return Ok(());
    }
    let deleted =
        [(SOURCES, ""), ("op_plugin", "OpInterface"), ("op_plugin/ops/opapi", "StructKernelNpuOpApi")];
    for (folder, start) in deleted {
        for name in source.files_in(&root.join(folder))?.unwrap_or_default() {
            let path = root.join(folder).join(&name);
            let is_deleted = start.is_empty() || (name.starts_with(start) && name.ends_with(".cpp"));
            if is_deleted && !opgen_emit::has_banner(&source.read_listed(&path)?) {
                return Err(Error::Failed(format!(
                    "{SCRIPT} would delete {}, which opgen did not write\nnothing was written; run `opgen adopt` \
                     again, which mends the script",
                    path.display()
                )));
            }
        }
    }
    Ok(())
}
