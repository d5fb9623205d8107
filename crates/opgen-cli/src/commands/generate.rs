//! `opgen generate`.

use std::path::PathBuf;

use clap::Args;
use opgen_model::Target;
use opgen_project::output::{LeftAlone, Mode};
use opgen_project::source::Disk;
use opgen_project::{Error, Generated, Notice, Options, Project, Report, Result, Use, Writing};
use opgen_syntax::{Severity, plural};

use crate::args::Selection;
use crate::{report, terminal};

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

pub fn run(arguments: &Generate) -> Result<()> {
    let options = Options { out: arguments.out.clone(), ..arguments.selection.options(Use::Generate) };
    if arguments.scaffold {
        opgen_project::scaffold(&Disk, &arguments.selection.options(Use::Generate), &mut announce)?;
    }
    let mode = if arguments.check { Mode::Check } else { Mode::Write };
    // The process ends here, and would otherwise free the whole model piece by piece.
    generate(&options, Writing { mode, allow_breaking: arguments.allow_breaking }).map(std::mem::forget)
}

pub fn before_build(options: &Options) -> Result<(Project, Report)> {
    generate(options, Writing { mode: Mode::Write, allow_breaking: false })
}

fn generate(options: &Options, writing: Writing) -> Result<(Project, Report)> {
    let generated = opgen_project::generate(&Disk, options, writing, &mut announce)?;
    if let Some(diff) = &generated.stale {
        terminal::print(diff)?;
        let Project { out, torch, .. } = &generated.project;
        return Err(Error::Failed(format!(
            "{} is stale for torch {torch}; run `opgen generate`",
            out.display()
        )));
    }
    summarize(&generated, writing.mode);
    Ok((generated.project, generated.report))
}

fn announce(notice: Notice<'_>) {
    match notice {
        Notice::Rendered(warnings) => report::draw_urgent(warnings),
        Notice::Breaking(change) => terminal::say(&format!("note: breaking change to {change}")),
        Notice::Starting(path) => terminal::say(&format!("writing {}", path.display())),
    }
}

fn summarize(Generated { project, report, counts, left_alone, .. }: &Generated, mode: Mode) {
    let files = match mode {
        Mode::Check => format!("{} up to date", plural(counts.unchanged, "file")),
        Mode::Write => format!(
            "{} written, {} unchanged, {} removed",
            plural(counts.written, "file"),
            counts.unchanged,
            counts.removed
        ),
    };
    let target = match &project.spec.target {
        Target::Package(package) => format!("extension {}", package.name),
        Target::Fork => format!("flavor {}", project.flavor_name()),
    };
    let ops = plural(project.context().op_count(), "op");
    terminal::say(&format!(
        "{ops} for torch {} ({target}) in {}: {files}",
        project.torch,
        project.out.display()
    ));
    for file in left_alone {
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
    for (op, reason) in opgen_emit::operators_without_adapter(&project.context()) {
        terminal::say(&format!("note: {reason}, so `{op}` gets no adapter"));
    }
    for omission in opgen_emit::samples_without_case(&project.context()) {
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
