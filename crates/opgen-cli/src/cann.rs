//! The aclnn headers of an installed CANN. No compiler compares a call with them, so opgen does wherever they are at hand.

use std::env;
use std::path::PathBuf;

use opgen_build::Request;
use opgen_project::source::Disk;
use opgen_project::{Error, Filter, Options, Result, Use};
use opgen_syntax::{Code, Severity};

use crate::report;

/// The folders that a user has named, or else those of CANN and of the vendor packages in its environment.
pub fn given_or_installed(given: &[PathBuf]) -> Vec<PathBuf> {
    if !given.is_empty() {
        return given.to_vec();
    }
    let places = [("ASCEND_HOME_PATH", "include/aclnnop"), ("ASCEND_CUSTOM_OPP_PATH", "op_api/include")];
    let folders = places.into_iter().flat_map(|(variable, folder)| {
        let roots: Vec<PathBuf> = env::split_paths(&env::var_os(variable).unwrap_or_default()).collect();
        roots.into_iter().filter(|root| !root.as_os_str().is_empty()).map(move |root| root.join(folder))
    });
    let has_headers = |folder: &PathBuf| {
        let mut files = folder.read_dir().into_iter().flatten().flatten();
        files.any(|file| file.file_name().to_string_lossy().starts_with("aclnn_"))
    };
    folders.filter(has_headers).collect()
}

/// Refuses to build an op whose kernel would misread its arguments. Other faults are for the build to report.
pub fn require_matching_calls(request: &Request) -> Result<()> {
    let headers = given_or_installed(&[]);
    if headers.is_empty() {
        return Ok(());
    }
    let options = Options { usage: Use::Check, ..request.options.clone() };
    let mut found = opgen_project::check(&Disk, &options, &headers)?.report;
    let filter = Filter { codes: vec![Code::KernelMismatch], ops: request.ops.clone() };
    found.diagnostics.retain(|diagnostic| filter.takes(diagnostic));
    if found.diagnostics.is_empty() {
        return Ok(());
    }
    report::draw(&found, &[Severity::Error, Severity::Warning]);
    Err(Error::Failed(
        "nothing was built, since a kernel would misread its arguments; mend `exec`, or `allow` the warning"
            .to_owned(),
    ))
}
