//! Reads a whole package's folder: its operators, its binding, and the files that those need.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
use opgen_import::{Import, OperatorFolder, Package, Tree};
use opgen_model::cann::prototype::Prototype;
use opgen_model::{Folder, KERNELS, SpecFile, Surroundings};
use opgen_scan::kernel::{CodeFile, plain_path};
use opgen_syntax::{Code, Diagnostics, EncodedText, FileId, Severity, Sources};

use super::Offer;
use super::operator_project::{in_kernels, is_aside};
use crate::error::Result;
use crate::project::is_cpp;
use crate::report::Report;
use crate::source::SpecSource;

/// By its path from the tree's folder, what diagnostics call each file, and its bytes.
struct Files {
    home: String,
    by_path: BTreeMap<String, (String, Vec<u8>)>,
}

impl Surroundings for Files {
    fn read(&self, path: &str) -> Option<(String, Vec<u8>)> {
        self.by_path.get(path.strip_prefix(&self.home)?.strip_prefix('/')?).cloned()
    }

    fn is_folder(&self, _: &str) -> bool {
        true
    }
}

/// The bytes of the `pending` files, and of those set `aside` that they include by a path which leads there.
fn with_included(
    source: &dyn SpecSource,
    folder: &Path,
    mut pending: Vec<String>,
    mut aside: Vec<String>,
) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut found = BTreeMap::new();
    while let Some(name) = pending.pop() {
        let bytes = source.read_listed(&folder.join(&name))?;
        for include in CodeFile::new(FileId::default(), &EncodedText::read(&bytes).code()).includes {
            let beside = include.places(&name, &[]).next();
            let names_the_folder = is_aside(&include.name);
            pending.extend(aside.extract_if(.., |other| {
                beside.as_ref() == Some(other)
                    || (names_the_folder && Path::new(other).ends_with(&include.name))
            }));
        }
        found.insert(name, bytes);
    }
    Ok(found)
}

/// It is `None` if the folder is one operator's project, or nothing that opgen knows.
pub(super) fn read(
    source: &dyn SpecSource,
    path: &Path,
    specs: &Path,
) -> Result<Option<(Option<Offer>, Report)>> {
    let in_place = in_kernels(source, path, specs);
    let real = source.real_path(path).unwrap_or_else(|| path.to_owned());
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c), "_");
    let mut files =
        Files { home: in_place.clone().unwrap_or(format!("{KERNELS}/{plain}")), by_path: BTreeMap::new() };
    let (mut report, mut faults, mut ids) = (Report::default(), Diagnostics::default(), Vec::new());
    // The specs may lie within the tree, with copies from an earlier import.
    let own = source.real_path(specs).and_then(|specs| Some(specs.strip_prefix(&real).ok()?.to_owned()));
    let all = source.files_in(path)?.unwrap_or_default();
    // An operator counts wherever its folder is, but for one that lies within another's.
    let homes: BTreeSet<&str> = all.iter().filter_map(|name| Some(&name[..name.find("op_host/")?])).collect();
    let is_foreign = |name: &&String| own.as_ref().is_none_or(|own| !Path::new(name).starts_with(own));
    let (aside, wanted) = (all.iter().filter(|name| is_cpp(name)).filter(is_foreign).cloned())
        .partition(|name| is_aside(homes.iter().find_map(|home| name.strip_prefix(home)).unwrap_or(name)));
    for (name, bytes) in with_included(source, path, wanted, aside)? {
        let shown = path.join(&name).display().to_string();
        if !opgen_emit::has_banner(&bytes) {
            // A fault in a file's encoding is reported if the file comes in.
            ids.extend(
                report
                    .sources
                    .add_code(&shown, &bytes, &mut Diagnostics::default())
                    .map(|id| (name.clone(), id)),
            );
            files.by_path.insert(name, (shown, bytes));
        }
    }
    let tree = Tree::new(ids.into_iter(), &report.sources);
    let offers = tree.offers();
    let folders: BTreeMap<_, _> =
        tree.operators.iter().map(|it| (it.clone(), tree.of_operator(it, &offers))).collect();
    let binding = tree.binding(&offers);
    if binding.is_none() && folders.keys().all(String::is_empty) {
        return Ok(None);
    }

    let mut package = Package {
        home: files.home.clone(),
        operators: Vec::new(),
        binding,
        aclnn_homes: Vec::new(),
        left_out: BTreeMap::new(),
    };
    for source in tree.compiled() {
        let folder = ["/op_api/", "/op_host/"]
            .iter()
            .filter_map(|part| source.find(part))
            .min()
            .map_or("", |at| &source[..at]);
        for name in tree.aclnn_entries([source].into_iter()) {
            package.aclnn_homes.push((name.to_owned(), folder.to_owned()));
            if !folders.contains_key(folder) {
                package
                    .left_out
                    .insert(folder.to_owned(), "it has an aclnn entry, and no Ascend C operator".to_owned());
            }
        }
    }
    let settings = source.read(&specs.join(SpecFile::Settings.name()))?;
    for (path, (included, shared)) in &folders {
        let includes: Vec<String> = included.folders.iter().map(|it| package.from_specs(it)).collect();
        match prototypes(&files, &package.from_specs(path), &included.files, &includes, settings.clone()) {
            Ok((prototypes, omitted)) => {
                package.left_out.extend(omitted.map(|reason| (format!("part of {path}"), reason)));
                package.operators.push(OperatorFolder {
                    path: path.clone(),
                    includes: included.folders.clone(),
                    shared_sources: shared.clone(),
                    prototypes,
                });
            }
            Err(reason) => _ = package.left_out.insert(path.clone(), reason),
        }
    }
    package.follow_joined_names();
    let unlaunched: Vec<String> = package.unlaunched().map(str::to_owned).collect();
    package.left_out.extend(
        unlaunched
            .into_iter()
            .map(|path| (path, "no op launches it; import this folder to give it one".to_owned())),
    );

    let of_binding = package.binding.iter().flat_map(|it| it.kernels.values().chain([&it.included]));
    let needed: BTreeSet<&String> =
        folders.values().map(|(included, _)| included).chain(of_binding).flat_map(|it| &it.files).collect();
    let is_named =
        |path: &String| package.left_out.keys().any(|folder| path.starts_with(&format!("{folder}/")));
    let unused: Vec<String> =
        tree.compiled().filter(|path| !needed.contains(path) && !is_named(path)).cloned().collect();
    let moved = needed.into_iter().filter(|_| in_place.is_none());
    let sources = moved.map(|path| (package.from_specs(path), files.by_path[path].1.clone())).collect();
    let import = Import::of_package(package, &report.sources, &mut faults);
    report.diagnostics = faults.into_sorted();
    Ok(Some((import.map(|import| Offer { import, sources, unused }), report)))
}

/// The `OpDef`s of one folder with what they omit, or the first reason for which they cannot be read. Only `folder`
/// starts at the specs.
fn prototypes(
    files: &Files,
    folder: &str,
    paths: &BTreeSet<String>,
    includes: &[String],
    settings: Option<Vec<u8>>,
) -> std::result::Result<(Vec<Prototype>, Option<String>), String> {
    let mut specs = Folder::default();
    specs.surroundings = Some(files);
    settings.into_iter().for_each(|bytes| specs.insert(SpecFile::Settings, String::new(), bytes));
    for path in paths {
        let (shown, bytes) = files.by_path[path].clone();
        let from_specs = plain_path(&format!("{}/{path}", files.home));
        specs.insert_kernel(from_specs[KERNELS.len() + 1..].to_owned(), shown, bytes);
    }
    let mut faults = Diagnostics::default();
    let found = opgen_model::prototypes_in(&specs, folder, includes, &mut Sources::default(), &mut faults);
    let is_error = |fault: &opgen_syntax::Diagnostic| {
        fault.severity == Severity::Error && fault.code != Code::Unfinished
    };
    let faults = faults.into_sorted();
    let Some(found) = found.filter(|all| !all.is_empty()) else {
        let first = faults.into_iter().find(is_error).map(|fault| fault.message);
        return Err(first.unwrap_or("opgen finds no `OpDef` there".to_owned()));
    };
    let omitted = faults.iter().filter(|fault| fault.code == Code::LeftOut).map(|fault| &fault.message);
    Ok((found, Some(omitted.unique().join("; ")).filter(|text| !text.is_empty())))
}
