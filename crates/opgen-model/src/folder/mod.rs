//! The files of a spec folder, from bytes to decoded structs.

mod old_layout;

use std::collections::BTreeMap;

use opgen_syntax::decode::{KeyTable, Recover, Recovered};
use opgen_syntax::yaml::{self, Node};
use opgen_syntax::{Code, Diagnostics, FileId, Sources};

use crate::{KERNELS, Settings};

use crate::spec::functions::Functions;
use crate::spec::side_files::{AtbOps, Deprecated, Derivatives, Rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecFile {
    Functions,
    Derivatives,
    Deprecated,
    AtbOps,
    Rules,
    Settings,
}

impl SpecFile {
    pub const ALL: [Self; 6] =
        [Self::Functions, Self::Derivatives, Self::Deprecated, Self::AtbOps, Self::Rules, Self::Settings];

    pub fn name(self) -> &'static str {
        self.table().name.trim_matches('`')
    }

    /// The keys at the top of the file.
    pub fn table(self) -> &'static KeyTable {
        match self {
            Self::Functions => Functions::KEYS,
            Self::Derivatives => Derivatives::KEYS,
            Self::Deprecated => Deprecated::KEYS,
            Self::AtbOps => AtbOps::KEYS,
            Self::Rules => Rules::KEYS,
            Self::Settings => Settings::KEYS,
        }
    }
}

/// The contents of a spec folder. A file that is absent is read as an empty one.
#[derive(Default)]
pub struct Folder<'a> {
    files: Vec<(SpecFile, String, Vec<u8>)>,
    /// Each file of `kernels/` by its path from the spec folder, with the name that diagnostics give it and its bytes.
    pub(crate) kernels: BTreeMap<String, (String, Vec<u8>)>,
    /// In the layout of `npu_custom.yaml`, the text of the settings that hold unless `opgen.yaml` has others.
    pub implied_settings: Option<String>,
    pub surroundings: Option<&'a dyn Surroundings>,
}

/// Serves the other files that a kernel may include, which are known only once it is read. Paths start at the spec
/// folder.
pub trait Surroundings {
    /// What diagnostics call the file, and its bytes.
    fn read(&self, path: &str) -> Option<(String, Vec<u8>)>;
    fn is_folder(&self, path: &str) -> bool;
}

/// Each file, without what had a fault.
pub(crate) struct Decoded {
    pub functions: Recovered<Functions>,
    pub derivatives: Recovered<Derivatives>,
    pub deprecated: Recovered<Deprecated>,
    pub atb_ops: Recovered<AtbOps>,
    pub rules: Recovered<Rules>,
    pub settings: Recovered<Settings>,
    /// Whether a package may put its ops in `torch.ops.npu`.
    pub may_join_torch_npu: bool,
}

impl Folder<'_> {
    /// `path` is what diagnostics call the file.
    pub fn insert(&mut self, file: SpecFile, path: String, bytes: Vec<u8>) {
        self.files.push((file, path, bytes));
    }

    /// `name` is the file's path from [`KERNELS`].
    pub fn insert_kernel(&mut self, name: String, path: String, bytes: Vec<u8>) {
        self.kernels.insert(format!("{KERNELS}/{name}"), (path, bytes));
    }

    pub(crate) fn decode(&self, sources: &mut Sources, report: &mut Diagnostics) -> Decoded {
        use SpecFile::*;
        let files =
            [Functions, Derivatives, Deprecated, AtbOps, Rules].map(|which| self.add(which, sources, report));
        let mut roots = report.in_parallel(&files, |file, report| yaml::read(sources, (*file)?, report));
        Decoded {
            functions: recover(Functions, roots.next().flatten(), report),
            derivatives: recover(Derivatives, roots.next().flatten(), report),
            deprecated: recover(Deprecated, roots.next().flatten(), report),
            atb_ops: recover(AtbOps, roots.next().flatten(), report),
            rules: recover(Rules, roots.next().flatten(), report),
            settings: self.settings(sources, report),
            may_join_torch_npu: self.implied_settings.is_some(),
        }
    }

    pub fn settings(&self, sources: &mut Sources, report: &mut Diagnostics) -> Recovered<Settings> {
        let mut given: Recovered<Settings> = self.file(SpecFile::Settings, sources, report);
        if let Some(text) = &self.implied_settings {
            let mut folder = Self::default();
            folder.insert(SpecFile::Settings, "(implied settings)".to_owned(), text.clone().into_bytes());
            let (implied, settings) = (folder.settings(sources, report).value, &mut given.value);
            settings.target = settings.target.take().or(implied.target);
            settings.namespace = settings.namespace.take().or(implied.namespace);
            settings.package = settings.package.take().or(implied.package);
        }
        given
    }

    pub(crate) fn file<T: Recover + Default>(
        &self,
        which: SpecFile,
        sources: &mut Sources,
        report: &mut Diagnostics,
    ) -> Recovered<T> {
        let root = self.add(which, sources, report).and_then(|file| yaml::read(sources, file, report));
        recover(which, root, report)
    }

    fn add(&self, which: SpecFile, sources: &mut Sources, report: &mut Diagnostics) -> Option<FileId> {
        match self.files.iter().find(|(file, ..)| *file == which) {
            Some((_, path, bytes)) => sources.add_bytes(path, bytes, report),
            None => Some(sources.add(which.name(), "")),
        }
    }
}

/// There is no `root` if the file could not be read.
fn recover<T: Recover + Default>(
    which: SpecFile,
    root: Option<Node>,
    report: &mut Diagnostics,
) -> Recovered<T> {
    let recovered = root.and_then(|root| match old_layout::check(which, &root) {
        // One report is enough for a folder in the old layout.
        Some(_) if report.has(Code::OldLayout) => None,
        Some(old) => report.fail(old),
        None => T::recover(&root, report),
    });
    recovered.unwrap_or_else(|| Recovered::nothing(which.table()))
}
