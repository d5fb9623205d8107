//! Guards a project with `npu_custom.yaml` against the `gen.sh` that an earlier `opgen adopt` left in it.

use std::path::{Path, PathBuf};

use opgen_syntax::{Code, Diagnostic, EncodedText, Sources, Span};

use crate::error::{Error, Result};
use crate::source::SpecSource;

pub(crate) const SCRIPT: &str = "gen.sh";
/// The command that deletes too much.
pub(crate) const UNSAFE: &str = r#"rm -rf "$ATEN" "#;
const SOURCES: &str = "torch_npu/csrc/aten";

/// A warning if the project's script still deletes what opgen did not write.
pub(crate) fn check(
    source: &dyn SpecSource,
    root: &Path,
    sources: &mut Sources,
) -> Result<Option<Diagnostic>> {
    let path = root.join(SCRIPT);
    let script = EncodedText::read(&source.read(&path)?.unwrap_or_default()).code();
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
    if !source.read_text(&root.join(SCRIPT))?.is_some_and(|script| script.contains(UNSAFE)) {
        return Ok(());
    }
    // On its first run it moves the folder aside.
    let has_run = source.is_folder(&root.join(SOURCES).join("opgen"));
    let deleted =
        [(SOURCES, ""), ("op_plugin", "OpInterface"), ("op_plugin/ops/opapi", "StructKernelNpuOpApi")];
    let mut at_risk: Vec<PathBuf> = Vec::new();
    for (folder, start) in deleted.into_iter().filter(|_| has_run) {
        let names = source.files_in(&root.join(folder))?.unwrap_or_default();
        let is_deleted =
            |name: &String| start.is_empty() || (name.starts_with(start) && name.ends_with(".cpp"));
        for path in names.into_iter().filter(is_deleted).map(|name| root.join(folder).join(name)) {
            at_risk.extend((!opgen_emit::has_banner(&source.read_listed(&path)?)).then_some(path));
        }
    }
    at_risk.first().map_or(Ok(()), |path| {
        Err(Error::Failed(format!(
            "{SCRIPT} would delete {}, which opgen did not write\nnothing was written; run `opgen adopt` again, \
             which mends the script",
            path.display()
        )))
    })
}
