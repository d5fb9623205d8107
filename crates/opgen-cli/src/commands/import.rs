//! `opgen import`: spec entries from a prototype or from C++. They are checked before they are written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use opgen_import::{Destination, Entry, Import};
use opgen_model::SpecFile;
use opgen_model::cann::Language;
use opgen_syntax::{Diagnostics, Saved, Severity, listed, plural};

use super::new::{self, TORCH_VERSIONS};
use crate::args::{Selection, one_of};
use crate::failure::Failure;
use crate::output::{Mode, Plan};
use crate::project::{Project, Use};
use crate::report::Report;
use crate::source::{Edited, SpecSource};
use crate::{disk, terminal};

#[derive(Args)]
pub struct Arguments {
    /// An msopgen prototype (JSON), or C++ with m.def("...") schemas
    pub file: PathBuf,
    /// The spec folder; if it has no specs yet, it becomes an extension
    #[arg(long, value_name = "SPECS")]
    pub into: PathBuf,
    /// What a prototype's operators are written in [default: ascendc, or tbe-dsl where it says "py"]
    #[arg(long, value_parser = one_of(Language::NAMED.into()))]
    pub language: Option<Language>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let specs = &arguments.into;
    let import = read(&arguments.file)?;
    // The plan's lock keeps a second import from reading the file that this one is about to replace.
    let mut plan = Plan::new(specs, Mode::Write)?;
    let mut edited = Edited(BTreeMap::new());
    let [functions, settings] = [SpecFile::Functions, SpecFile::Settings].map(|file| specs.join(file.name()));
    if edited.read(&functions)?.is_none() {
        edited.0.insert(functions.clone(), format!("all_version: {TORCH_VERSIONS}\n"));
        if edited.read(&settings)?.is_none() {
            let namespace =
                import.namespaces().into_iter().find(|name| new::is_free(name)).unwrap_or("custom_ops");
            edited.0.insert(settings, format!("target: extension\nnamespace: {namespace}\n"));
        }
    }
    let (before, report) = open(&edited, specs)?;
    report.draw_encodings();
    let namespace = before.spec.package.as_ref().map(|package| package.namespace.as_str());
    let entries =
        import.entries(&Destination { spec: &before.spec, namespace, language: arguments.language });
    let (known, new): (Vec<&Entry>, Vec<&Entry>) = entries.iter().partition(|entry| entry.is_known);
    if !known.is_empty() {
        terminal::say(&format!(
            "note: the specs already have {}",
            listed(known.iter().map(|entry| &entry.name))
        ));
    }
    if new.is_empty() {
        terminal::say("nothing was imported");
        return Ok(());
    }

    let text = append(&edited, &functions, &new)?;
    edited.0.insert(functions, text);
    let (after, mut report) = open(&edited, specs)?;
    let starts = report.take(after.generator().scaffold());
    let mut started = 0;
    for file in report.require(starts)? {
        started += usize::from(plan.start(&file.path, file.bytes)?);
    }
    // The entries go last, so that at no moment do they lack their settings or their sources.
    for (path, text) in edited.0.iter().rev() {
        plan.edit(&path.file_name().unwrap_or_default().to_string_lossy(), text)?;
    }
    plan.apply()?;
    terminal::say(&format!(
        "imported {} into {}: {}",
        plural(new.len(), "op"),
        specs.display(),
        listed(new.iter().map(|entry| &entry.name))
    ));
    if started > 0 {
        terminal::say(&format!("wrote {} in kernels/ to start from", plural(started, "file")));
    }
    terminal::say(&format!("`opgen check {}` shows what is left to write", specs.display()));
    Ok(())
}

fn read(path: &Path) -> Result<Import, Failure> {
    let bytes =
        disk::read(path)?.ok_or_else(|| Failure::Trouble(format!("there is no file {}", path.display())))?;
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let file = report.sources.add_bytes(&path.display().to_string(), &bytes, &mut faults);
    let import = file.and_then(|file| Import::read(&report.sources, file, &mut faults));
    report.diagnostics = faults.into_sorted();
    report.draw(&[Severity::Warning]);
    report.require(import)
}

fn open(files: &Edited, specs: &Path) -> Result<(Project, Report), Failure> {
    let mut report = Report::default();
    let selection = Selection { specs: specs.to_owned(), torch: None, target: None, flavor: None };
    let project = Project::open_from(files, &selection, None, Use::Check, &mut report)?;
    Ok((report.require(project)?, report))
}

fn append(files: &Edited, path: &Path, entries: &[&Entry]) -> Result<String, Failure> {
    let shown = path.display().to_string();
    let bytes = files.read(path)?.unwrap_or_default();
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let text =
        opgen_import::append(Saved::read(&bytes).text(), &shown, entries, &mut report.sources, &mut faults);
    report.diagnostics = faults.into_sorted();
    report.require(text)
}
