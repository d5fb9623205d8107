//! `opgen generate`: the whole pipeline, from text to disk.

use std::path::{Path, PathBuf};

use clap::Args;
use opgen_emit::Keeper;
use opgen_syntax::{Severity, plural};

use crate::args::Selection;
use crate::failure::Failure;
use crate::output::{self, LeftAlone, Mode, Plan};
use crate::project::{Project, Use};
use crate::report::Report;
use crate::{checkout, terminal};

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub selection: Selection,
    /// The output folder [default: the setting, else the checkout's root, else generated/ beside SPECS]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write nothing; print a diff and exit 1 if the output is stale
    #[arg(long)]
    pub check: bool,
    /// In an adopted fork, rewrite recorded signatures even where that breaks their callers
    #[arg(long)]
    pub allow_breaking: bool,
    /// First write a start, in SPECS/kernels, for each Ascend C operator that has no sources yet
    #[arg(long, conflicts_with = "check")]
    pub scaffold: bool,
}

pub fn run(arguments: &Generate) -> Result<(), Failure> {
    if arguments.scaffold {
        scaffold(&arguments.selection)?;
    }
    let mode = if arguments.check { Mode::Check } else { Mode::Write };
    // The process is about to end, which frees the project far sooner than its destructors would.
    pipeline(&arguments.selection, arguments.out.as_deref(), mode, arguments.allow_breaking)
        .map(std::mem::forget)
}

pub fn generate(selection: &Selection, out: Option<&Path>, mode: Mode) -> Result<Project, Failure> {
    pipeline(selection, out, mode, false)
}

fn scaffold(selection: &Selection) -> Result<(), Failure> {
    output::finish_killed_run(&selection.specs)?;
    let mut report = Report::default();
    let project = Project::open(selection, None, Use::Generate, &mut report)?;
    let files = project.and_then(|project| report.take(project.generator().scaffold()));
    let mut plan = Plan::new(&selection.specs, Mode::Write)?;
    for file in report.require(files)? {
        if plan.start(&file.path, file.bytes)? {
            terminal::say(&format!("writing {}", selection.specs.join(&file.path).display()));
        }
    }
    Ok(plan.apply()?)
}

fn pipeline(
    selection: &Selection,
    out: Option<&Path>,
    mode: Mode,
    allow_breaking: bool,
) -> Result<Project, Failure> {
    if mode == Mode::Write {
        output::finish_killed_run(&selection.specs)?;
    }
    let mut report = Report::default();
    // Text to syntax to the checked model.
    let project = Project::open(selection, out, Use::Generate, &mut report)?;
    let project = report.require(project)?;
    // The model to views to templates: every file, in memory.
    let files = report.take(project.generator().files());
    let mut files = report.require(files)?;
    report.draw_encodings();
    // The file set to disk. An adopted fork's JSON files are merged into, and not written whole.
    let mut plan = Plan::new(&project.out, mode)?;
    let merges = project.spec.package.is_none() && checkout::is_adopted(&project.out);
    files.retain(|file| !(merges && file.keeper == Keeper::Fork));
    plan.generate(&files, &project.inputs)?;
    if merges {
        merge_public_api(&project, &mut plan, allow_breaking)?;
    }
    let only_checks = matches!(mode, Mode::Check);
    if only_checks && !plan.is_current() {
        terminal::print(&plan.diff())?;
        return Err(Failure::Fault(format!(
            "{} is stale for torch {}; run `opgen generate`",
            project.out.display(),
            project.torch
        )));
    }
    plan.apply()?;
    summarize(&project, &plan, &report, only_checks);
    Ok(project)
}

/// The files are read once there is a plan, whose lock keeps other runs from them.
fn merge_public_api(project: &Project, plan: &mut Plan<'_>, allow_breaking: bool) -> Result<(), Failure> {
    let texts = checkout::public_api(&project.out)?;
    let merged = project
        .generator()
        .merge_public_api(&texts)
        .map_err(|fault| Failure::within(&project.out, &fault))?;
    if !merged.breaks.is_empty() && !allow_breaking {
        return Err(Failure::Fault(format!(
            "the specs break signatures that the fork has recorded:\n  {}\nnothing was written; if this is \
             intended, run `opgen generate` once with `--allow-breaking`",
            merged.breaks.join("\n  ")
        )));
    }
    for change in &merged.breaks {
        terminal::say(&format!("note: breaking change to {change}"));
    }
    Ok(merged.files.iter().try_for_each(|(path, text)| plan.edit(path, text))?)
}

fn summarize(project: &Project, plan: &Plan<'_>, report: &Report, only_checked: bool) {
    let counts = plan.counts();
    let files = match only_checked {
        true => format!("{} up to date", plural(counts.unchanged, "file")),
        false => format!(
            "{} written, {} unchanged, {} removed",
            plural(counts.written, "file"),
            counts.unchanged,
            counts.removed
        ),
    };
    let target = match &project.spec.package {
        Some(package) => format!("extension {}", package.name),
        None => format!("flavor {}", project.flavor.map_or("between releases", |flavor| flavor.name())),
    };
    let ops = plural(project.generator().op_count(), "op");
    terminal::say(&format!(
        "{ops} for torch {} ({target}) in {}: {files}",
        project.torch,
        project.out.display()
    ));
    for file in plan.left_alone() {
        terminal::say(&match file {
            LeftAlone::KeptByHand(path) => {
                format!(
                    "note: {path} is kept by hand, and was left alone; after `opgen adopt` it is merged into"
                )
            }
            LeftAlone::Unrecorded(path) => format!(
                "note: {path} was left alone, since .opgen-files.json is missing or damaged; if it is opgen's, delete it"
            ),
            LeftAlone::NamedLikeOutput(path) => {
                format!(
                    "note: {path} has the name of a generated file but not its content, and was left alone"
                )
            }
        });
    }
    for (op, reason) in project.generator().operators_without_adapter() {
        terminal::say(&format!("note: {reason}, so `{op}` gets no adapter"));
    }
    for omission in project.generator().samples_without_case() {
        terminal::say(&format!("note: {omission}"));
    }
    let warnings = report.count(Severity::Warning);
    if warnings > 0 {
        terminal::say(&format!(
            "{}; `opgen check` shows {}",
            plural(warnings, "warning"),
            if warnings == 1 { "it" } else { "them" }
        ));
    }
}
