//! `opgen adopt`: the one-time edits that switch a fork to opgen. Each is skipped if it is already made.

mod script;
mod splice;

use std::path::{Path, PathBuf};

use clap::Args;
use opgen_emit::Generator;
use opgen_syntax::{Diagnostics, plural};

use crate::args::Selection;
use crate::failure::Failure;
use crate::output::{Mode, Plan};
use crate::project::{Project, Use};
use crate::report::Report;
use crate::{checkout, disk, terminal};

#[derive(Args)]
pub struct Adopt {
    /// The root of the checkout, which holds gencode.sh
    pub fork: PathBuf,
    /// Write nothing; print the edits as a diff
    #[arg(long)]
    pub dry_run: bool,
}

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
        text: include_str!("../../../../../templates/adopt/meta_hook.txt"),
        sign: "_generated_meta_registrations",
    },
    Appendix {
        path: checkout::DOCS,
        text: include_str!("../../../../../templates/adopt/docs_hook.txt"),
        sign: "_generated_docs",
    },
    Appendix {
        path: "op_plugin/CMakeLists.txt",
        text: include_str!("../../../../../templates/adopt/kernels_hook.txt"),
        sign: "add_subdirectory(kernels)",
    },
    Appendix {
        path: ".gitignore",
        text: include_str!("../../../../../templates/adopt/gitignore.txt"),
        sign: ".opgen-files.json",
    },
    Appendix {
        path: ".gitignore",
        text: include_str!("../../../../../templates/adopt/gitignore_host.txt"),
        sign: ".opgen-host",
    },
];

pub fn run(arguments: &Adopt) -> Result<(), Failure> {
    let root = &arguments.fork;
    let mut report = Report::default();
    let project = open(root, &mut report)?;
    let mut plan = Plan::new(root, if arguments.dry_run { Mode::Check } else { Mode::Write })?;
    let edits = edits(root, &project)?;
    let mut faults = Diagnostics::default();
    for (path, text) in &edits {
        let old = disk::read(&root.join(path))?.unwrap_or_default();
        report.sources.add_code(&root.join(path).display().to_string(), &old, &mut faults);
        plan.edit(path, text)?;
    }
    report
        .diagnostics
        .extend(faults.into_sorted().into_iter().filter_map(|fault| project.spec.settings.judge(fault)));
    report.draw_encodings();
    let paths: Vec<&str> = edits.iter().map(|(path, _)| path.as_str()).collect();
    if arguments.dry_run {
        terminal::print(&plan.diff())?;
    }
    plan.apply()?;

    let fork = format!(
        "{} (flavor {})",
        root.display(),
        project.flavor.map_or("between releases", |flavor| flavor.name())
    );
    let files = plural(paths.len(), "file");
    terminal::say(&match (paths.is_empty(), arguments.dry_run) {
        (true, _) => format!("{fork} is already adopted"),
        (false, true) => format!("adopting {fork} would change {files}; nothing was written"),
        (false, false) => format!(
            "adopted {fork}. Review and commit {files}:\n  {}\n`opgen check {}` shows where hand-written code \
             has drifted from the specs",
            paths.join("\n  "),
            root.join(checkout::SPECS).display()
        ),
    });
    Ok(())
}

fn open(root: &Path, report: &mut Report) -> Result<Project, Failure> {
    let specs = root.join(checkout::SPECS);
    if !specs.is_dir() || !root.join(checkout::SCRIPT).exists() {
        let hint = checkout::root_of(root).map(|root| format!("; did you mean {}?", root.display()));
        return Err(Failure::Trouble(format!(
            "{} is not a checkout of op-plugin, which has {} and {}{}",
            root.display(),
            checkout::SCRIPT,
            checkout::SPECS,
            hint.unwrap_or_default()
        )));
    }
    let selection = Selection { specs, torch: None, target: None, flavor: None };
    let project = Project::open(&selection, None, Use::Check, report)?;
    let project = report.require(project)?;
    if project.spec.package.is_some() || project.out.canonicalize().ok() != root.canonicalize().ok() {
        return Err(Failure::Fault(format!(
            "the fork's build would not find the output; take `target` and `out` out of {}",
            selection.specs.join("opgen.yaml").display()
        )));
    }
    Ok(project)
}

/// The path and the new text of each file that changes.
/// The script is last: a killed run has not yet switched the build.
fn edits(root: &Path, project: &Project) -> Result<Vec<(String, String)>, Failure> {
    let old_script = disk::read_text(&root.join(checkout::SCRIPT))?.unwrap_or_default();
    let script =
        script::adopt(&old_script).map_err(|refusal| refusal.explain(&root.join(checkout::SCRIPT)))?;

    let mut edits = Vec::new();
    for appendices in APPENDICES.chunk_by(|one, next| one.path == next.path) {
        let path = appendices[0].path;
        let old = disk::read_text(&root.join(path))?.unwrap_or_default();
        let new = appendices.iter().fold(old.clone(), |text, appendix| appendix.after(&text).unwrap_or(text));
        edits.extend((new != old).then(|| (path.to_owned(), new)));
    }
    let texts = checkout::public_api(root)?;
    if !texts.contains_key(Generator::LEDGER) {
        let ledger =
            project.generator().first_ledger(&texts).map_err(|fault| Failure::within(root, &fault))?;
        edits.push((Generator::LEDGER.to_owned(), ledger));
    }
    let script = match splice::make_repeatable(&script) {
        Some(script) => {
            edits.extend(splice::undo_earlier_runs(root)?);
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
    let starts_word = |at: &usize| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_word).unwrap_or(line.len())].trim()
}

/// `text` with the line ending that most lines of `model` have.
fn with_endings_of(model: &str, text: &str) -> String {
    let is_crlf = model.matches("\r\n").count() * 2 > model.matches('\n').count();
    text.replace('\n', if is_crlf { "\r\n" } else { "\n" })
}
