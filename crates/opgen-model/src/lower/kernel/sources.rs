//! The files of `kernels/`, and which of them a source brings in.

use std::collections::BTreeMap;
use std::sync::Arc;

use opgen_scan::kernel::{self, Declarations};
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, Text};

use crate::{KERNELS, KernelFile};

pub(crate) struct KernelSources(BTreeMap<String, Read>);

/// A file that is not text, or not Unicode, is reported only once something uses it.
struct Read {
    scanned: Option<Scanned>,
    faults: Vec<Diagnostic>,
}

pub(crate) struct Scanned {
    pub file: Arc<KernelFile>,
    pub id: FileId,
    pub declarations: Declarations,
}

impl KernelSources {
    pub fn read(files: &[(String, String, Vec<u8>)], sources: &mut Sources) -> Self {
        let scan = |(name, path, bytes): &(String, String, Vec<u8>)| {
            let mut faults = Diagnostics::default();
            let scanned = sources.add_bytes(path, bytes, &mut faults).map(|id| {
                let text = sources.text(id);
                let file =
                    Arc::new(KernelFile { path: name.clone(), text: text.to_owned(), bytes: bytes.clone() });
                Scanned { file, id, declarations: kernel::declarations(text) }
            });
            (name.clone(), Read { scanned, faults: faults.into_sorted() })
        };
        Self(files.iter().map(scan).collect())
    }

    /// The file that `source` names, and then those that it includes.
    pub fn with_includes(&self, source: &Text, report: &mut Diagnostics) -> Option<Vec<&Scanned>> {
        let path = within_kernels(source).filter(|path| self.0.contains_key(path));
        let Some(path) = path else { return report.fail(self.absent(source)) };
        self.and_included(vec![path], report)
    }

    /// The files of a folder of `kernels/`, and then those that they include.
    pub fn of_folder(&self, folder: &str, report: &mut Diagnostics) -> Option<Vec<&Scanned>> {
        let start = format!("{folder}/");
        self.and_included(self.0.keys().filter(|path| path.starts_with(&start)).cloned().collect(), report)
    }

    fn and_included(&self, mut paths: Vec<String>, report: &mut Diagnostics) -> Option<Vec<&Scanned>> {
        let mut files = Vec::new();
        while let Some(path) = paths.get(files.len()).cloned() {
            let Read { scanned, faults } = self.0.get(&path)?;
            faults.iter().for_each(|fault| report.push(fault.clone()));
            let scanned = scanned.as_ref()?;
            for included in &scanned.declarations.includes {
                // What is in neither place is CANN's.
                let places = [format!("{KERNELS}/{path}/../{included}"), format!("{KERNELS}/{included}")];
                let found = places
                    .iter()
                    .filter_map(|place| within_kernels(place))
                    .find(|path| self.0.contains_key(path));
                paths.extend(found.filter(|found| !paths.contains(found)));
            }
            files.push(scanned);
        }
        Some(files)
    }

    fn absent(&self, source: &Text) -> Diagnostic {
        let known: Vec<String> = self.0.keys().map(|path| format!("{KERNELS}/{path}")).collect();
        let (message, help) = match within_kernels(source) {
            Some(_) => (format!("there is no file `{source}`"), "the path starts at the spec folder"),
            None => (
                format!("`{source}` is not in `{KERNELS}/`"),
                "kernels are kept in that folder, beside the specs",
            ),
        };
        Diagnostic::new(Code::KernelSource, source.span(), message)
            .help(help)
            .suggest(source, known.iter().map(String::as_str))
    }
}

/// A path from the spec folder as one from `kernels/`, if it stays inside.
pub(crate) fn within_kernels(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            ".." => _ = parts.pop()?,
            "" if parts.is_empty() => return None,
            "." | "" => {}
            _ => parts.push(part),
        }
    }
    parts.strip_prefix(&[KERNELS]).map(|rest| rest.join("/"))
}
