//! The one-time edits that switch a fork to opgen. Each is skipped if it is already made.

mod script;
mod splice;

use std::path::{Path, PathBuf};

use opgen_model::public_api;
use opgen_syntax::Diagnostics;

use crate::checkout;
use crate::error::{Error, Result};
use crate::output::{Mode, Plan};
use crate::project::{Environment, Options, Project, Use};
use crate::report::Report;
use crate::source::SpecSource;

/// Lines for the end of a hand-written file.
struct Appendix {
    path: &'static str,
    text: &'static str,
    /// A file whose code has this word needs no appendix.
    sign: &'static str,
}

const APPENDICES: [Appendix; 5] = [
    Appendix {
        path: "op_plugin/python/meta/_meta_registrations.py",
        text: include_str!("../../../../runtime/adopt/meta_hook.txt"),
        sign: "_generated_meta_registrations",
    },
    Appendix {
        path: checkout::DOCS,
        text: include_str!("../../../../runtime/adopt/docs_hook.txt"),
        sign: "_generated_docs",
    },
    Appendix {
        path: "op_plugin/CMakeLists.txt",
        text: include_str!("../../../../runtime/adopt/kernels_hook.txt"),
        sign: "add_subdirectory(kernels)",
    },
    Appendix {
        path: ".gitignore",
        text: include_str!("../../../../runtime/adopt/gitignore.txt"),
        sign: ".opgen-files.json",
    },
    Appendix {
        path: ".gitignore",
        text: include_str!("../../../../runtime/adopt/gitignore_host.txt"),
        sign: ".opgen-host",
    },
];

/// The edits, worked out and not yet made.
pub struct Adoption {
    pub project: Project,
    pub report: Report,
    /// The fork's spec folder.
    pub specs: PathBuf,
    /// The files that change, from the fork's root. There are none if it is already adopted.
    pub paths: Vec<String>,
    pub plan: Plan<'static>,
}

pub fn plan(source: &dyn SpecSource, root: &Path, environment: Environment, mode: Mode) -> Result<Adoption> {
    let options = Options { environment, ..Options::new(root.join(checkout::SPECS), Use::Check) };
    let (project, mut report) = open(source, root, &options)?;
    let mut plan = Plan::new(root, mode)?;
    let (mut paths, mut faults) = (Vec::new(), Diagnostics::default());
    for (path, text) in edits(source, root, &project)? {
        let old = source.read(&root.join(&path))?.unwrap_or_default();
        report.sources.add_code(&root.join(&path).display().to_string(), &old, &mut faults);
        plan.edit(&path, &text)?;
        paths.push(path);
    }
    report.add_judged(faults.into_sorted(), &project.spec.settings);
    Ok(Adoption { project, report, specs: options.specs, paths, plan })
}

fn open(source: &dyn SpecSource, root: &Path, options: &Options) -> Result<(Project, Report)> {
    if !source.is_folder(&options.specs) || !source.exists(&root.join(checkout::SCRIPT)) {
        let hint = checkout::root_of(source, root).map(|root| format!("; did you mean {}?", root.display()));
        return Err(Error::Trouble(format!(
            "{} is not a checkout of op-plugin, which has {} and {}{}",
            root.display(),
            checkout::SCRIPT,
            checkout::SPECS,
            hint.unwrap_or_default()
        )));
    }
    let (project, report) = Project::open(source, options)?;
    if !project.spec.target.is_fork() || source.real_path(&project.out) != source.real_path(root) {
        return Err(Error::Fault(format!(
            "the fork's build would not find the output; take `target` and `out` out of {}",
            options.specs.join("opgen.yaml").display()
        )));
    }
    Ok((project, report))
}

/// The path and the new text of each file that changes.
/// The script is last: a killed run has not yet switched the build.
fn edits(source: &dyn SpecSource, root: &Path, project: &Project) -> Result<Vec<(String, String)>> {
    let old_script = source.read_text(&root.join(checkout::SCRIPT))?.unwrap_or_default();
    let script =
        script::adopt(&old_script).map_err(|refusal| refusal.explain(&root.join(checkout::SCRIPT)))?;

    let mut edits = Vec::new();
    for appendices in APPENDICES.chunk_by(|one, next| one.path == next.path) {
        let path = appendices[0].path;
        let old = source.read_text(&root.join(path))?.unwrap_or_default();
        let new = appendices.iter().fold(old.clone(), |text, appendix| appendix.after(&text).unwrap_or(text));
        edits.extend((new != old).then(|| (path.to_owned(), new)));
    }
    let texts = checkout::public_api(source, root)?;
    if !texts.contains_key(public_api::LEDGER) {
        let ledger =
            public_api::first_ledger(&project.spec, &texts).map_err(|fault| Error::within(root, &fault))?;
        edits.push((public_api::LEDGER.to_owned(), ledger));
    }
    let script = match splice::make_repeatable(&script) {
        Some(script) => {
            edits.extend(splice::undo_earlier_runs(source, root)?);
            script
        }
        None => script,
    };
    edits.extend((script != old_script).then(|| (checkout::SCRIPT.to_owned(), script)));
    Ok(edits)
}

impl Appendix {
    fn after(&self, old: &str) -> Option<String> {
        if old.lines().any(|line| code(line).contains(self.sign)) {
            return None;
        }
        let gap = match old.lines().last() {
            None => "",
            Some(_) if !old.ends_with('\n') => "\n\n",
            Some(last) if last.trim().is_empty() => "",
            Some(_) => "\n",
        };
        Some(old.to_owned() + &with_endings_of(old, &[gap, self.text].concat()))
    }
}

/// A line of shell, Python or `.gitignore` without its comment.
fn code(line: &str) -> &str {
    let starts_word = |offset: &usize| line[..*offset].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(offset, _)| offset).find(starts_word).unwrap_or(line.len())].trim()
}

/// `text` with the line ending that most lines of `model` have.
fn with_endings_of(model: &str, text: &str) -> String {
    let is_crlf = model.matches("\r\n").count() * 2 > model.matches('\n').count();
    text.replace('\n', if is_crlf { "\r\n" } else { "\n" })
}
