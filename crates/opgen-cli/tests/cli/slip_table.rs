//! Each row of `slips.yaml` is one edit of the base spec. It gives exactly one diagnostic, which names the fix.

use std::collections::BTreeMap;

use libtest_mimic::{Failed, Trial};

use crate::support::Project;

/// A text, its replacement, the code that this raises, and what the diagnostic says.
type Slip = [String; 4];

/// A test is named for its file, its row under that file, and its code.
pub fn trials() -> Vec<Trial> {
    let table: BTreeMap<String, Vec<Slip>> = serde_yaml::from_str(include_str!("slips.yaml")).unwrap();
    let mut trials = Vec::new();
    for (file, slips) in table {
        for (row, slip) in (1..).zip(slips) {
            let (name, file) = (format!("slips::{file}::{row}::{}", slip[2]), file.clone());
            trials.push(Trial::test(name, move || gives_one_diagnostic(&file, &slip)));
        }
    }
    trials
}

fn gives_one_diagnostic(file: &str, [old, new, code, says]: &Slip) -> Result<(), Failed> {
    let project = Project::base();
    project.edit(file, old, new);
    match &project.diagnostics("")[..] {
        [only]
            if only["code"] == *code
                && only["file"] == format!("specs/{file}")
                && only.to_string().contains(says) =>
        {
            Ok(())
        }
        found => Err(format!("{new:?} should give {code} and say {says:?}: {found:?}").into()),
    }
}
