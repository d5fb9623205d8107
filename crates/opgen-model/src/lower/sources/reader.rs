//! Fetches the files that a source includes, and has them preprocessed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use opgen_scan::kernel::{self, CodeFile, Invocation, plain_path};
use opgen_scan::range_in;
use opgen_syntax::decode::OneOrMany;
use opgen_syntax::{Code, Diagnostic, Diagnostics, EncodedText, Sources, Span, Text};

use super::request::{Request, Subject};
use super::{Reading, Unit, arch_folders};
use crate::{BINDING_MACROS, Compilation, Folder, KernelFile, Soc};

const PRELUDE: &str =
    concat!(include_str!("../../../../../runtime/emulator/ascendc/opgen_arch.h"), include_str!("prelude.h"));

pub(super) struct Reader<'a> {
    folder: &'a Folder<'a>,
    sources: &'a mut Sources,
    /// Each path that was looked at, and the file if there is one.
    files: HashMap<String, Option<Arc<KernelFile>>>,
    code: BTreeMap<String, Arc<CodeFile>>,
    faults: HashMap<String, Vec<Diagnostic>>,
}

pub(super) fn is_source(path: &str) -> bool {
    [".asc", ".cce", ".cpp", ".cc", ".cxx"].iter().any(|ending| path.ends_with(ending))
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Folder<'a>, sources: &'a mut Sources) -> Self {
        Self { folder, sources, files: HashMap::new(), code: BTreeMap::new(), faults: HashMap::new() }
    }

    pub fn check_folders(&self, includes: &Option<OneOrMany<Text>>, report: &mut Diagnostics) {
        for folder in includes.iter().flat_map(|listed| &listed.0) {
            if self.folder.surroundings.is_some_and(|around| !around.is_folder(&plain_path(folder))) {
                let absent = Diagnostic::new(
                    Code::KernelSource,
                    folder.span(),
                    format!("there is no folder `{folder}`"),
                );
                report.push(absent.help("the path starts at the spec folder"));
            }
        }
    }

    pub fn read(&mut self, request: &Request) -> Reading {
        let (mut paths, units, tiling_header) = match &request.subject {
            Subject::Source { path, tiling_type } => self.source(request, path, tiling_type.as_deref()),
            Subject::Folder(folder, shared) => {
                let (own, units, _) = self.folder(request, folder);
                ([&own[..], shared].concat(), units, None)
            }
            Subject::Binding(paths) => {
                let unit = |path| self.unit(request, std::slice::from_ref(path), request.socs[0]);
                (paths.clone(), paths.iter().map(unit).collect(), None)
            }
        };
        // The preprocessor also knows the headers that a macro names, as in `#include HEADER`.
        let sought = units.iter().flat_map(|unit| &unit.expanded.sought);
        paths.extend(sought.filter(|path| self.is_there(path)).cloned());
        let paths = self.with_included(paths, &request.options.include_folders);
        let files = paths.iter().filter_map(|path| self.files.get(path)?.clone()).collect();
        let past_limit = units.iter().find_map(|unit| unit.expanded.past_limit).map(|include| {
            Diagnostic::new(Code::LimitExceeded, include, "headers are included too deeply or too often here")
                .help("if they include each other, start each with `#pragma once`")
        });
        let faults = paths.iter().filter_map(|path| self.faults.get(path)).flatten().cloned();
        Reading {
            compilation: Arc::new(Compilation {
                files,
                options: request.options.clone(),
                mark: request.mark.clone(),
            }),
            units,
            tiling_header,
            faults: faults.chain(past_limit).collect(),
        }
    }

    /// The operators that the files of `kernels/` register, of those files that no request has read.
    pub fn unread_operators(&mut self) -> Vec<Text> {
        let is_wanted = |(path, (_, bytes)): &(&String, &(String, Vec<u8>))| {
            is_source(path)
                && !self.files.contains_key(*path)
                && EncodedText::read(bytes).text().contains("OP_ADD")
        };
        let paths: Vec<&String> =
            self.folder.kernels.iter().filter(is_wanted).map(|(path, _)| path).collect();
        let added = |file: Arc<KernelFile>| -> Vec<Text> {
            let tokens = opgen_scan::cpp::tokens(&file.text);
            let types = tokens.windows(3).filter(|words| words[..2] == ["OP_ADD", "("]).map(|words| words[2]);
            types
                .map(|it| Text::standing_for(it, Span::new(file.code.id, range_in(&file.text, it))))
                .collect()
        };
        paths.into_iter().filter_map(|path| self.fetch(path)).flat_map(added).collect()
    }

    fn source(
        &mut self,
        request: &Request,
        path: &str,
        tiling_type: Option<&str>,
    ) -> (Vec<String>, Vec<Unit>, Option<String>) {
        let mut paths = vec![path.to_owned()];
        let mut units: Vec<Unit> = request.socs.iter().map(|soc| self.unit(request, &paths, *soc)).collect();
        let name = tiling_type.and_then(|ty| ty.rsplit("::").next());
        let lacking = name.filter(|name| units[0].declarations.types.named(name).next().is_none());
        let header = lacking.and_then(|name| self.only_header_with(name));
        if let Some(header) = &header {
            paths.push(header.clone());
            units = request.socs.iter().map(|soc| self.unit(request, &paths, *soc)).collect();
        }
        (paths, units, header)
    }

    /// A kernel may read its tiling as bare words, and leave the struct to its launcher's header.
    fn only_header_with(&self, name: &str) -> Option<String> {
        let defines = |bytes: &[u8]| {
            let text = EncodedText::read(bytes).code();
            opgen_scan::cpp::tokens(&text).windows(3).any(|words| words == ["struct", name, "{"])
        };
        let headers =
            self.folder.kernels.iter().filter(|(path, (_, bytes))| !is_source(path) && defines(bytes));
        headers.exactly_one().ok().map(|(path, _)| path.clone())
    }

    /// Each source is a unit, and so is each header that no source includes. If some sources are for one architecture,
    /// each architecture has units of its own.
    fn folder(&mut self, request: &Request, folder: &str) -> (Vec<String>, Vec<Unit>, Option<String>) {
        let start = format!("{folder}/");
        let mut paths: Vec<String> =
            self.folder.kernels.keys().filter(|path| path.starts_with(&start)).cloned().collect();
        paths.sort_by_key(|path| !is_source(path));
        let is_by_arch =
            paths.iter().any(|path| is_source(path) && arch_folders::of(&path[start.len()..]).is_some());
        let mut all = Vec::new();
        for &soc in if is_by_arch { &request.socs[..] } else { &request.socs[..1] } {
            let mut units: Vec<Unit> = Vec::new();
            for path in paths.iter().filter(|path| arch_folders::suits(&path[start.len()..], soc)) {
                if is_source(path) || !units.iter().any(|unit| unit.expanded.sought.contains(path)) {
                    units.push(self.unit(request, std::slice::from_ref(path), soc));
                }
            }
            arch_folders::drop_replaced(&mut units, &start);
            all.extend(units);
        }
        (paths, all, None)
    }

    fn unit(&mut self, request: &Request, sources: &[String], soc: Soc) -> Unit {
        let include_folders = &request.options.include_folders;
        self.with_included(sources.to_vec(), include_folders);
        let arch = soc.arch.unwrap_or_default();
        let own = if matches!(request.subject, Subject::Binding(_)) { BINDING_MACROS } else { "" };
        let prelude = format!("#define __NPU_ARCH__ {arch}\n{PRELUDE}{own}{}", request.options.directives());
        loop {
            let expanded =
                kernel::preprocess(&Invocation { prelude: &prelude, sources, include_folders }, &self.code);
            let known = self.code.len();
            expanded.sought.iter().for_each(|path| _ = self.fetch(path));
            if self.code.len() == known {
                return Unit::new(sources[0].clone(), soc, expanded);
            }
        }
    }

    /// Returns `paths` without repeats, and then the files that they include in any arm of an `#if`.
    fn with_included(&mut self, mut paths: Vec<String>, folders: &[String]) -> Vec<String> {
        let mut seen = HashSet::new();
        paths.retain(|path| seen.insert(path.clone()));
        let mut next = 0;
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            let Some(file) = self.fetch(&path) else { continue };
            for include in &file.code.includes {
                let found = include.places(&path, folders).find(|place| {
                    self.fetch(place);
                    self.is_there(place)
                });
                paths.extend(found.filter(|found| seen.insert(found.clone())));
            }
        }
        paths
    }

    /// Even a file that could not be read is there.
    fn is_there(&self, path: &str) -> bool {
        self.faults.contains_key(path)
    }

    fn fetch(&mut self, path: &str) -> Option<Arc<KernelFile>> {
        if let Some(known) = self.files.get(path) {
            return known.clone();
        }
        let found = self.folder.kernels.get(path).cloned().or_else(|| self.folder.surroundings?.read(path));
        let file = found.and_then(|(shown, bytes)| {
            let mut faults = Diagnostics::default();
            let id = self.sources.add_code(&shown, &bytes, &mut faults);
            self.faults.insert(path.to_owned(), faults.into_sorted());
            let text = self.sources.text(id?).to_owned();
            let code = Arc::new(CodeFile::new(id?, &text));
            self.code.insert(path.to_owned(), code.clone());
            Some(Arc::new(KernelFile { path: path.to_owned(), text, bytes, code }))
        });
        self.files.insert(path.to_owned(), file.clone());
        file
    }
}
