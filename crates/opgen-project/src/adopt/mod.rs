//! The one-time edits that switch a fork to opgen. Each is skipped if it is already made.

mod fast_rebuild;
mod npu_custom;
mod script;
mod splice;

use std::path::{Path, PathBuf};

use opgen_model::public_api;

use crate::checkout;
use crate::error::{Error, Result};
use crate::output::{Mode, Plan};
use crate::project::{Environment, Options, Project, Use};
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

use fast_rebuild::Hooks;

const CMAKE: &str = "op_plugin/CMakeLists.txt";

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
        text: include_str!("../../../../runtime/project/adopt/meta_hook.txt"),
        sign: "_generated_meta_registrations",
    },
    Appendix {
        path: checkout::DOCS,
        text: include_str!("../../../../runtime/project/adopt/docs_hook.txt"),
        sign: "_generated_docs",
    },
    Appendix {
        path: CMAKE,
        text: include_str!("../../../../runtime/project/adopt/kernels_hook.txt"),
        sign: "add_subdirectory(kernels)",
    },
    Appendix {
        path: ".gitignore",
        text: include_str!("../../../../runtime/project/adopt/gitignore.txt"),
        sign: ".opgen-files.json",
    },
    Appendix {
        path: ".gitignore",
        text: include_str!("../../../../runtime/project/adopt/gitignore_host.txt"),
        sign: ".opgen-host",
    },
];

/// The edits, worked out and not yet made.
pub struct Adoption {
    pub project: Project,
    /// The fork's spec folder.
    pub specs: PathBuf,
    pub fork: Edits,
    /// The edits to torch_npu for a fast rebuild, if the fork is inside a checkout of it.
    pub torch_npu: Option<Edits>,
}

/// The edits in one checkout.
pub struct Edits {
    pub root: PathBuf,
    /// The files that change, from the root.
    pub paths: Vec<String>,
    pub plan: Plan<'static>,
}

pub fn plan(
    source: &dyn SpecSource,
    root: &Path,
    environment: Environment,
    mode: Mode,
    is_fast_rebuild: bool,
) -> Result<Adoption> {
    let is_package = SpecLayout::of(source, root) == SpecLayout::NpuCustom;
    if is_package && is_fast_rebuild {
        return Err(Error::CannotRun(format!(
            "{} is a package, and no part of torch_npu's build",
            root.display()
        )));
    }
    let specs = if is_package { root.to_owned() } else { root.join(checkout::SPECS) };
    let options = Options { environment, ..Options::new(specs, Use::Check) };
    let (project, edits) = if is_package {
        (Project::open(source, &options)?.0, npu_custom::edits(source, root)?)
    } else {
        let project = open(source, root, &options)?;
        let edits = edits(source, root, &project, is_fast_rebuild)?;
        (project, edits)
    };
    let mut fork = Edits::new(root, mode)?;
    for (path, text) in edits {
        fork.add(path, &text)?;
    }
    let torch_npu = if is_fast_rebuild { edit_torch_npu(source, root, Hooks::Add, mode)? } else { None };
    Ok(Adoption { project, specs: options.specs, fork, torch_npu })
}

/// Takes out the hooks of a fast rebuild. The fork stays adopted, and its specs are not read.
pub fn plan_undoing_fast_rebuild(source: &dyn SpecSource, root: &Path, mode: Mode) -> Result<Vec<Edits>> {
    require_checkout(source, root)?;
    let mut fork = Edits::new(root, mode)?;
    fork.change(source, CMAKE, |old| Hooks::Remove.in_cmake(root, old))?;
    Ok([Some(fork), edit_torch_npu(source, root, Hooks::Remove, mode)?].into_iter().flatten().collect())
}

fn edit_torch_npu(source: &dyn SpecSource, fork: &Path, hooks: Hooks, mode: Mode) -> Result<Option<Edits>> {
    let Some(root) = fast_rebuild::torch_npu_around(source, fork) else { return Ok(None) };
    let mut edits = Edits::new(&root, mode)?;
    edits.change(source, fast_rebuild::SCRIPT, |old| hooks.in_script(&root, old))?;
    Ok(Some(edits))
}

impl Edits {
    fn new(root: &Path, mode: Mode) -> Result<Self> {
        Ok(Self { root: root.to_owned(), paths: Vec::new(), plan: Plan::new(root, mode)? })
    }

    fn add(&mut self, path: String, text: &str) -> Result<()> {
        self.plan.edit(&path, text)?;
        self.paths.push(path);
        Ok(())
    }

    fn change(
        &mut self,
        source: &dyn SpecSource,
        path: &str,
        edit: impl Fn(&str) -> Result<String>,
    ) -> Result<()> {
        let old = source.read_text(&self.root.join(path))?.unwrap_or_default();
        let new = edit(&old)?;
        if new == old { Ok(()) } else { self.add(path.to_owned(), &new) }
    }
}

fn require_checkout(source: &dyn SpecSource, root: &Path) -> Result<()> {
    if !source.is_folder(&root.join(checkout::SPECS)) || !source.exists(&root.join(checkout::SCRIPT)) {
        let hint = checkout::root_of(source, root).map(|root| format!("; did you mean {}?", root.display()));
        return Err(Error::CannotRun(format!(
            "{} is not a checkout of op-plugin, which has {} and {}{}",
            root.display(),
            checkout::SCRIPT,
            checkout::SPECS,
            hint.unwrap_or_default()
        )));
    }
    Ok(())
}

fn open(source: &dyn SpecSource, root: &Path, options: &Options) -> Result<Project> {
    require_checkout(source, root)?;
    let (project, _) = Project::open(source, options)?;
    if !project.spec.target.is_fork() || source.real_path(&project.out) != source.real_path(root) {
        return Err(Error::Failed(format!(
            "the fork's build would not find the output; take `target` and `out` out of {}",
            options.specs.join("opgen.yaml").display()
        )));
    }
    Ok(project)
}

/// The path and the new text of each file that changes.
/// The script is last: a killed run has not yet switched the build.
fn edits(
    source: &dyn SpecSource,
    root: &Path,
    project: &Project,
    is_fast_rebuild: bool,
) -> Result<Vec<(String, String)>> {
    let old_script = source.read_text(&root.join(checkout::SCRIPT))?.unwrap_or_default();
    let script = script::adopt(&root.join(checkout::SCRIPT), &old_script)?;

    let mut edits = Vec::new();
    for appendices in APPENDICES.chunk_by(|one, next| one.path == next.path) {
        let path = appendices[0].path;
        let old = source.read_text(&root.join(path))?.unwrap_or_default();
        let mut new =
            appendices.iter().fold(old.clone(), |text, appendix| appendix.after(&text).unwrap_or(text));
        if is_fast_rebuild && path == CMAKE {
            new = Hooks::Add.in_cmake(root, &new)?;
        }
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

/// Splits a script into commands, each with the lines that continue it.
fn commands(script: &str) -> Vec<&str> {
    let (mut commands, mut start, mut end) = (Vec::new(), 0, 0);
    for line in script.split_inclusive('\n') {
        end += line.len();
        if !code(line).ends_with('\\') || end == script.len() {
            commands.push(&script[start..end]);
            start = end;
        }
    }
    commands
}

/// A line of shell, Python or `.gitignore` without its comment.
fn code(line: &str) -> &str {
    let starts_word = |offset: &usize| line[..*offset].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(offset, _)| offset).find(starts_word).unwrap_or(line.len())].trim()
}

/// The rest of that line, with its line break.
fn comment(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix(code(line))?.trim_start()).filter(|rest| rest.starts_with('#'))
}

/// `text` with the line ending that most lines of `model` have.
fn with_endings_of(model: &str, text: &str) -> String {
    let is_crlf = model.matches("\r\n").count() * 2 > model.matches('\n').count();
    text.replace('\n', if is_crlf { "\r\n" } else { "\n" })
}
