//! `--watch`: runs again whenever a file that the run read has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use opgen_project::source::{Disk, SpecSource};
use opgen_project::{Options, Place, Project, Result};

use crate::terminal;

/// Asking the disk this often costs less than a percent of a core, and works on every file system.
const PAUSE: Duration = Duration::from_millis(250);

/// The time and the size of each file.
type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

pub fn repeat(options: &Options, run: impl Fn() -> Result<()>) -> Result<()> {
    let mut watched = vec![options.specs.clone()];
    loop {
        // While the specs have errors, they still lead to what they last did.
        if let Ok((project, _)) = Project::open(&Disk, options) {
            let fork = project.checkout.map(|root| root.join("op_plugin"));
            watched = [options.specs.clone()].into_iter().chain(project.inputs).chain(fork).collect();
        }
        let out = Place::of(&Disk, options).ok().map(|place| place.out);
        let stamps = || stamps(&watched, out.as_deref());
        // These come first, so that an edit during the run starts another.
        let before = stamps();
        if let Err(error) = run() {
            crate::report::failure(&error);
        }
        terminal::say("waiting for a change; Ctrl-C ends this");
        // An editor may save several files, or one in several steps.
        let mut seen = before.clone();
        loop {
            thread::sleep(PAUSE);
            if std::mem::replace(&mut seen, stamps()) == seen && seen != before {
                break;
            }
        }
    }
}

/// An output folder within a watched one is left out, since each run changes it.
fn stamps(watched: &[PathBuf], out: Option<&Path>) -> Stamps {
    let out = out.and_then(|out| out.canonicalize().ok());
    let files = watched.iter().filter_map(|path| path.canonicalize().ok()).flat_map(|path| {
        let skipped = out.as_ref().filter(|out| !path.starts_with(out));
        let Ok(Some(names)) = Disk.files_in(&path) else { return vec![path] };
        let files = names.iter().map(|name| path.join(name));
        files.filter(|file| skipped.is_none_or(|out| !file.starts_with(out))).collect()
    });
    files
        .filter_map(|path| path.metadata().ok().map(|found| (path, (found.modified().ok(), found.len()))))
        .collect()
}
