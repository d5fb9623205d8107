//! Adds entries from a prototype, from C++ or from a kernel's header to a spec folder. They are checked before they are written.

use std::path::{Path, PathBuf};

use opgen_import::{Destination, Import, ImportedOp};
use opgen_model::cann::Language;
use opgen_model::{SpecFile, Target};
use opgen_syntax::{Diagnostics, Saved};

use crate::check::inputs;
use crate::error::{Error, Result};
use crate::output::{Mode, Plan};
use crate::project::{Environment, Options, Project, Use};
use crate::report::Report;
use crate::source::{Overlay, SpecSource};
use crate::starter;

/// What a file offers to import. `None` if the report has an error.
pub fn read(source: &dyn SpecSource, path: &Path) -> Result<(Option<Import>, Report)> {
    let bytes =
        source.read(path)?.ok_or_else(|| Error::Trouble(format!("there is no file {}", path.display())))?;
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let file = report.sources.add_bytes(&path.display().to_string(), &bytes, &mut faults);
    let import = file.and_then(|file| Import::read(&report.sources, file, &mut faults));
    report.diagnostics = faults.into_sorted();
    Ok((import, report))
}

/// The aclnn kernel `name`, as a header under one of the `folders` declares it.
pub fn read_kernel(
    source: &dyn SpecSource,
    name: &str,
    folders: &[PathBuf],
) -> Result<(Option<Import>, Report)> {
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let headers = inputs::headers(source, folders, &mut report.sources, &mut faults)?;
    let import = Import::of_kernel(name, &headers, &report.sources).map_err(|meant| {
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        Error::Trouble(format!("no header declares the kernel `{name}`{hint}"))
    })?;
    report.diagnostics = faults.into_sorted();
    Ok((Some(import), report))
}

/// An import that is worked out and not yet written.
pub struct Draft<'a> {
    /// The warnings of the specs as they were.
    pub report: Report,
    /// The ops that the specs have already.
    pub known: Vec<ImportedOp>,
    pub new: Vec<ImportedOp>,
    options: Options,
    edited: Overlay<'a>,
    /// The text of the settings, if they are to be started.
    settings: Option<String>,
    /// Its lock keeps a second import from reading the file that this one is about to replace.
    plan: Plan<'static>,
}

impl<'a> Draft<'a> {
    /// A folder that has no specs yet becomes an extension.
    pub fn new(
        source: &'a dyn SpecSource,
        specs: &Path,
        import: &Import,
        language: Option<Language>,
        environment: Environment,
    ) -> Result<Self> {
        let plan = Plan::new(specs, Mode::Write)?;
        let (mut edited, mut settings) = (Overlay::new(source), None);
        let path_of = |file: SpecFile| specs.join(file.name());
        if source.read(&path_of(SpecFile::Functions))?.is_none() {
            edited.insert(path_of(SpecFile::Functions), starter::no_functions());
            if source.read(&path_of(SpecFile::Settings))?.is_none() {
                let namespace = import.namespaces().into_iter().find(|name| starter::is_free(name));
                let text = starter::extension_settings(namespace.unwrap_or("custom_ops"));
                edited.insert(path_of(SpecFile::Settings), text.as_str());
                settings = Some(text);
            }
        }
        let options = Options { looks_around: false, environment, ..Options::new(specs, Use::Check) };
        let (Project { spec, .. }, report) = Project::open(&edited, &options)?;
        let namespace = match &spec.target {
            Target::Fork => None,
            Target::Package(package) => Some(package.namespace.as_str()),
        };
        let entries = import.entries(&Destination { spec: &spec, namespace, language });
        let (known, new) = entries.into_iter().partition(|entry| entry.is_known);
        Ok(Self { report, known, new, options, edited, settings, plan })
    }

    /// Writes the new entries, and a start for each source that they lack. Gives the number of starts.
    pub fn write(mut self) -> Result<usize> {
        let path = self.options.specs.join(SpecFile::Functions.name());
        let functions = self.appended(&path)?;
        self.edited.insert(path, functions.as_str());
        let (project, mut report) = Project::open(&self.edited, &self.options)?;
        let mut started = 0;
        for file in report.require_ok(opgen_emit::scaffold(&project.context()))? {
            started += usize::from(self.plan.start(&file.path, file.bytes)?);
        }
        if let Some(settings) = &self.settings {
            self.plan.edit(SpecFile::Settings.name(), settings)?;
        }
        // The entries go last, so that at no moment do they lack their settings or their sources.
        self.plan.edit(SpecFile::Functions.name(), &functions)?;
        self.plan.apply()?;
        Ok(started)
    }

    fn appended(&self, path: &Path) -> Result<String> {
        let (shown, bytes) = (path.display().to_string(), self.edited.read(path)?.unwrap_or_default());
        let entries: Vec<&ImportedOp> = self.new.iter().collect();
        let (mut report, mut faults) = (Report::default(), Diagnostics::default());
        let text = opgen_import::append(
            Saved::read(&bytes).text(),
            &shown,
            &entries,
            &mut report.sources,
            &mut faults,
        );
        report.diagnostics = faults.into_sorted();
        report.require(text)
    }
}
