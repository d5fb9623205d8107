//! Adds entries from a prototype, an operator project, C++ or a kernel's header to a spec folder. They are
//! checked before they are written.

mod operator_project;

use std::path::{Path, PathBuf};

use opgen_import::{Destination, Import, ImportedOp};
use opgen_model::cann::{Language, snake_case};
use opgen_model::{Folder, KERNELS, SpecFile, Target};
use opgen_syntax::{Code, Diagnostic, Diagnostics, EncodedText, Span, did_you_mean};

use crate::check::inputs;
use crate::error::{Error, Result};
use crate::output::{Mode, Plan};
use crate::project::{Environment, Headers, Options, Project, Use};
use crate::report::Report;
use crate::source::{Overlay, SpecSource};
use crate::spec_layout::SpecLayout;
use crate::starter;
use operator_project::OperatorProject;

/// What a file or a folder offers to import.
pub struct Offer {
    pub import: Import,
    /// The sources that come with it, by their paths from the spec folder.
    sources: Vec<(String, Vec<u8>)>,
}

/// The offer is `None` if the report has an error.
pub fn read(source: &dyn SpecSource, path: &Path, specs: &Path) -> Result<(Option<Offer>, Report)> {
    if source.is_folder(path) {
        return read_project(source, path, specs);
    }
    let bytes =
        source.read(path)?.ok_or_else(|| Error::CannotRun(format!("there is no file {}", path.display())))?;
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    // Only declarations are read from C++, so its comments may be in any encoding.
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let bytes = if is_json { bytes } else { EncodedText::read(&bytes).code().into_bytes() };
    let file = report.sources.add_bytes(&path.display().to_string(), &bytes, &mut faults);
    let import = file.and_then(|file| Import::read(&report.sources, file, &mut faults));
    report.diagnostics = faults.into_sorted();
    Ok((import.map(|import| Offer { import, sources: Vec::new() }), report))
}

fn read_project(source: &dyn SpecSource, path: &Path, specs: &Path) -> Result<(Option<Offer>, Report)> {
    // Its folder is named after its operator, which is not known until it is read.
    const UNNAMED: &str = "imported";
    let (project, headers) = (OperatorProject::read(source, path, specs)?, Headers::new(source, specs));
    let mut folder = Folder::default();
    folder.surroundings = Some(&headers);
    if let Some(bytes) = source.read(&specs.join(SpecFile::Settings.name()))? {
        folder.insert(SpecFile::Settings, String::new(), bytes);
    }
    for (name, original, bytes) in project.files(UNNAMED) {
        folder.insert_kernel(name, original.display().to_string(), bytes.to_vec());
    }
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let prototypes =
        opgen_model::prototypes_in(&folder, &project.folder(UNNAMED), &mut report.sources, &mut faults);
    let name = match prototypes.as_deref() {
        Some([]) => {
            let shown = path.display();
            return Err(Error::Failed(format!(
                "{shown} has no `OpDef`; give the folder that holds op_host and op_kernel"
            )));
        }
        all => all.into_iter().flatten().next().map(|first| snake_case(&first.op_type)).unwrap_or_default(),
    };
    if let Some(first) = project.left_out.first() {
        let file = report.sources.add(path.join(first).display().to_string(), "");
        let message = format!("opgen reads and builds none of these: `{}`", project.left_out.join("`, `"));
        let help = "put the macros, flags and include folders of a build script in `defines`, `flags` and `includes`, \
                    and what an aclnn entry adds in the op's entry";
        faults.push(Diagnostic::new(Code::LeftOut, Span::new(file, 0..0), message).help(help));
    }
    let moved = project.files(&name).filter(|_| project.in_place.is_none());
    let sources = moved.map(|(name, _, bytes)| (format!("{KERNELS}/{name}"), bytes.to_vec())).collect();
    let home = project.in_place.clone().unwrap_or_else(|| project.folder(&name));
    let import = prototypes.and_then(|all| Import::of_project(all, home, &mut faults));
    report.diagnostics = faults.into_sorted();
    Ok((import.map(|import| Offer { import, sources }), report))
}

/// How many files an import put in `kernels/`.
pub struct Written {
    pub copied: usize,
    pub started: usize,
}

/// The aclnn kernel `name`, as a header under one of the `folders` declares it.
pub fn read_kernel(
    source: &dyn SpecSource,
    name: &str,
    folders: &[PathBuf],
) -> Result<(Option<Offer>, Report)> {
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let headers = inputs::headers(source, folders, &mut report.sources, &mut faults)?;
    let import = Import::of_kernel(name, &headers, &report.sources).map_err(|meant| {
        Error::CannotRun(format!("no header declares the kernel `{name}`{}", did_you_mean(meant)))
    })?;
    report.diagnostics = faults.into_sorted();
    Ok((Some(Offer { import, sources: Vec::new() }), report))
}

/// An import that is worked out and not yet written.
pub struct Draft<'a> {
    /// The warnings of the specs as they were.
    pub report: Report,
    /// The ops that the specs have already.
    pub known: Vec<ImportedOp>,
    pub new: Vec<ImportedOp>,
    sources: Vec<(String, Vec<u8>)>,
    options: Options,
    edited: Overlay<'a>,
    /// The text of `opgen.yaml`, if the import has to create that file.
    settings: Option<String>,
    /// Its lock keeps a second import from reading the file that this one is about to replace.
    plan: Plan<'static>,
}

impl<'a> Draft<'a> {
    /// A folder that has no specs yet becomes an extension.
    pub fn new(
        source: &'a dyn SpecSource,
        specs: &Path,
        Offer { import, sources }: Offer,
        language: Option<Language>,
        environment: Environment,
    ) -> Result<Self> {
        let plan = Plan::new(specs, Mode::Write)?;
        let (mut edited, mut settings) = (Overlay::new(source), None);
        let path_of = |file: SpecFile| SpecLayout::of(source, specs).path(specs, file);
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
        Ok(Self { report, known, new, sources, options, edited, settings, plan })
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
        let path = self.options.specs.join(name);
        let functions = self.appended(&path)?;
        self.edited.insert(path, functions.as_str());
        let (project, report) = Project::open(&self.edited, &self.options)?;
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
        Ok(Written { copied, started })
    }

    fn appended(&self, path: &Path) -> Result<String> {
        let (shown, bytes) = (path.display().to_string(), self.edited.read(path)?.unwrap_or_default());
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
            EncodedText::read(&bytes).text(),
            &shown,
            &entries,
            &mut report.sources,
            &mut faults,
        );
        report.diagnostics = faults.into_sorted();
        report.require(text)
    }
}
