//! Reads the files that `generate` does not need: a fork's hand-written code, API pages, and CANN's headers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use opgen_drift::{Fork, List};
use opgen_emit::{has_banner, is_reference_output};
use opgen_model::public_api::{ALLOWLIST, SCHEMAS};
use opgen_model::{Model, public_api};
use opgen_syntax::{Diagnostics, EncodedText, FileId, Sources};

use crate::checkout::{self, METAS};
use crate::error::{Error, Result};
use crate::source::SpecSource;

/// A fork's C++, Meta functions and docstrings.
pub fn code(
    source: &dyn SpecSource,
    root: &Path,
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Fork> {
    let mut fork = Fork::default();
    for file in source.files_in(&root.join("op_plugin"))?.unwrap_or_default() {
        let path = format!("op_plugin/{file}");
        let files = match path.rsplit_once('/') {
            Some((METAS, name)) if name.ends_with(".py") => &mut fork.metas,
            _ if path.ends_with(".cpp") && !file.starts_with("third_party/") => &mut fork.cpp,
            _ => continue,
        };
        let is_hand_written = |bytes: &[u8]| !has_banner(bytes) && !is_reference_output(&path, bytes);
        files.extend(add(source, &root.join(&path), is_hand_written, sources, faults)?);
    }
    fork.docs = add(source, &root.join(checkout::DOCS), |_| true, sources, faults)?;
    Ok(fork)
}

/// Reads a fork's hand-written [`code`], and its two JSON files.
pub fn fork(
    source: &dyn SpecSource,
    root: &Path,
    spec: &Model,
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Fork> {
    let mut fork = code(source, root, sources, faults)?;
    // What cannot be merged is for `generate` to report.
    let texts = checkout::is_adopted(source, root).then(|| checkout::public_api(source, root)).transpose()?;
    let merged = texts
        .and_then(|texts| public_api::merge(spec, &texts).ok())
        .map_or(Vec::new(), |merged| merged.files);
    for (path, list) in [(ALLOWLIST, &mut fork.allowlist), (SCHEMAS, &mut fork.schemas)] {
        let merged = merged
            .iter()
            .find(|(merged, _)| *merged == path)
            .map(|(_, text)| sources.add(path, text.replace("\r\n", "\n")));
        *list = add(source, &root.join(path), |_| true, sources, faults)?.map(|file| List { file, merged });
    }
    Ok(fork)
}

/// The hand-written Markdown files, at any depth. One folder may lie within another.
pub fn pages(
    source: &dyn SpecSource,
    folders: impl Iterator<Item = PathBuf>,
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Vec<FileId>> {
    let mut paths = BTreeSet::new();
    for folder in folders.filter(|folder| source.is_folder(folder)) {
        let files = source.files_in(&folder)?.unwrap_or_default();
        paths.extend(files.iter().filter(|file| file.ends_with(".md")).map(|file| folder.join(file)));
    }
    let distinct = paths.iter().unique_by(|path| source.real_path(path));
    distinct
        .filter_map(|path| add(source, path, |bytes| !has_banner(bytes), sources, faults).transpose())
        .collect()
}

/// The headers, at any depth, that may declare a kernel.
pub fn headers(
    source: &dyn SpecSource,
    folders: &[PathBuf],
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Vec<FileId>> {
    let declares_kernel = |bytes: &[u8]| EncodedText::read(bytes).text().contains("GetWorkspaceSize");
    let mut headers = Vec::new();
    for folder in folders {
        let files = source
            .files_in(folder)?
            .ok_or_else(|| Error::CannotRun(format!("{} is not a folder", folder.display())))?;
        let before = headers.len();
        for file in files.iter().filter(|file| file.ends_with(".h") || file.ends_with(".hpp")) {
            headers.extend(add(source, &folder.join(file), declares_kernel, sources, faults)?);
        }
        if headers.len() == before {
            return Err(Error::CannotRun(format!(
                "no header under {} declares an `aclnn*GetWorkspaceSize`",
                folder.display()
            )));
        }
    }
    Ok(headers)
}

pub fn add(
    source: &dyn SpecSource,
    path: &Path,
    is_wanted: impl Fn(&[u8]) -> bool,
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Option<FileId>> {
    let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
    let bytes = source.read(path)?.filter(|bytes| is_wanted(bytes));
    Ok(bytes.and_then(|bytes| sources.add_code(&name, &bytes, faults)))
}
