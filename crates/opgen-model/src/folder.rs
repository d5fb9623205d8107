//! The files of a spec folder, from bytes to decoded structs.

use opgen_syntax::decode::{Decode, Record};
use opgen_syntax::{Code, Diagnostics, Sources, yaml};

use crate::Settings;
use crate::lower::KernelSources;
use crate::old_layout;
use crate::spec::functions::Functions;
use crate::spec::side_files::{AtbOps, Deprecated, Derivatives, Rules};

/// The folder of Ascend C sources, within a spec folder.
pub const KERNELS: &str = "kernels";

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
        self.record().name.trim_matches('`')
    }

    /// The keys at the top of the file.
    pub fn record(self) -> &'static Record {
        match self {
            Self::Functions => Functions::RECORD,
            Self::Derivatives => Derivatives::RECORD,
            Self::Deprecated => Deprecated::RECORD,
            Self::AtbOps => AtbOps::RECORD,
            Self::Rules => Rules::RECORD,
            Self::Settings => Settings::RECORD,
        }
    }
}

/// The contents of a spec folder. A file that is absent is read as an empty one.
#[derive(Default)]
pub struct Folder {
    files: Vec<(SpecFile, String, Vec<u8>)>,
    kernels: Vec<(String, String, Vec<u8>)>,
}

/// Each file is `None` if it could not be decoded.
pub(crate) struct Decoded {
    pub functions: Option<Functions>,
    pub derivatives: Option<Derivatives>,
    pub deprecated: Option<Deprecated>,
    pub atb_ops: Option<AtbOps>,
    pub rules: Option<Rules>,
    pub settings: Option<Settings>,
    pub kernels: KernelSources,
}

impl Folder {
    /// `path` is what diagnostics call the file.
    pub fn insert(&mut self, file: SpecFile, path: String, bytes: Vec<u8>) {
        self.files.push((file, path, bytes));
    }

    /// `name` is the file's path from [`KERNELS`].
    pub fn insert_kernel(&mut self, name: String, path: String, bytes: Vec<u8>) {
        self.kernels.push((name, path, bytes));
    }

    pub(crate) fn decode(&self, sources: &mut Sources, report: &mut Diagnostics) -> Decoded {
        Decoded {
            functions: self.decode_file(SpecFile::Functions, sources, report),
            derivatives: self.decode_file(SpecFile::Derivatives, sources, report),
            deprecated: self.decode_file(SpecFile::Deprecated, sources, report),
            atb_ops: self.decode_file(SpecFile::AtbOps, sources, report),
            rules: self.decode_file(SpecFile::Rules, sources, report),
            settings: self.decode_file(SpecFile::Settings, sources, report),
            kernels: KernelSources::read(&self.kernels, sources),
        }
    }

    fn decode_file<T: Decode>(
        &self,
        which: SpecFile,
        sources: &mut Sources,
        report: &mut Diagnostics,
    ) -> Option<T> {
        let file = match self.files.iter().find(|(file, ..)| *file == which) {
            Some((_, path, bytes)) => sources.add_bytes(path, bytes, report)?,
            None => sources.add(which.name(), ""),
        };
        let root = yaml::read(sources, file, report)?;
        match old_layout::check(which, &root) {
            // One file tells the age of the folder.
            Some(_) if report.has(Code::OldLayout) => None,
            Some(old) => report.fail(old),
            None => T::decode(&root, report),
        }
    }
}
