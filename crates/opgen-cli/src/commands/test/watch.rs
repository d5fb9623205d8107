//! `--watch`: runs again whenever a file that the run read has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use opgen_project::source::{Disk, SpecSource};
use opgen_project::{Options, Place, Project, Result};

use super::OWN_TESTS;
use crate::terminal;

/// Asking the disk this often costs less than a percent of a core, and works on every file system.
const PAUSE: Duration = Duration::from_millis(250);

type Stamps = BTreeMap<PathBuf, String>;

pub fn repeat(options: &Options, run: impl Fn() -> Result<()>) -> Result<()> {
    let mut watched = BTreeSet::from([options.specs.clone()]);
    loop {
        // A file stays watched after the specs stop leading to it, as when it is gone for a while.
        if let Ok((project, _)) = Project::open(&Disk, options) {
            watched.extend(
                project.inputs.into_iter().chain(project.checkout.map(|root| root.join("op_plugin"))),
            );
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

/// It leaves out what a run may change itself: an output folder within a watched one, and the data of tests.
fn stamps(watched: &BTreeSet<PathBuf>, out: Option<&Path>) -> Stamps {
    let out = out.and_then(|out| out.canonicalize().ok());
    let files = watched.iter().filter_map(|path| path.canonicalize().ok()).flat_map(|path| {
        let skipped = out.as_ref().filter(|out| !path.starts_with(out));
        let Ok(Some(names)) = Disk.files_in(&path) else { return vec![path] };
        let is_data = |name: &&String| Path::new(name).starts_with(OWN_TESTS) && !name.ends_with(".py");
        let files = names.iter().filter(|name| !is_data(name)).map(|name| path.join(name));
        files.filter(|file| skipped.is_none_or(|out| !file.starts_with(out))).collect()
    });
    files.filter_map(|path| path.metadata().ok().map(|found| (path, stamp(&found)))).collect()
}

/// A program can set a file's mtime back, and not its ctime.
fn stamp(file: &Metadata) -> String {
    #[cfg(unix)]
    let time = [std::os::unix::fs::MetadataExt::ctime, std::os::unix::fs::MetadataExt::ctime_nsec]
        .map(|part| part(file));
    #[cfg(not(unix))]
    let time = file.modified().ok();
    format!("{time:?} {}", file.len())
}

#[test]
fn what_a_run_writes_is_not_watched() {
    let specs = tempfile::tempdir().unwrap();
    for name in ["kernels/a.asc", "out/a.cpp", "tests/result.txt", "tests/test_a.py"] {
        let path = specs.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, "")).unwrap();
    }
    let found = stamps(&[specs.path().to_owned()].into(), Some(&specs.path().join("out")));
    assert_eq!(found.keys().flat_map(|path| path.file_name()).collect::<Vec<_>>(), ["a.asc", "test_a.py"]);
}
