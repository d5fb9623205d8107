//! `opgen show`.

use std::fmt::Write;

use clap::{Args, ValueEnum};
use opgen_emit::{Excerpt, Origin, Overview};
use opgen_project::source::Disk;
use opgen_project::{Error, Part, Parts, Project, Result, Use};
use opgen_syntax::{Position, Sources, Span, closest, did_you_mean, plural};
use serde_json::{Value, json};

use crate::args::Selection;
use crate::terminal;

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub selection: Selection,
    /// An op's name; without an overload it stands for all of them
    pub op: Option<String>,
    /// How to print
    #[arg(long, default_value = "human")]
    pub format: ShowFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ShowFormat {
    Human,
    Json,
}

pub fn run(arguments: &Show) -> Result<()> {
    let (project, mut report) = Project::open(&Disk, &arguments.selection.options(Use::Generate))?;
    let name = arguments.op.as_deref();
    let ops = report.require_ok(opgen_emit::overview(
        &project.context(),
        |op| name.is_none_or(|name| op.schema.is_called(name)),
        name.is_some(),
    ))?;
    if let (Some(name), true) = (name, ops.is_empty()) {
        return Err(absent(name, &project));
    }
    let read = |_| Parts::read(&Disk, &arguments.selection.specs, &project, &mut report.sources);
    let (parts, sources) = (name.map(read).transpose()?, &report.sources);
    let parts_of = |op: &Overview| parts.as_ref().map(|parts| parts.of(op, sources)).unwrap_or_default();
    terminal::print(&match (arguments.format, name) {
        (ShowFormat::Json, _) => {
            let op = |(overview, excerpts): &(Overview, Vec<Excerpt>)| {
                let mut op = json!(overview);
                if name.is_some() {
                    op["generated"] = json!(excerpts);
                    op["hand_written"] =
                        parts_of(overview).iter().map(|part| placed(part, sources)).collect();
                }
                op
            };
            format!(
                "{:#}\n",
                json!({ "torch": project.torch.to_string(), "ops": ops.iter().map(op).collect::<Vec<_>>() })
            )
        }
        (ShowFormat::Human, None) => {
            table(&ops) + &format!("\n{} for torch {}\n", plural(ops.len(), "op"), project.torch)
        }
        (ShowFormat::Human, Some(_)) => ops
            .iter()
            .map(|(op, excerpts)| details(op, &parts_of(op), excerpts, sources))
            .collect::<Vec<_>>()
            .join("\n"),
    })
}

fn absent(name: &str, Project { spec, torch, .. }: &Project) -> Error {
    let elsewhere = spec
        .ops
        .iter()
        .filter(|op| op.section.defines_ops() && op.schema.is_called(name))
        .map(|op| op.versions)
        .collect();
    let versions = spec.timeline.describe(elsewhere);
    Error::CannotRun(if versions.is_empty() {
        let hint = did_you_mean(closest(name, spec.ops.iter().map(|op| op.schema.name.as_str())));
        format!("the specs have no op called `{name}`{hint}")
    } else {
        format!("`{name}` exists in {versions}, and not in torch {torch}; choose a version with --torch")
    })
}

fn origins(op: &Overview) -> [&'static str; 4] {
    [op.adapter, op.meta, op.backward, op.doc].map(|origin| match origin {
        Some(Origin::Generated) => "generated",
        Some(Origin::HandWritten) => "hand-written",
        None => "-",
    })
}

fn table(ops: &[(Overview, Vec<Excerpt>)]) -> String {
    let width = ops.iter().map(|(op, _)| op.name.len()).max().unwrap_or(0).max(2);
    let row = |name: &str, section: &str, [adapter, meta, backward, doc]: [&str; 4], note: &str| {
        format!("{name:width$}  {section:8}  {adapter:12}  {meta:12}  {backward:12}  {doc:12}  {note}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    let rows = ops.iter().map(|(op, _)| {
        let obstacle =
            op.no_meta_span.and(op.no_meta_reason.as_ref()).map(|reason| format!("no Meta: {reason}"));
        row(&op.name, op.section, origins(op), &obstacle.unwrap_or_default())
    });
    row("op", "section", ["adapter", "meta", "backward", "doc"], "") + &rows.collect::<String>()
}

fn placed(Part { kind, name, span }: &Part, sources: &Sources) -> Value {
    let Position { line, column } = sources.position(*span);
    json!({ "part": kind.name(), "name": name, "file": sources.name(span.file), "line": line, "column": column })
}

/// Formats a place in the way that terminals and editors recognise.
fn place(span: Span, sources: &Sources) -> String {
    let Position { line, column } = sources.position(span);
    format!("{}:{line}:{column}", sources.name(span.file))
}

fn details(op: &Overview, parts: &[Part], excerpts: &[Excerpt], sources: &Sources) -> String {
    let [adapter, meta, backward, doc] = origins(op);
    let mut out = format!(
        "{}\n{}; adapter: {adapter}; meta: {meta}; backward: {backward}; doc: {doc}\n",
        op.schema, op.section
    );
    if let Some(reason) = &op.no_adapter_reason {
        _ = writeln!(out, "no generated adapter: {reason}");
    }
    if let Some(reason) = &op.no_meta_reason {
        let place = op.no_meta_span.map(|span| format!(" ({})", place(span, sources)));
        _ = writeln!(out, "no Meta: {reason}{}", place.unwrap_or_default());
    }
    for Part { kind, name, span } in parts {
        _ = writeln!(out, "hand-written {}: {name} ({})", kind.name(), place(*span, sources));
    }
    for Excerpt { path, text, .. } in excerpts {
        _ = write!(out, "\n--- {path}\n{text}");
    }
    out
}
