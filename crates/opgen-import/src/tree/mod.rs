//! The C++ of a whole package: which folders are operators, which files are its binding, and what each includes.

mod binding;
mod linking;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

pub use binding::{Binding, Body};
use linking::{Offer, Offers};
use opgen_model::BINDING_MACROS;
use opgen_scan::kernel::{self, CodeFile, Expanded, Include, Invocation, plain_path};
use opgen_syntax::{FileId, Sources};

const SOURCE_ENDINGS: [&str; 5] = [".asc", ".cce", ".cpp", ".cc", ".cxx"];

/// All paths start at the tree's folder.
pub struct Tree<'a> {
    sources: &'a Sources,
    code: BTreeMap<String, Arc<CodeFile>>,
    folders: BTreeSet<String>,
    /// Each folder that holds an `op_host` with an `OpDef` in it.
    pub operators: BTreeSet<String>,
}

/// Some files with all that they include, and the folders that a compiler needs in order to find those.
#[derive(Clone, Default)]
pub struct Included {
    pub files: BTreeSet<String>,
    pub folders: Vec<String>,
}

impl<'a> Tree<'a> {
    pub fn new(files: impl Iterator<Item = (String, FileId)>, sources: &'a Sources) -> Self {
        let code: BTreeMap<_, _> =
            files.map(|(path, id)| (path, Arc::new(CodeFile::new(id, sources.text(id))))).collect();
        let above = |path: &String| -> Vec<String> {
            [0].into_iter()
                .chain(path.match_indices('/').map(|(at, _)| at))
                .map(|at| path[..at].to_owned())
                .collect()
        };
        let defining = code.iter().filter(|(_, code)| code.names_any(&["OP_ADD"]));
        let operators = defining.filter_map(|(path, _)| {
            Some(format!("/{path}").rsplit_once("/op_host/")?.0.trim_matches('/').to_owned())
        });
        Self { sources, folders: code.keys().flat_map(above).collect(), operators: operators.collect(), code }
    }

    pub fn compiled(&self) -> impl Iterator<Item = &String> {
        self.code.keys().filter(|path| SOURCE_ENDINGS.iter().any(|ending| path.ends_with(ending)))
    }

    /// The files of an operator's folder, apart from its plugins and its graph's prototype, and the sources
    /// outside it that it needs.
    pub fn of_operator(&self, folder: &str, offers: &Offers) -> (Included, Vec<String>) {
        let starts =
            ["op_host", "op_kernel", "op_api"].map(|part| plain_path(&format!("./{folder}/{part}")) + "/");
        let own = self.code.keys().filter(|path| starts.iter().any(|start| path.starts_with(start)));
        let mut found =
            self.included(own.cloned().collect(), vec![starts[0].trim_end_matches('/').to_owned()]);
        // Operators have many small classes of the same names, so a source counts only if it is named like a
        // header, and has functions for it.
        let stem = |path: &str| Path::new(path).file_stem().map(ToOwned::to_owned);
        let headers: BTreeSet<_> = found.files.iter().map(|path| stem(path)).collect();
        let is_its = |path: &str, offer: &Offer| headers.contains(&stem(path)) && !offer.names.is_empty();
        let shared = self.link(&mut found, offers, is_its, |_, _, _| false).plain;
        // opgen searches `op_host` by itself.
        found.folders.remove(0);
        (found, shared)
    }

    /// A header that is not where a compiler would look is sought in the whole tree, as near its includer as can be.
    fn included(&self, mut pending: Vec<String>, folders: Vec<String>) -> Included {
        let mut found = Included { files: BTreeSet::new(), folders };
        while let Some(path) = pending.pop() {
            if !found.files.insert(path.clone()) {
                continue;
            }
            for include in &self.code[&path].includes {
                if self.resolve(include, &path, &found.folders).is_none() {
                    found.folders.extend(self.folder_with(include, &path));
                }
                pending.extend(self.resolve(include, &path, &found.folders));
            }
        }
        found
    }

    fn resolve(&self, include: &Include, includer: &str, folders: &[String]) -> Option<String> {
        include.places(includer, folders).find(|place| self.code.contains_key(place))
    }

    fn folder_with(&self, include: &Include, includer: &str) -> Option<String> {
        // A name such as <string.h> is the system's, whatever the tree has.
        if !include.is_quoted && !include.name.contains('/') {
            return None;
        }
        let place = |folder: &str| plain_path(&format!("./{folder}/{}", include.name));
        let rank = |folder: &&String| {
            let header = place(folder);
            let shared = header.split('/').zip(includer.split('/')).take_while(|(a, b)| a == b).count();
            // A header in another operator's folder is that one's own, if there is any other.
            let is_in = |path: &str, operator: &String| path.starts_with(&format!("{operator}/"));
            let is_anothers = self.operators.iter().any(|it| is_in(&header, it) && !is_in(includer, it));
            // The host's side and the kernel's often have a header of the same name.
            let is_other_side = header.contains("op_kernel/") != includer.contains("op_kernel/");
            (is_anothers, usize::MAX - shared, is_other_side, folder.len())
        };
        self.folders.iter().filter(|folder| self.code.contains_key(&place(folder))).min_by_key(rank).cloned()
    }

    fn text(&self, path: &str) -> &'a str {
        self.sources.text(self.code[path].id)
    }

    fn expanded(&self, path: &str, include_folders: &[String]) -> Expanded {
        kernel::preprocess(
            &Invocation { prelude: BINDING_MACROS, sources: &[path.to_owned()], include_folders },
            &self.code,
        )
    }

    /// The aclnn functions that some files define, without `GetWorkspaceSize`.
    pub fn aclnn_entries<'p>(&self, paths: impl Iterator<Item = &'p String>) -> BTreeSet<&'a str> {
        let texts = paths.map(|path| self.text(path)).filter(|text| text.contains("GetWorkspaceSize"));
        let functions = texts.flat_map(opgen_scan::cpp::defined);
        functions
            .filter_map(|it| it.name.strip_suffix("GetWorkspaceSize"))
            .filter(|name| name.starts_with("aclnn"))
            .collect()
    }
}
