//! Analysis alone: every check that opgen has, with nothing written.

mod inputs;

use std::path::PathBuf;

use opgen_syntax::Diagnostics;

use crate::error::Result;
use crate::project::{Options, Project};
use crate::report::Report;
use crate::source::SpecSource;

pub struct Analysis {
    pub report: Report,
    /// `None` if the specs themselves have an error.
    pub project: Option<Project>,
    /// `None` unless the specs were held against CANN's headers.
    pub coverage: Option<Coverage>,
}

/// How many of the kernels that the specs launch are declared in the headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub declared: usize,
    pub launched: usize,
}

/// Checks the specs, then a fork's hand-written code, then the aclnn headers under `cann_include`.
pub fn check(source: &dyn SpecSource, options: &Options, cann_include: &[PathBuf]) -> Result<Analysis> {
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let project = Project::load(source, options, &mut report)?;
    let headers = inputs::headers(source, cann_include, &mut report.sources, &mut faults)?;
    let Some(project) = project else { return Ok(Analysis { report, project: None, coverage: None }) };

    // A fork's templates and ATB sources show their faults only when they are used.
    report.take(opgen_emit::files(&project.context()));
    let (mut drift, mut coverage) = (Vec::new(), None);
    if let Some(root) = &project.checkout {
        let fork = inputs::fork(source, root, &project.spec, &mut report.sources, &mut faults)?;
        drift = opgen_drift::check_fork(project.context().supply(), &fork, &report.sources);
    }
    if !headers.is_empty() {
        let kernels = opgen_drift::check_kernels(&project.spec, &headers, &report.sources);
        coverage = Some(Coverage { declared: kernels.checked, launched: kernels.launched });
        drift.extend(kernels.diagnostics);
    }
    report.add_judged(faults.into_sorted().into_iter().chain(drift), &project.spec.settings);
    Ok(Analysis { report, project: Some(project), coverage })
}
