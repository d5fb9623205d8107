//! What an entry asks to have read. Entries that ask the same share the result.

use itertools::Itertools;
use opgen_scan::kernel::plain_path;
use opgen_syntax::decode::OneOrMany;
use opgen_syntax::{Span, Text};

use crate::cann::snake_case;
use crate::spec::binding::{BindingKeys, LaunchedKeys};
use crate::spec::compiler::{Defines, Flags};
use crate::spec::kernel::GenKernel;
use crate::spec::operator::GenOperator;
use crate::{CompilerOptions, Define, KERNELS, Settings, Soc};

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub subject: Subject,
    pub options: CompilerOptions,
    pub mark: Option<String>,
    /// There is one for each architecture that the source is compiled for.
    pub socs: Vec<Soc>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Source {
        path: String,
        tiling_type: Option<String>,
    },
    /// It comes with its `shared_sources`.
    Folder(String, Vec<String>),
    /// Each is compiled by itself.
    Binding(Vec<String>),
}

type Keys<'a> = (&'a Option<OneOrMany<Text>>, &'a Defines, &'a Flags);

impl Request {
    pub fn of_kernel(keys: &GenKernel, socs: &[Soc], settings: &Settings) -> Self {
        let tiling_type = keys.tiling_type.as_ref().map(|name| name.to_string());
        let subject = Subject::Source { path: plain_path(&keys.source), tiling_type };
        Self::new(subject, (&keys.includes, &keys.defines, &keys.flags), socs, settings)
    }

    pub fn of_operator(keys: &GenOperator, socs: &[Soc], settings: &Settings) -> Self {
        Self::new(
            Subject::Folder(operator_folder(keys), shared_paths(&keys.shared_sources)),
            (&keys.includes, &keys.defines, &keys.flags),
            socs,
            settings,
        )
    }

    pub fn of_binding(keys: &BindingKeys, settings: &Settings) -> Self {
        let subject = Subject::Binding(keys.sources.0.iter().map(|path| plain_path(path)).unique().collect());
        Self::new(subject, (&keys.includes, &keys.defines, &Flags::default()), &[], settings)
    }

    pub fn of_launched_source(keys: &LaunchedKeys, settings: &Settings) -> Self {
        let subject = Subject::Source { path: plain_path(&keys.source), tiling_type: None };
        Self::new(subject, (&keys.includes, &keys.defines, &keys.flags), &[], settings)
    }

    pub fn of_launched_folder(keys: &LaunchedKeys, socs: &[Soc], settings: &Settings) -> Self {
        Self::new(
            Subject::Folder(plain_path(&keys.source), shared_paths(&keys.shared_sources)),
            (&keys.includes, &keys.defines, &keys.flags),
            socs,
            settings,
        )
    }

    pub fn of_folder(path: &str, includes: &[String], soc: Soc, settings: &Settings) -> Self {
        let includes = includes.iter().map(|folder| Text::standing_for(folder, Span::default()));
        Self::new(
            Subject::Folder(path.to_owned(), Vec::new()),
            (&Some(OneOrMany(includes.collect())), &Defines::default(), &Flags::default()),
            &[soc],
            settings,
        )
    }

    fn new(subject: Subject, own: Keys<'_>, socs: &[Soc], settings: &Settings) -> Self {
        let shared = (&settings.kernel_includes, &settings.kernel_defines, &settings.kernel_flags);
        let of_entry = options(&[own]);
        let mark = (of_entry != options(&[])).then(|| {
            let text = [of_entry.include_folders.join("\n"), of_entry.directives(), of_entry.flags.join(" ")];
            format!("{:08x}", xxhash_rust::xxh3::xxh3_64(text.join("\0").as_bytes()) as u32)
        });
        let wanted = if socs.is_empty() { settings.socs() } else { socs.to_vec() };
        let mut socs: Vec<Soc> =
            Soc::all().filter(|soc| soc.arch.is_some() && wanted.contains(soc)).collect();
        socs.dedup_by_key(|soc| soc.arch);
        socs.extend(socs.is_empty().then_some(Soc::DEFAULT));
        let mut options = options(&[shared, own]);
        // The sources in its subfolders count on this, as CANN's operator repositories build them.
        if let Subject::Folder(folder, _) = &subject {
            options.include_folders.push(format!("{folder}/op_host"));
        }
        Self { subject, options, mark, socs }
    }
}

/// A later layer overrides an earlier one.
fn options(layers: &[Keys<'_>]) -> CompilerOptions {
    let folders = layers.iter().rev().flat_map(|(includes, ..)| includes.iter().flat_map(|listed| &listed.0));
    let mut defines: Vec<Define> = Vec::new();
    for define in layers.iter().flat_map(|(_, defines, flags)| defines.0.iter().chain(&flags.defines)) {
        defines.retain(|earlier| earlier.name != define.name);
        defines.push(define.clone());
    }
    CompilerOptions {
        include_folders: folders.map(|folder| plain_path(folder)).chain([KERNELS.to_owned()]).collect(),
        defines,
        flags: layers.iter().flat_map(|(.., flags)| flags.words.clone()).collect(),
    }
}

/// The path starts at the spec folder.
pub(crate) fn operator_folder(keys: &GenOperator) -> String {
    keys.source
        .as_ref()
        .map_or_else(|| format!("{KERNELS}/{}", snake_case(&keys.op_type)), |path| plain_path(path))
}

pub(crate) fn shared_paths(listed: &Option<OneOrMany<Text>>) -> Vec<String> {
    listed.iter().flat_map(|listed| &listed.0).map(|path| plain_path(path)).collect()
}
