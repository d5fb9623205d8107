//! What surrounds a spec folder that is a fork's `op_plugin/config`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use opgen_emit::{ForkSource, has_banner, is_reference_path};
use opgen_model::{HandWritten, public_api};
use opgen_scan::{cpp, python};

use crate::error::Result;
use crate::source::SpecSource;

pub const SPECS: &str = "op_plugin/config";
pub const SCRIPT: &str = "gencode.sh";
pub const METAS: &str = "op_plugin/python/meta";
pub const PAGES: &str = "docs";
pub const DOCS: &str = "codegen/templates/_op_plugin_docs.py";

/// The root of the checkout whose `op_plugin/config` this is.
pub fn root_of(source: &dyn SpecSource, specs: &Path) -> Option<PathBuf> {
    let root = source.parent(&source.parent(specs));
    let is_config = source.real_path(specs).is_some_and(|path| path.ends_with(SPECS));
    (is_config && is_root(source, &root)).then_some(root)
}

pub fn is_root(source: &dyn SpecSource, folder: &Path) -> bool {
    [SCRIPT, "op_plugin/CMakeLists.txt"].iter().any(|sign| source.is_file(&folder.join(sign)))
}

pub fn is_adopted(source: &dyn SpecSource, root: &Path) -> bool {
    source.exists(&root.join(public_api::LEDGER))
}

/// The text of each file that merging into the fork's JSON files reads.
pub fn public_api(source: &dyn SpecSource, root: &Path) -> Result<BTreeMap<&'static str, String>> {
    let mut texts = BTreeMap::new();
    for path in public_api::INPUTS {
        texts.extend(source.read_text(&root.join(path))?.map(|text| (path, text)));
    }
    Ok(texts)
}

/// The hand-written code under `root`, and the ATB sources beside `specs`.
pub fn hand_written(source: &dyn SpecSource, root: &Path, specs: &Path) -> Result<HandWritten> {
    let metas = sources_in(source, &root.join(METAS), "py")?.unwrap_or_default();
    let docs = source.read_text(&root.join(DOCS))?.unwrap_or_default();
    let atb =
        sources_in(source, &source.parent(specs).join("ops/atb"), "cpp")?.filter(|texts| !texts.is_empty());
    Ok(HandWritten {
        metas: metas.iter().flat_map(|text| python::meta_registrations(text)).collect(),
        docstrings: python::docstring_mentions(&docs).into_iter().map(|(op, _)| op.name).collect(),
        atb_definitions: atb.map(|texts| texts.iter().flat_map(|text| cpp::definitions(text)).collect()),
        ..HandWritten::default()
    })
}

/// The functions that have a hand-written page in `folder`.
pub fn documented(source: &dyn SpecSource, folder: &Path) -> Result<HashSet<String>> {
    let pages = sources_in(source, folder, "md")?.unwrap_or_default();
    Ok(pages.iter().flat_map(|page| opgen_drift::functions_in_page(page)).map(str::to_owned).collect())
}

/// The hand-written C++ that torch_npu's build compiles into its own library. The bodies in the spec
/// folder's `csrc/` come last, so that they count only where the fork has no other.
pub fn fork_sources(source: &dyn SpecSource, root: &Path) -> Result<Vec<ForkSource>> {
    written_by_hand(source, root, |path| [".cpp", ".cc", ".cxx"].iter().any(|ending| path.ends_with(ending)))
}

/// The files under `op_plugin` whose paths are wanted, except those that are generated or built apart.
pub(crate) fn written_by_hand(
    source: &dyn SpecSource,
    root: &Path,
    is_wanted: fn(&str) -> bool,
) -> Result<Vec<ForkSource>> {
    const ELSEWHERE: [&str; 4] = ["atb", "dvm", "kernels", "third_party"];
    let is_source = |path: &String| {
        is_wanted(path) && !path.split('/').any(|part| ELSEWHERE.contains(&part)) && !is_reference_path(path)
    };
    let paths = source.files_in(&root.join("op_plugin"))?.unwrap_or_default();
    let mut paths: Vec<String> =
        paths.iter().map(|path| format!("op_plugin/{path}")).filter(is_source).collect();
    paths.sort_by_key(|path| path.starts_with(SPECS));
    let mut sources = Vec::new();
    for path in paths {
        let text = source.read_text(&root.join(&path))?.filter(|text| !has_banner(text.as_bytes()));
        sources.extend(text.map(|text| ForkSource { path, text }));
    }
    Ok(sources)
}

/// The text of each file in `folder` that no generator wrote.
fn sources_in(source: &dyn SpecSource, folder: &Path, extension: &str) -> Result<Option<Vec<String>>> {
    let Some(paths) = source.list(folder)? else { return Ok(None) };
    let mut texts = Vec::new();
    for path in paths.iter().filter(|path| {
        path.extension().is_some_and(|found| found == extension) && !path.ends_with("AtbOpsInterface.cpp")
    }) {
        texts.extend(source.read_text(path)?.filter(|text| !has_banner(text.as_bytes())));
    }
    Ok(Some(texts))
}
