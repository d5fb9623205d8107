//! The Ascend C that entries name, read as its compiler would. This comes before the ops are lowered,
//! since it adds files to those that diagnostics may point into.

pub(super) mod arch_folders;
mod reader;
mod request;

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use opgen_scan::cpp;
use opgen_scan::kernel::{self, Declarations, Expanded, HostSide, OpDef, plain_path};
use opgen_syntax::decode::OneOrMany;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Sources, Span, Text, every, listed};

use crate::cann::prototype::Prototype;
use crate::cann::{inference, op_def, snake_case};
use crate::folder::Decoded;
use crate::spec::binding::{FromBinding, Launched, LaunchedKeys};
use crate::spec::kernel::GenKernel;
use crate::spec::operator::GenOperator;
use crate::{BindingCode, Compilation, Folder, KERNELS, Settings, Soc, within_kernels};
use reader::Reader;
use request::Request;
pub(super) use request::{operator_folder, shared_paths};

/// A source that names one of these counts on CANN's part at the start of the workspace.
const USES_SYSTEM_WORKSPACE: [&str; 6] = [
    "GetUserWorkspace",
    "GetSysWorkSpacePtr",
    "SetSysWorkspace",
    "SetSysWorkspaceForce",
    "REGIST_MATMUL_OBJ",
    "__kfc_workspace__",
];

#[derive(Default)]
pub(crate) struct KernelSources {
    settings: Settings,
    /// The files of `kernels/`.
    paths: Vec<String>,
    readings: HashMap<Request, Reading>,
    /// Beside a binding, the operators in `kernels/` that no entry names.
    pub unnamed_operators: Vec<Text>,
}

pub(crate) struct Reading {
    pub compilation: Arc<Compilation>,
    /// A kernel's source has one for each architecture. An operator's folder has one for each of its sources,
    /// and for each architecture if some sources are only for one.
    pub units: Vec<Unit>,
    /// The header that defines `tiling_type`, if the source does not include it.
    pub tiling_header: Option<String>,
    /// Faults in its files' encodings and sizes, which are reported only once an entry uses the files.
    faults: Vec<Diagnostic>,
}

/// What one run of the compiler sees.
pub(crate) struct Unit {
    pub path: String,
    pub soc: Soc,
    pub expanded: Expanded,
    pub declarations: Declarations,
    pub host: HostSide,
    /// It includes its namespaces, if only one type has that name.
    pub default_tiling: Option<String>,
    pub has_system_workspace: bool,
}

impl KernelSources {
    pub fn read(
        folder: &Folder<'_>,
        files: &Decoded,
        sources: &mut Sources,
        report: &mut Diagnostics,
    ) -> Self {
        let settings = &files.settings.value;
        let mut reader = Reader::new(folder, sources);
        reader.check_folders(&settings.kernel_includes, report);
        let binding =
            settings.binding.iter().map(|keys| (&keys.includes, Request::of_binding(keys, settings)));
        let mut requests: Vec<_> = binding.collect();
        for entry in
            files.functions.value.sections().into_iter().flatten().filter_map(|entry| entry.value.as_deref())
        {
            let socs = entry.soc.as_ref().map_or(&[][..], |given| &given.value.0);
            let kernel =
                entry.kernel_keys().map(|keys| (&keys.includes, Request::of_kernel(keys, socs, settings)));
            let operator = entry
                .operator_keys()
                .map(|keys| (&keys.includes, Request::of_operator(keys, socs, settings)));
            requests.extend(kernel.into_iter().chain(operator));
            if let Some(FromBinding { operators, kernels }) = entry.binding_keys() {
                let folder = |keys| Request::of_launched_folder(keys, socs, settings);
                requests.extend(operators.iter().map(|Launched(keys)| (&keys.includes, folder(keys))));
                let source = |keys| Request::of_launched_source(keys, settings);
                requests.extend(kernels.iter().map(|Launched(keys)| (&keys.includes, source(keys))));
            }
        }
        let mut readings = HashMap::new();
        for (includes, request) in requests {
            reader.check_folders(includes, report);
            readings.entry(request).or_insert_with_key(|request| reader.read(request));
        }
        let unnamed_operators =
            if settings.binding.is_some() { reader.unread_operators() } else { Vec::new() };
        Self {
            settings: settings.clone(),
            paths: folder.kernels.keys().cloned().collect(),
            readings,
            unnamed_operators,
        }
    }

    /// Reads the source of one `gen_kernel` without the specs, for the editor.
    pub fn read_alone(folder: &Folder<'_>, keys: &GenKernel, settings: &Settings) -> Reading {
        Reader::new(folder, &mut Sources::default()).read(&Request::of_kernel(keys, &[], settings))
    }

    /// The reading's first file is the source.
    pub fn of_kernel(&self, keys: &GenKernel, socs: &[Soc], report: &mut Diagnostics) -> Option<&Reading> {
        self.require(&keys.source, report)?;
        self.reading(&Request::of_kernel(keys, socs, &self.settings), report)
    }

    pub fn of_launched_source(&self, keys: &LaunchedKeys, report: &mut Diagnostics) -> Option<&Reading> {
        self.require(&keys.source, report)?;
        self.reading(&Request::of_launched_source(keys, &self.settings), report)
    }

    pub fn of_launched_folder(
        &self,
        keys: &LaunchedKeys,
        socs: &[Soc],
        report: &mut Diagnostics,
    ) -> Option<&Reading> {
        let start = plain_path(&keys.source) + "/";
        if !self.paths.iter().any(|path| path.starts_with(&start)) {
            let message = format!("`{}` is not a folder of C++ in `{KERNELS}/`", keys.source);
            return report.fail(Diagnostic::new(Code::KernelSource, keys.source.span(), message));
        }
        self.require_all(&keys.shared_sources, report)?;
        self.reading(&Request::of_launched_folder(keys, socs, &self.settings), report)
    }

    pub fn of_binding(&self) -> Option<&Reading> {
        self.readings.get(&Request::of_binding(self.settings.binding.as_ref()?, &self.settings))
    }

    pub fn binding_code(&self, report: &mut Diagnostics) -> Option<BindingCode> {
        let keys = self.settings.binding.as_ref()?;
        self.require_all([&keys.sources], report)?;
        let reading = self.reading(&Request::of_binding(keys, &self.settings), report)?;
        let sources = reading.units.iter().map(|unit| unit.path.clone()).collect();
        let kernels = reading.units.iter().flat_map(|unit| cpp::implementations(&unit.expanded.text));
        let metas = kernels.filter(|kernel| kernel.is_meta).map(|kernel| kernel.op).collect();
        Some(BindingCode { compilation: reading.compilation.clone(), sources, metas })
    }

    fn require_all<'k>(
        &self,
        lists: impl IntoIterator<Item = &'k OneOrMany<Text>>,
        report: &mut Diagnostics,
    ) -> Option<()> {
        every(lists.into_iter().flat_map(|list| &list.0).map(|source| self.require(source, report))).map(drop)
    }

    fn require(&self, source: &Text, report: &mut Diagnostics) -> Option<()> {
        self.paths.contains(&plain_path(source)).then_some(()).or_else(|| report.fail(self.absent(source)))
    }

    pub fn of_operator(
        &self,
        keys: &GenOperator,
        socs: &[Soc],
        report: &mut Diagnostics,
    ) -> Option<&Reading> {
        self.require_all(&keys.shared_sources, report)?;
        self.reading(&Request::of_operator(keys, socs, &self.settings), report)
    }

    /// Returns the SoCs that an op is built for, given its `own` list.
    pub fn socs_of(&self, own: &[Soc]) -> Vec<Soc> {
        if own.is_empty() { self.settings.built_socs() } else { own.to_vec() }
    }

    fn reading(&self, request: &Request, report: &mut Diagnostics) -> Option<&Reading> {
        let reading = self.readings.get(request)?;
        report.unless_errors(|report| {
            report.extend(reading.faults.iter().cloned());
            Some(reading)
        })
    }

    fn absent(&self, source: &Text) -> Diagnostic {
        let (message, help) = match within_kernels(&plain_path(source)) {
            Some(_) => (format!("there is no file `{source}`"), "the path starts at the spec folder"),
            None => (
                format!("`{source}` is not in `{KERNELS}/`"),
                "kernels are kept in that folder, beside the specs; a link may lead from it to another",
            ),
        };
        Diagnostic::new(Code::KernelSource, source.span(), message)
            .help(help)
            .suggest(source, self.paths.iter().map(String::as_str))
            .certain_only_if_reordered(source)
    }
}

/// The `OpDef`s in a folder of `kernels/`, as the folder's settings and these `includes` have them compiled.
pub fn prototypes_in(
    folder: &Folder<'_>,
    path: &str,
    includes: &[String],
    sources: &mut Sources,
    report: &mut Diagnostics,
) -> Option<Vec<Prototype>> {
    let settings = folder.decode(sources, &mut Diagnostics::default()).settings.value;
    let mut reader = Reader::new(folder, sources);
    let mut read = |soc: Soc| reader.read(&Request::of_folder(path, includes, soc, &settings));
    // An operator may be only for an architecture that the settings do not name.
    let socs = settings
        .socs()
        .into_iter()
        .chain(Soc::all())
        .filter(|soc| soc.arch.is_some())
        .unique_by(|soc| soc.arch);
    let defines_one = |reading: &Reading| reading.units.iter().any(|unit| !unit.host.definitions.is_empty());
    let reading = socs.map(&mut read).find_or_first(defines_one)?;
    report.extend(reading.faults.iter().cloned());
    let absent = reading.units.iter().flat_map(Unit::absent_headers);
    for (name, span) in absent.sorted().unique_by(|(name, _)| name) {
        let lacking = Diagnostic::new(Code::Unfinished, *span, format!("`{name}` is not in this project"));
        report.push(lacking.help("unless it is CANN's, add its folder to `kernel_includes` in `opgen.yaml`"));
    }
    let mut all = reading.prototypes(&settings.socs(), report)?;
    let start = format!("{path}/");
    let units: Vec<_> =
        reading.units.iter().map(|unit| (unit.path.trim_start_matches(&start), &unit.expanded)).collect();
    all.iter_mut().for_each(|prototype| inference::read(prototype, &units));
    Some(all)
}

/// Reads the operator for the first `wanted` SoC that it supports, and lists the SoCs on which it is the same.
fn prototype(definition: &OpDef, wanted: &[Soc], report: &mut Diagnostics) -> Option<Prototype> {
    let quietly = |soc: Soc| op_def::read(definition, soc, &mut Diagnostics::default());
    let socs = Soc::all().find_map(quietly).map(|any| any.socs).unwrap_or_default();
    let chosen = wanted.iter().chain(&socs).find(|soc| socs.contains(soc)).copied().unwrap_or(Soc::DEFAULT);
    let mut prototype = op_def::read(definition, chosen, report)?;
    let (alike, others): (Vec<Soc>, Vec<Soc>) =
        socs.into_iter().partition(|soc| quietly(*soc).is_some_and(|other| other.is_like(&prototype)));
    if !others.is_empty() {
        let others = listed(others.iter().map(|soc| soc.name));
        let message =
            format!("the entry is for `{chosen}`, and this has other operands or another kernel on {others}");
        let help = "for one of those, put it first in `soc` in `opgen.yaml` before you import";
        report.push(Diagnostic::new(Code::LeftOut, prototype.op_type.span(), message).help(help));
    }
    prototype.socs = alike;
    Some(prototype)
}

/// Reports what is registered for the chosen op types apart from an `OpDef` that opgen has read.
pub(super) fn check_registrations(
    units: &[Unit],
    is_chosen: impl Fn(&Text) -> bool,
    report: &mut Diagnostics,
) {
    for host in units.iter().map(|unit| &unit.host) {
        let is_read = |op_type: &Text| host.definitions.iter().any(|it| *it.op_type == **op_type);
        for op_type in host.added.iter().filter(|op_type| is_chosen(op_type) && !is_read(op_type)) {
            let message = format!("opgen finds no class `{op_type}` that derives straight from `OpDef`");
            report.push(Diagnostic::new(Code::InvalidOperator, op_type.span(), message));
        }
        for op_type in host.configured.iter().filter(|op_type| is_chosen(op_type)) {
            let unread = Diagnostic::new(
                Code::LeftOut,
                op_type.span(),
                "opgen does not read `REGISTER_OP_AICORE_CONFIG`",
            );
            report.push(unread.help("to build for this SoC, give the config to `AddConfig` in the `OpDef`"));
        }
    }
}

impl Unit {
    /// All that takes a pass over the text is found here, since any number of entries may share a unit.
    fn new(path: String, soc: Soc, expanded: Expanded) -> Self {
        let declarations = kernel::declarations(&expanded);
        let in_full = |written: String| match declarations.types.named(&written).collect::<Vec<_>>()[..] {
            [only] => format!("::{}", only.path()),
            _ => written,
        };
        let default_tiling = kernel::default_tiling(&expanded).map(in_full);
        let has_system_workspace =
            expanded.text.split_whitespace().any(|word| USES_SYSTEM_WORKSPACE.contains(&word));
        let host = kernel::host_side(&expanded);
        Self { path, soc, expanded, declarations, host, default_tiling, has_system_workspace }
    }

    /// Whether it is a source, and not a header.
    pub fn is_source(&self) -> bool {
        reader::is_source(&self.path)
    }

    /// Lists the headers that are found nowhere, and do not look like CANN's or the system's.
    pub fn absent_headers(&self) -> impl Iterator<Item = &(String, Span)> {
        #[rustfmt::skip]
        const CANNS: [&str; 29] = [
            "kernel_operator", "kernel_tiling/", "kernel_tensor", "kernel_tpipe", "kernel_type", "lib/", "adv_api/",
            "basic_api/", "simt_api/", "register/", "tiling/", "graph/", "exe_graph/", "acl/", "base/", "toolchain/", "securec",
            "ascendc/", "platform/", "op_common/", "log/log.h", "util/math_util.h", "util/platform_util.h",
            "util/shape_util.h", "op_host/tiling_base_", "infershape_", "aclnn/", "aclnn_kernels/", "opdev/",
        ];
        let is_ours = |name: &str| !CANNS.iter().any(|start| name.starts_with(start));
        self.expanded
            .absent
            .iter()
            .filter(move |(name, _)| name.contains('.') && is_ours(name) && !is_systems(name))
    }

    /// Takes a diagnostic about something that was not found, and adds what may have hidden it.
    pub fn explain(&self, absent: Diagnostic) -> Diagnostic {
        match (self.expanded.faults.first(), self.absent_headers().next()) {
            (Some((message, span)), _) => absent.label(*span, format!("the preprocessor says: {message}")),
            (None, Some((_, span))) => {
                absent.label(*span, "this is not found; if it is the project's, add its folder to `includes`")
            }
            (None, None) => absent,
        }
    }
}

fn is_systems(header: &str) -> bool {
    ["std", "sys/", "unistd.", "string.", "strings.", "math.", "limits.", "assert.", "inttypes.", "dlfcn."]
        .iter()
        .any(|start| header.starts_with(start))
}

impl Reading {
    /// The folder's `OpDef`s, each as it is on the first of `socs` that it supports.
    pub fn prototypes(&self, socs: &[Soc], report: &mut Diagnostics) -> Option<Vec<Prototype>> {
        let mut definitions: Vec<_> = self.units.iter().flat_map(|unit| &unit.host.definitions).collect();
        definitions.dedup_by_key(|definition| definition.op_type.span());
        let all = report.unless_errors(|report| {
            check_registrations(&self.units, |_| true, report);
            every(definitions.into_iter().map(|definition| prototype(definition, socs, report)))
        })?;
        let (lacking, whole): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| self.lacks_kernel(it));
        // With no kernel at all, the check of the entry says best what is wrong.
        if whole.is_empty() {
            return Some(lacking);
        }
        for Prototype { op_type, .. } in lacking {
            let message =
                format!("`{op_type}` is left out, since its folder has no kernel `{}`", snake_case(&op_type));
            let help = "if that is in another folder, copy it into this one's `op_kernel`";
            report.push(Diagnostic::new(Code::LeftOut, op_type.span(), message).help(help));
        }
        Some(whole)
    }

    /// The kernel of an operator for another architecture may be in a source that was not read.
    fn lacks_kernel(&self, Prototype { op_type, socs, .. }: &Prototype) -> bool {
        let is_for_it = |unit: &Unit| socs.is_empty() || socs.iter().any(|soc| soc.arch == unit.soc.arch);
        let has_it = |unit: &Unit| unit.declarations.kernels.named(&snake_case(op_type)).next().is_some();
        self.units.iter().any(is_for_it) && !self.units.iter().any(has_it)
    }

    /// A kernel's library is built without torch. There is one diagnostic for each file that needs it.
    pub fn refuse_torch(&self, unit: &Unit, report: &mut Diagnostics) -> Option<()> {
        for file in &self.compilation.files {
            let spans = unit.declarations.torch_code.iter().filter(|span| span.file == file.code.id);
            let spans: Vec<_> = spans.sorted().collect();
            let Some(&&first) = spans.first() else { continue };
            let line =
                |offset: usize| file.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            let mut runs: Vec<(usize, usize)> = Vec::new();
            let mut end = 0;
            for range in spans.iter().map(|span| span.range()) {
                let follows_blanks = file.text.get(end..range.start).is_none_or(|gap| gap.trim().is_empty());
                match runs.last_mut().filter(|(_, last)| follows_blanks || line(range.start) <= *last + 1) {
                    Some((_, last)) => *last = line(range.end),
                    None => runs.push((line(range.start), line(range.end))),
                }
                end = range.end;
            }
            let lines = if matches!(runs[..], [(first, last)] if first == last) { "line" } else { "lines" };
            let run = |&(first, last): &(usize, usize)| {
                if first == last { first.to_string() } else { format!("{first}-{last}") }
            };
            let runs = listed(runs.iter().map(run)).replace('`', "");
            let message = format!("`{}` also holds code for torch; remove {lines} {runs}", file.path);
            let help = "opgen writes the adapter and registers the op; the kernel and its `<<<>>>` launcher can stay";
            report.push(Diagnostic::new(Code::KernelSource, first, message).help(help));
        }
        unit.declarations.torch_code.is_empty().then_some(())
    }
}
