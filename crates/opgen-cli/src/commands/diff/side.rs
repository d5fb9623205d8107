//! One side of a comparison, from a folder or from a revision.

use opgen_model::compat::{self, Outline};
use opgen_model::{Folder, Purpose, Spec, SpecFile};
use opgen_syntax::{Severity, plural};

use super::revision::Revision;
use crate::args::Selection;
use crate::failure::Failure;
use crate::project::{Project, Use};
use crate::report::Report;
use crate::source::{Disk, SpecSource};

pub struct Side {
    /// `None` if the checks refuse it.
    pub project: Option<Project>,
    pub report: Report,
    selection: Selection,
    files: Box<dyn SpecSource>,
}

/// The old side. It is past mending, so as much of it is used as can be read.
pub enum Baseline {
    Sound(Box<Project>),
    Refused { outline: Box<Outline>, note: String },
}

impl Side {
    pub fn open(selection: Selection) -> Result<Self, Failure> {
        let mut report = Report::default();
        let (project, files): (_, Box<dyn SpecSource>) = match Revision::named_by(&selection.specs)? {
            Some(revision) => (
                Project::open_from(&revision, &selection, None, Use::Check, &mut report)?,
                Box::new(revision),
            ),
            None => (Project::open(&selection, None, Use::Check, &mut report)?, Box::new(Disk)),
        };
        Ok(Self { project, report, selection, files })
    }

    pub fn into_baseline(self) -> Result<Baseline, Failure> {
        if let Some(project) = self.project {
            return Ok(Baseline::Sound(Box::new(project)));
        }
        let mut folder = Folder::default();
        for file in [SpecFile::Functions, SpecFile::Settings] {
            let bytes = self.files.read(&self.selection.specs.join(file.name()))?;
            folder.insert(file, file.name().to_owned(), bytes.unwrap_or_default());
        }
        let purpose = Purpose { target: self.selection.target, ..Purpose::default() };
        let outline = compat::outline(&folder, purpose).ok_or_else(|| self.refusal())?;
        let note = format!(
            "The old specs have {}, so only the ops' own entries are compared, and no generated code.",
            self.errors()
        );
        Ok(Baseline::Refused { outline: Box::new(outline), note })
    }

    /// Draws the errors that leave nothing to compare.
    pub fn refusal(&self) -> Failure {
        self.report.draw(&[Severity::Error]);
        Failure::Fault(format!(
            "{} has {}; nothing was compared",
            self.selection.specs.display(),
            self.errors()
        ))
    }

    fn errors(&self) -> String {
        plural(self.report.count(Severity::Error), "error")
    }
}

impl Baseline {
    pub fn spec(&self) -> &Spec {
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
