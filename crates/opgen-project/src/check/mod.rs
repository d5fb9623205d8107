//! Analysis alone: every check that opgen has, with nothing written.

pub(crate) mod inputs;

use std::path::PathBuf;

use opgen_syntax::Diagnostics;

use crate::error::Result;
use crate::project::{Opened, Options, Project};
use crate::report::Report;
use crate::source::SpecSource;

pub struct Analysis {
    pub report: Report,
    /// `None` if the specs themselves have an error.
    pub project: Option<Project>,
    /// `None` unless all the specs were held against CANN's headers.
    pub coverage: Option<Coverage>,
}

/// How many of the kernels that the specs launch are declared in the headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub declared: usize,
    pub launched: usize,
}

/// Checks the specs, then a fork's hand-written code, then the aclnn headers under `cann_include`.
/// Where the specs have errors, the rest is held against the ops that have none.
pub fn check(source: &dyn SpecSource, options: &Options, cann_include: &[PathBuf]) -> Result<Analysis> {
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let opened = Project::load(source, options, &mut report)?;
    let headers = inputs::headers(source, cann_include, &mut report.sources, &mut faults)?;
    if let Opened::Sound(project) = &opened {
        // A fork's templates and ATB sources show their faults only when they are used.
        report.take(opgen_emit::files(&project.context()));
    }

    let supply = opened.supply();
    let (mut drift, mut coverage) = (Vec::new(), None);
    if let Some(root) = opened.checkout() {
        let fork = inputs::fork(source, root, supply.spec, &mut report.sources, &mut faults)?;
        drift = opgen_drift::check_fork(supply, &fork, &report.sources);
    }
    if !headers.is_empty() {
        let kernels = opgen_drift::check_kernels(supply.spec, &headers, &report.sources);
        coverage = Some(Coverage { declared: kernels.checked, launched: kernels.launched });
        drift.extend(kernels.diagnostics);
    }
    report.add_judged(faults.into_sorted().into_iter().chain(drift), &supply.spec.settings);
    let project = opened.into_project();
    Ok(Analysis { report, coverage: coverage.filter(|_| project.is_some()), project })
}
