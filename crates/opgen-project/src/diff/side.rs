//! One side of a comparison, from a folder or from a revision.

use std::path::PathBuf;

use opgen_model::compat::{self, Outline};
use opgen_model::{Folder, Model, Purpose, SpecFile};
use opgen_syntax::{Severity, plural};

use super::sources::{self, Texts};
use crate::error::{Error, Result};
use crate::project::{Options, Project};
use crate::report::Report;
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

pub struct Side<'a> {
    /// It is `None` if the checks refuse this side.
    pub(super) project: Option<Project>,
    pub(super) report: Report,
    pub(super) options: Options,
    pub(super) source: Box<dyn SpecSource + 'a>,
    pub(super) ignored: Vec<PathBuf>,
}

/// The old side. Its errors can no longer be mended, so as much of it is used as can be read.
pub enum Baseline {
    Sound(Box<Project>),
    Refused { outline: Box<Outline>, note: String },
}

impl<'a> Side<'a> {
    pub fn open(source: impl SpecSource + 'a, options: Options) -> Result<Self> {
        let mut report = Report::default();
        let project = Project::load(&source, &options, &mut report)?.into_project();
        Ok(Self { project, report, options, source: Box::new(source), ignored: Vec::new() })
    }

    /// Names the files and folders, from the spec folder, that the other side cannot be expected to have.
    pub fn ignore(&mut self, places: Vec<PathBuf>) {
        self.ignored = places;
    }

    /// Reads its hand-written files. With `whole`, that includes the files that only its specs lead to.
    pub(super) fn texts(&self, whole: bool) -> Result<Texts> {
        let spec = self.project.as_ref().filter(|_| whole).map(|project| &*project.spec);
        sources::read(&*self.source, &self.options.specs, spec)
    }

    pub(super) fn into_baseline(self) -> Result<Baseline> {
        if let Some(project) = self.project {
            return Ok(Baseline::Sound(Box::new(project)));
        }
        let (mut folder, layout) = (Folder::default(), SpecLayout::of(&*self.source, &self.options.specs));
        folder.implied_settings = layout.implied_settings(&*self.source, &self.options.specs)?;
        for file in [SpecFile::Functions, SpecFile::Settings] {
            let bytes = self.source.read(&layout.path(&self.options.specs, file))?;
            folder.insert(file, file.name().to_owned(), bytes.unwrap_or_default());
        }
        let purpose = Purpose { target: self.options.target, ..Purpose::default() };
        let Some(outline) = compat::outline(&folder, purpose) else { return Err(self.refusal()) };
        let note = format!(
            "The old specs have {}, so only the ops' own entries and hand-written files are compared, and no generated code.",
            plural(self.report.count(Severity::Error), "error")
        );
        Ok(Baseline::Refused { outline: Box::new(outline), note })
    }

    pub(super) fn refusal(self) -> Error {
        Error::Incomparable { specs: self.options.specs, report: Box::new(self.report) }
    }
}

impl Baseline {
    pub fn spec(&self) -> &Model {
        match self {
            Self::Sound(project) => &project.spec,
            Self::Refused { outline, .. } => &outline.spec,
        }
    }

    /// Whether an entry for the op may have been lost to an error.
    pub fn may_lack(&self, name: &str) -> bool {
        matches!(self, Self::Refused { outline, .. } if outline.faulty.iter().any(|op| op == name))
    }
}
