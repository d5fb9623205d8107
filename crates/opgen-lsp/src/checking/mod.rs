//! When each spec folder is checked, and what the editor is told.
//!
//! The specs alone are checked as soon as the editor falls silent. The whole check, which reads a fork's
//! hand-written code, waits for a pause and has a thread of its own. What it added last time stays in view meanwhile.

mod finding;
mod run;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, mem};

pub use finding::Finding;
use gen_lsp_types::{PublishDiagnosticsParams, Range, Uri};
use rayon::{ThreadPool, ThreadPoolBuilder};
use run::Run;

use crate::workspace::{Workspace, path_of, real_path};

/// Messages that follow each other this closely are one burst.
const SILENCE: Duration = Duration::from_millis(3);
/// This is longer than the gap between two keystrokes of a word.
const PAUSE: Duration = Duration::from_millis(300);

/// The result of a whole check.
pub struct Finished {
    specs: PathBuf,
    rest: Run,
}

pub struct Checker {
    /// Only the spec folders to which an open file belongs are checked.
    folders: BTreeMap<PathBuf, Folder>,
    /// The files that were edited since the last check.
    edited: HashSet<PathBuf>,
    doubts_disk: bool,
    /// These files get their findings even if nothing changed, so that the editor knows them to be current.
    awaited: HashSet<PathBuf>,
    has_news: bool,
    /// Each file's URI and findings, as the editor has them.
    published: HashMap<PathBuf, (Uri, Vec<Finding>)>,
    /// On the global pool, this work could delay the check that a keystroke is waiting for.
    pool: ThreadPool,
    is_busy: bool,
    cann_include: Arc<[PathBuf]>,
    deliver: Arc<dyn Fn(Finished) + Send + Sync>,
}

struct Folder {
    specs_alone: Run,
    rest: Option<Run>,
    /// When the whole check is to run again.
    due: Option<Instant>,
}

impl Checker {
    /// `deliver` is called on another thread, with what is to be passed to [`Checker::accept`].
    pub fn new(
        cann_include: Vec<PathBuf>,
        deliver: impl Fn(Finished) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        // The limits on nesting are set for a stack of this size.
        let pool =
            ThreadPoolBuilder::new().num_threads(1).stack_size(8 << 20).build().map_err(io::Error::other)?;
        Ok(Self {
            folders: BTreeMap::new(),
            edited: HashSet::new(),
            doubts_disk: false,
            awaited: HashSet::new(),
            has_news: false,
            published: HashMap::new(),
            pool,
            is_busy: false,
            cann_include: cann_include.into(),
            deliver: Arc::new(deliver),
        })
    }

    pub fn touch(&mut self, path: PathBuf) {
        self.edited.insert(path.clone());
        self.awaited.insert(path);
        self.has_news = true;
    }

    /// Notes that any file on disk may have changed.
    pub fn doubt_disk(&mut self) {
        (self.doubts_disk, self.has_news) = (true, true);
    }

    pub fn accept(&mut self, Finished { specs, rest }: Finished) {
        (self.is_busy, self.has_news) = (false, true);
        if let Some(folder) = self.folders.get_mut(&specs) {
            folder.rest = Some(rest);
        }
    }

    /// The aclnn kernels that a folder's last whole check came across.
    pub fn kernels(&self, specs: &Path) -> Option<&BTreeSet<String>> {
        Some(&self.folders.get(specs)?.rest.as_ref()?.kernels)
    }

    /// Says how long to wait for a message before calling [`Checker::catch_up`], or `None` if there is nothing to do.
    pub fn patience(&self) -> Option<Duration> {
        if self.has_news {
            return Some(SILENCE);
        }
        let due = self.folders.values().filter_map(|folder| folder.due).min();
        due.filter(|_| !self.is_busy).map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// Runs the checks that are due, and returns the diagnostics that the editor has yet to be sent.
    pub fn catch_up(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        if !mem::take(&mut self.has_news) {
            self.start_whole_check(workspace);
            return Vec::new();
        }
        let mut current = self.current(workspace);
        let awaited = mem::take(&mut self.awaited);
        let known = current.keys().chain(self.published.keys()).chain(&awaited).cloned();
        let mut paths: Vec<PathBuf> = known.collect::<BTreeSet<_>>().into_iter().collect();
        paths.sort_by_key(|path| !awaited.contains(path));

        let mut news = Vec::new();
        for path in paths {
            let (uri, findings) = (workspace.uri(&path), current.remove(&path).unwrap_or_default());
            let mut is_owed = awaited.contains(&path) && workspace.documents.contains_key(&path);
            match self.published.remove(&path) {
                // The file was opened through a link, or closed again.
                Some((other, _)) if path_of(&other) != path_of(&uri) => {
                    news.push(PublishDiagnosticsParams::new(other, None, Vec::new()));
                    is_owed |= !findings.is_empty();
                }
                shown => is_owed |= shown.map(|(_, shown)| shown).unwrap_or_default() != findings,
            }
            if is_owed {
                let diagnostics = findings.iter().map(|finding| finding.to_lsp(workspace)).collect();
                let version = workspace.documents.get(&path).map(|document| document.version);
                news.push(PublishDiagnosticsParams::new(uri.clone(), version, diagnostics));
            }
            if !findings.is_empty() {
                self.published.insert(path, (uri, findings));
            }
        }
        news
    }

    /// Returns the findings on some lines of a file. A fix is certain only if `--fix` would make it.
    pub fn for_fixing(&mut self, workspace: &Workspace, file: &Path, lines: Range) -> Vec<Finding> {
        let mut findings = self.current(workspace).remove(&real_path(file)).unwrap_or_default();
        findings.retain(|Finding { location, .. }| {
            location.range.start.line <= lines.end.line && lines.start.line <= location.range.end.line
        });
        let certain =
            findings.iter_mut().filter_map(|finding| finding.fix.as_mut()).filter(|fix| fix.is_certain);
        let certain: Vec<_> = certain.collect();
        if let Some(specs) = workspace.specs_of(file).filter(|_| !certain.is_empty()) {
            let vetted = Run::vetted(workspace, &specs, &self.cann_include).findings;
            for fix in certain {
                fix.is_certain = vetted.iter().any(|finding| finding.fix.as_ref() == Some(fix));
            }
        }
        findings
    }

    /// The findings in each file, for the text as it is now.
    pub fn current(&mut self, workspace: &Workspace) -> HashMap<PathBuf, Vec<Finding>> {
        self.check_specs(workspace);
        let mut files: HashMap<PathBuf, Vec<Finding>> = HashMap::new();
        for Folder { specs_alone, rest, .. } in self.folders.values() {
            let carried = rest.iter().flat_map(|rest| rest.carried_to(workspace));
            for finding in specs_alone.findings.iter().cloned().chain(carried) {
                files.entry(finding.location.path.clone()).or_default().push(finding);
            }
        }
        files
    }

    fn check_specs(&mut self, workspace: &Workspace) {
        let (edited, doubts_disk) = (mem::take(&mut self.edited), mem::take(&mut self.doubts_disk));
        let mut are_stale: BTreeMap<PathBuf, bool> = BTreeMap::new();
        for (path, document) in &workspace.documents {
            if let Some(specs) = path_of(&document.uri).and_then(|file| workspace.specs_of(&file)) {
                *are_stale.entry(specs).or_default() |= doubts_disk || edited.contains(path);
            }
        }
        let mut earlier = mem::take(&mut self.folders);
        for (specs, is_stale) in are_stale {
            let folder = match earlier.remove(&specs) {
                Some(folder) if !is_stale => folder,
                stale => {
                    let specs_alone = Run::of_specs(workspace, &specs);
                    let wait = if stale.is_some() { PAUSE } else { Duration::ZERO };
                    let rest = stale.and_then(|folder| folder.rest);
                    // A syntax error hides all drift, which would then come and go as a line is typed.
                    let is_worthwhile = rest.is_none() || !specs_alone.has_syntax_error();
                    Folder { specs_alone, rest, due: is_worthwhile.then(|| Instant::now() + wait) }
                }
            };
            self.folders.insert(specs, folder);
        }
    }

    fn start_whole_check(&mut self, workspace: &Workspace) {
        let now = Instant::now();
        let mut ready =
            self.folders.iter_mut().filter(|(_, folder)| folder.due.is_some_and(|due| due <= now));
        let Some((specs, folder)) = ready.next() else { return };
        (folder.due, self.is_busy) = (None, true);
        let (workspace, specs, known) =
            (workspace.clone(), specs.clone(), folder.specs_alone.findings.clone());
        let (cann_include, deliver) = (self.cann_include.clone(), self.deliver.clone());
        self.pool.spawn(move || {
            let rest = Run::of_the_rest(&workspace, &specs, &cann_include, &known);
            deliver(Finished { specs, rest });
        });
    }
}
