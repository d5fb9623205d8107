//! What surrounds a spec folder that is a fork's `op_plugin/config`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use opgen_emit::{Features, Generator, HandWritten, has_banner};
use opgen_scan::{cpp, python};

use crate::disk;
use crate::failure::Failure;

pub const SPECS: &str = "op_plugin/config";
pub const SCRIPT: &str = "gencode.sh";
pub const DOCS: &str = "codegen/templates/_op_plugin_docs.py";

/// The root of the checkout whose `op_plugin/config` this is.
pub fn root_of(specs: &Path) -> Option<PathBuf> {
    let root = parent(&parent(specs));
    let is_config = specs.canonicalize().is_ok_and(|path| path.ends_with(SPECS));
    (is_config && is_root(&root)).then_some(root)
}

pub fn is_root(folder: &Path) -> bool {
    [SCRIPT, "op_plugin/CMakeLists.txt"].iter().any(|sign| folder.join(sign).is_file())
}

pub fn is_adopted(root: &Path) -> bool {
    root.join(Generator::LEDGER).exists()
}

/// The text of each file that merging into the fork's JSON files reads.
pub fn public_api(root: &Path) -> Result<BTreeMap<&'static str, String>, Failure> {
    let mut texts = BTreeMap::new();
    for path in Generator::PUBLIC_API_INPUTS {
        texts.extend(disk::read_text(&root.join(path))?.map(|text| (path, text)));
    }
    Ok(texts)
}

/// The folder above, in as few words as the user gave, since it appears in messages.
pub fn parent(path: &Path) -> PathBuf {
    match (path.components().next_back(), path.parent()) {
        (Some(Component::Normal(_)), Some(parent)) if parent.as_os_str().is_empty() => PathBuf::from("."),
        (Some(Component::Normal(_)), Some(parent)) => parent.to_owned(),
        (Some(Component::CurDir), _) => PathBuf::from(".."),
        _ => path.join(".."),
    }
}

pub fn features(root: &Path, dvm_switch: bool) -> Features {
    Features::detect(|path| disk::read_text(&root.join(path)).ok().flatten(), dvm_switch)
}

/// The hand-written code under `root`, and the ATB sources beside `specs`.
pub fn hand_written(root: &Path, specs: &Path) -> Result<HandWritten, Failure> {
    let metas = sources_in(&root.join("op_plugin/python/meta"), "py")?.unwrap_or_default();
    let docs = disk::read_text(&root.join(DOCS))?.unwrap_or_default();
    let atb = sources_in(&parent(specs).join("ops/atb"), "cpp")?.filter(|sources| !sources.is_empty());
    Ok(HandWritten {
        csrc: Vec::new(),
        metas: metas.iter().flat_map(|source| python::meta_registrations(source)).collect(),
        docstrings: python::docstrings(&docs).into_iter().collect(),
        atb_definitions: atb
            .map(|sources| sources.iter().flat_map(|source| cpp::definitions(source)).collect()),
    })
}

/// The text of each file in `folder` that no generator wrote.
fn sources_in(folder: &Path, extension: &str) -> Result<Option<Vec<String>>, Failure> {
    let Some(paths) = disk::list(folder)? else { return Ok(None) };
    let mut sources = Vec::new();
    for path in paths.iter().filter(|path| {
        path.extension().is_some_and(|found| found == extension) && !path.ends_with("AtbOpsInterface.cpp")
    }) {
        sources.extend(disk::read_text(path)?.filter(|source| !has_banner(source.as_bytes())));
    }
    Ok(Some(sources))
}
