//! An import's entries and files, from when they are worked out until they are checked and written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use opgen_import::{Destination, Import, ImportedOp, Package};
use opgen_model::cann::Language;
use opgen_model::{Section, Spec, SpecFile, Target};
use opgen_syntax::{Code, Diagnostic, Diagnostics, EncodedText, Severity};

use super::Offer;
use crate::error::{Error, Result};
use crate::output::{Mode, Plan};
use crate::project::{Environment, Options, Project, Use};
use crate::report::Report;
use crate::source::{Overlay, SpecSource};
use crate::spec_layout::SpecLayout;
use crate::starter;

pub struct Written {
    pub ops: Vec<ImportedOp>,
    /// How many files went into `kernels/`.
    pub copied: usize,
    pub started: usize,
    /// What did not come in of a whole package, with the reason. It is `None` for any other import.
    pub left_out: Option<BTreeMap<String, String>>,
}

/// An import that is worked out and not yet written.
pub struct Draft<'a> {
    /// The warnings of the specs as they were.
    pub report: Report,
    /// The ops that the specs have already.
    pub known: Vec<ImportedOp>,
    pub new: Vec<ImportedOp>,
    import: Import,
    language: Option<Language>,
    /// The specs as they were.
    spec: Spec,
    sources: Vec<(String, Vec<u8>)>,
    options: Options,
    edited: Overlay<'a>,
    /// The text of `opgen.yaml`, if the import has to write that file.
    settings: Option<String>,
    /// Its lock keeps a second import from reading the file that this one is about to replace.
    plan: Plan<'static>,
}

impl<'a> Draft<'a> {
    /// A folder that has no specs yet becomes an extension, unless the ops are official.
    pub fn new(
        source: &'a dyn SpecSource,
        specs: &Path,
        Offer { mut import, sources, .. }: Offer,
        language: Option<Language>,
        environment: Environment,
    ) -> Result<Self> {
        let plan = Plan::new(specs, Mode::Write)?;
        let (mut edited, mut settings) = (Overlay::new(source), None);
        let path_of = |file: SpecFile| SpecLayout::of(source, specs).path(specs, file);
        if source.read(&path_of(SpecFile::Functions))?.is_none() {
            edited.insert(path_of(SpecFile::Functions), starter::no_functions());
            if source.read(&path_of(SpecFile::Settings))?.is_none() && import.section() == Section::Custom {
                let namespace = import.namespaces().into_iter().find(|name| starter::is_free(name));
                let text = starter::extension_settings(namespace.unwrap_or("custom_ops"));
                edited.insert(path_of(SpecFile::Settings), text.as_str());
                settings = Some(text);
            }
        }
        let options = Options { looks_around: false, environment, ..Options::new(specs, Use::Check) };
        let (Project { spec, .. }, report) = Project::open(&edited, &options)?;
        if !spec.target.takes(import.section()) {
            let cure = "to give one of torch's ops a kernel there, make it a custom op with `bind`";
            return Err(Error::Failed(format!("an extension has only `custom` ops; {cure}")));
        }
        let socs = spec.settings.built_socs();
        import.package().into_iter().for_each(|package| package.choose_for(&socs));
        if let Some(lines) = import.package().and_then(|package| package.settings()) {
            if spec.target.is_fork() {
                return Err(Error::Failed(
                    "a fork registers its ops itself, so a binding can only go into an extension".to_owned(),
                ));
            }
            if spec.settings.binding.is_none() {
                let bytes = edited.read(&path_of(SpecFile::Settings))?.unwrap_or_default();
                let text = format!("{}\n{lines}", EncodedText::read(&bytes).text().trim_end());
                edited.insert(path_of(SpecFile::Settings), text.as_str());
                settings = Some(text);
            }
        }
        let (known, new) = (Vec::new(), Vec::new());
        let mut draft =
            Self { report, known, new, import, language, spec, sources, options, edited, settings, plan };
        draft.list_entries();
        Ok(draft)
    }

    fn list_entries(&mut self) {
        let namespace = match &self.spec.target {
            Target::Fork => None,
            Target::Package(package) => Some(package.namespace.as_str()),
        };
        let entries =
            self.import.entries(&Destination { spec: &self.spec, namespace, language: self.language });
        (self.known, self.new) = entries.into_iter().partition(|entry| entry.is_known);
    }

    /// Writes the new entries, their sources, and a starting file for each source that they lack.
    pub fn write(mut self) -> Result<Written> {
        let mut copied = 0;
        for (name, bytes) in std::mem::take(&mut self.sources) {
            let path = self.options.specs.join(&name);
            if self.edited.read(&path)?.is_some_and(|present| present != bytes) {
                let shown = path.display();
                return Err(Error::Failed(format!(
                    "{shown} is there already, and differs; move it away, or import its folder"
                )));
            }
            self.edited.insert(path, bytes.clone());
            copied += usize::from(self.plan.start(&name, bytes)?);
        }
        let name = SpecLayout::of(&self.edited, &self.options.specs).name(SpecFile::Functions);
        let (functions, project, report) = self.checked(self.options.specs.join(name))?;
        for fault in report.diagnostics.iter().filter(|fault| fault.code == Code::MissingBody) {
            let op = self.new.iter_mut().find(|op| fault.op.as_deref() == Some(&op.name));
            op.into_iter().for_each(|op| op.to_do.extend(fault.help.iter().map(ToString::to_string)));
        }
        let mut started = 0;
        for file in report.require_ok(opgen_emit::scaffold(&project.context()))? {
            started += usize::from(self.plan.start(&file.path, file.bytes)?);
        }
        if let Some(settings) = &self.settings {
            self.plan.edit(SpecFile::Settings.name(), settings)?;
        }
        // The entries go last, so that at no moment do they lack their settings or their sources.
        self.plan.edit(name, &functions)?;
        self.plan.apply()?;
        let left_out = self.import.package().map(|package| std::mem::take(&mut package.left_out));
        Ok(Written { ops: self.new, copied, started, left_out })
    }

    /// The text of the entries' file at `path`, and the project with it. A package comes in without its parts that have
    /// errors.
    fn checked(&mut self, path: PathBuf) -> Result<(String, Project, Report)> {
        let before = self.edited.read(&path)?.unwrap_or_default();
        loop {
            let functions = self.appended(&path, &before)?;
            self.edited.insert(path.clone(), functions.as_str());
            let report = match Project::open(&self.edited, &self.options) {
                Ok((project, report)) => return Ok((functions, project, report)),
                Err(Error::Refused(report)) => report,
                Err(other) => return Err(other),
            };
            let errors = report.diagnostics.iter().filter(|fault| fault.severity == Severity::Error);
            let blamed: Vec<_> = errors
                .filter_map(|fault| Some((self.blame(fault, &report)?, fault.message.clone())))
                .collect();
            let Some(package) = self
                .import
                .package()
                .filter(|package| blamed.iter().any(|(part, _)| !package.left_out.contains_key(part)))
            else {
                return Err(Error::Refused(report));
            };
            blamed.into_iter().for_each(|(part, reason)| _ = package.left_out.entry(part).or_insert(reason));
            self.list_entries();
        }
    }

    /// The op, the operator's folder or the kernel's source that an error is in.
    fn blame(&mut self, fault: &Diagnostic, report: &Report) -> Option<String> {
        let package = self.import.package()?;
        let (file, text) = (report.sources.name(fault.span.file), report.sources.text(fault.span.file));
        let start = fault.span.range().start;
        let line =
            text[text[..start].rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
        let kernels = package.binding.iter().flat_map(|binding| binding.kernels.keys());
        let is_at = |part: &&String| {
            let path = package.from_specs(part);
            let is_launched =
                package.binding.is_some() && line.trim_end_matches(['"', '\'']).ends_with(&path);
            is_launched || file.ends_with(&path) || file.contains(&format!("{path}/"))
        };
        let part = package.operators.iter().map(|folder| &folder.path).chain(kernels).rfind(is_at).cloned();
        let func = text[..start].rfind("- func:").and_then(|at| text[at..].lines().next());
        let is_its = |op: &&ImportedOp| func.is_some_and(|func| op.text.lines().next() == Some(func));
        part.or_else(|| Some(Package::part_for_op(&self.new.iter().find(is_its)?.name)))
    }

    fn appended(&self, path: &Path, bytes: &[u8]) -> Result<String> {
        let shown = path.display().to_string();
        let entries: Vec<&ImportedOp> = self.new.iter().collect();
        let mut lines = entries.iter().flat_map(|entry| entry.text.lines());
        if let Some(line) = lines.find(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
            let line = line.trim();
            return Err(Error::Failed(format!(
                "`{line}` comes from text that is not UTF-8; save its file as UTF-8"
            )));
        }
        let (mut report, mut faults) = (Report::default(), Diagnostics::default());
        let text = opgen_import::append(
            EncodedText::read(bytes).text(),
            &shown,
            self.import.section(),
            &entries,
            &mut report.sources,
            &mut faults,
        );
        report.diagnostics = faults.into_sorted();
        report.require(text)
    }
}
