//! The Ascend C that entries name, read as its compiler would. This comes before the ops are lowered,
//! since it adds files to those that diagnostics may point into.

mod reader;
mod request;

use std::collections::HashMap;
use std::sync::Arc;

use opgen_scan::kernel::{Declarations, Expanded, plain_path};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Sources, Text, listed};

use crate::folder::Decoded;
use crate::spec::kernel::GenKernel;
use crate::spec::operator::GenOperator;
use crate::{Compilation, Folder, KERNELS, Settings, Soc, within_kernels};
use reader::Reader;
use request::Request;
pub(super) use request::operator_folder;

#[derive(Default)]
pub(crate) struct KernelSources {
    settings: Settings,
    /// The files of `kernels/`.
    paths: Vec<String>,
    readings: HashMap<Request, Reading>,
}

pub(crate) struct Reading {
    pub compilation: Arc<Compilation>,
    /// For a kernel's source, one for each kind of SoC. For a folder, one for each of its sources.
    pub units: Vec<Unit>,
    /// The header that defines `tiling_type`, if the source does not include it.
    pub tiling_header: Option<String>,
    /// Of its files' encodings and sizes, which matter only once something uses them.
    faults: Vec<Diagnostic>,
}

/// What one run of the compiler sees.
pub(crate) struct Unit {
    pub path: String,
    pub soc: Soc,
    pub expanded: Expanded,
    pub declarations: Declarations,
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
        let mut readings = HashMap::new();
        for entry in
            files.functions.value.sections().into_iter().flatten().filter_map(|entry| entry.value.as_deref())
        {
            let socs = entry.soc.as_ref().map_or(&[][..], |given| &given.value.0);
            let kernel = entry.gen_kernel.iter().filter_map(|keys| keys.value.as_deref());
            let operator = entry.gen_operator.iter().filter_map(|keys| keys.value.as_deref());
            let requests = (kernel.map(|keys| (&keys.includes, Request::of_kernel(keys, socs, settings))))
                .chain(operator.map(|keys| (&keys.includes, Request::of_operator(keys, socs, settings))));
            for (includes, request) in requests {
                reader.check_folders(includes, report);
                readings.entry(request).or_insert_with_key(|request| reader.read(request));
            }
        }
        Self { settings: settings.clone(), paths: reader.kernel_paths(), readings }
    }

    /// Its first file is the source.
    pub fn of_kernel(&self, keys: &GenKernel, socs: &[Soc], report: &mut Diagnostics) -> Option<&Reading> {
        if !self.paths.contains(&plain_path(&keys.source)) {
            return report.fail(self.absent(&keys.source));
        }
        self.reading(&Request::of_kernel(keys, socs, &self.settings), report)
    }

    pub fn of_operator(
        &self,
        keys: &GenOperator,
        socs: &[Soc],
        report: &mut Diagnostics,
    ) -> Option<&Reading> {
        self.reading(&Request::of_operator(keys, socs, &self.settings), report)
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
    }
}

impl Unit {
    /// Adds to a diagnostic about something that was not found what may have hidden it.
    pub fn explain(&self, absent: Diagnostic) -> Diagnostic {
        let is_canns = |name: &str| {
            !name.contains('.')
                || ["kernel_", "lib/", "register/", "tiling/", "acl/"]
                    .iter()
                    .any(|start| name.starts_with(start))
        };
        let header = self.expanded.absent.iter().find(|(name, _)| !is_canns(name));
        match (self.expanded.faults.first(), header) {
            (Some((message, span)), _) => absent.label(*span, format!("the preprocessor says: {message}")),
            (None, Some((_, span))) => {
                absent.label(*span, "this is not found; if it is the project's, add its folder to `includes`")
            }
            (None, None) => absent,
        }
    }
}

impl Reading {
    /// A kernel's library is built without torch. There is one diagnostic for each file that needs it.
    pub fn refuse_torch(&self, unit: &Unit, report: &mut Diagnostics) -> Option<()> {
        for file in &self.compilation.files {
            let mut spans: Vec<_> =
                unit.declarations.torch_code.iter().filter(|span| span.file == file.code.id).collect();
            spans.sort();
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
