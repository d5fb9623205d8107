//! API pages: one Markdown file for each documented function, in the layout of op-plugin's `docs/`.

use itertools::Itertools;
use opgen_model::{Doc, Op, Section, Soc, Step};
use opgen_syntax::Text;
use serde::Serialize;

use crate::context::{Context, Selected};
use crate::output::{Build, Layout, Output, Shares};
use crate::{File, Result, markdown, python};

pub(crate) const OUTPUT: Output = Output { part: Some("API page"), files, excerpts };

/// Each text is Markdown.
#[derive(Serialize)]
struct View<'a> {
    title: String,
    is_deprecated: bool,
    replacement: Option<String>,
    socs: Vec<&'static str>,
    summaries: Vec<String>,
    prototypes: String,
    arguments: Vec<ArgumentView>,
    results: Vec<String>,
    returns: Vec<String>,
    constraints: Vec<Constraint<'a>>,
    examples: Vec<String>,
}

#[derive(Serialize)]
struct ArgumentView {
    name: String,
    ty: String,
    default: Option<String>,
    is_written: bool,
    text: Option<String>,
}

#[derive(Serialize)]
struct Constraint<'a> {
    text: String,
    /// The overloads that have it, unless all do.
    only: Vec<&'a str>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let documented = build.ops.iter().filter(|selected| selected.op.doc.is_some());
    let functions = documented.map(|selected| selected.op.schema.base_name()).unique();
    functions.filter_map(|function| page(build, function).transpose()).collect()
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let page = page(build, selected.op.schema.base_name())?;
    Ok(page.into_iter().map(|file| (file.path.clone(), file.body())).collect())
}

/// It is `None` if the function gets no page from opgen.
fn page(build: &Build<'_, '_>, function: &str) -> Result<Option<File>> {
    let Build { context, layout, declared, .. } = *build;
    let Some(folder) = context.spec.settings.pages_folder() else { return Ok(None) };
    let is_its =
        |it: &&Selected<'_>| it.op.section == Section::Custom && it.op.schema.base_name() == function;
    let mut overloads: Vec<&Selected<'_>> = declared.iter().filter(is_its).collect();
    overloads.sort_by_key(|selected| selected.op.schema.overload().is_some());
    let docs: Vec<&Doc> = overloads.iter().filter_map(|selected| selected.op.doc.as_deref()).collect();
    if docs.is_empty() || context.hand_written.pages.contains(function) || matches!(layout, Layout::StandIn) {
        return Ok(None);
    }
    let (module, language) = (layout.module(), language(&folder, &docs));
    let view = View::new(context, module, &overloads, &docs);
    let text = context.templates.render(&format!("common/page.{language}.md.j2"), &view)?;
    Ok(Some(File::new(format!("{folder}/{module}-{function}.md"), &text)))
}

/// op-plugin has a folder for each language. In any other, the headings follow the prose.
fn language<'a>(folder: &'a str, docs: &[&Doc]) -> &'a str {
    let mut prose = docs
        .iter()
        .flat_map(|doc| doc.summary.iter().chain(&doc.returns).chain(doc.args.iter().map(|it| &it.1)));
    let is_chinese = prose.any(|text| text.contains(|it| ('\u{4e00}'..='\u{9fff}').contains(&it)));
    folder.split('/').find(|part| ["zh", "en"].contains(part)).unwrap_or(if is_chinese { "zh" } else { "en" })
}

impl<'a> View<'a> {
    fn new(context: &Context<'_>, module: &str, overloads: &[&Selected<'a>], docs: &[&Doc]) -> Self {
        let ops = || overloads.iter().map(|selected| selected.op);
        let texts = |key: fn(&Doc) -> &Option<Text>| {
            docs.iter().flat_map(move |doc| key(doc)).map(Text::as_str).unique()
        };
        let prototypes = ops().map(|op| format!("{module}.{}", python::plain_signature(&op.schema, module)));
        let deprecation =
            ops().all(|op| op.deprecation.is_some()).then(|| overloads[0].op.deprecation.as_ref());
        let socs: Vec<Vec<Soc>> = overloads.iter().map(|selected| socs(context, selected)).collect();
        Self {
            title: markdown::escaped(&format!("{module}.{}", overloads[0].op.schema.base_name())),
            is_deprecated: deprecation.is_some(),
            replacement: deprecation.flatten().and_then(|it| it.replacement.as_deref()).map(one_line),
            socs: Soc::all()
                .filter(|soc| socs.iter().any(|own| own.contains(soc)))
                .map(|soc| soc.name)
                .collect(),
            summaries: texts(|doc| &doc.summary).map(markdown::paragraphs).collect(),
            prototypes: markdown::block("python", &prototypes.unique().join("\n")),
            arguments: arguments(ops(), docs, module),
            results: ops().map(|op| markdown::span(&python::plain_results(&op.schema))).unique().collect(),
            returns: texts(|doc| &doc.returns).map(markdown::paragraphs).collect(),
            constraints: constraints(overloads),
            examples: texts(|doc| &doc.example).map(|code| markdown::block("python", code.trim())).collect(),
        }
    }
}

/// The list is empty where only CANN knows on which chips the op's kernel runs.
fn socs(context: &Context<'_>, selected: &Selected<'_>) -> Vec<Soc> {
    let has_own_kernel =
        selected.kernel().is_some() || selected.operator().is_some() || selected.is_from_binding();
    match &selected.op.socs[..] {
        [] if has_own_kernel => context.socs(),
        [] => context.spec.settings.socs(),
        own => own.iter().copied().filter(|soc| !has_own_kernel || context.socs().contains(soc)).collect(),
    }
}

fn arguments<'a>(ops: impl Iterator<Item = &'a Op>, docs: &[&Doc], module: &str) -> Vec<ArgumentView> {
    let all = ops.flat_map(|op| &op.schema.arguments).unique_by(|it| (&it.name, &it.ty));
    all.map(|argument| {
        let described =
            docs.iter().flat_map(|doc| doc.args.iter()).find(|(key, _)| key.as_str() == argument.name);
        ArgumentView {
            name: markdown::escaped(python::keyword(argument, module)),
            ty: markdown::span(&argument.ty.to_string()),
            default: python::plain_default(argument).as_deref().map(markdown::span),
            is_written: argument.is_written(),
            text: described.map(|(_, text)| markdown::paragraphs(text)),
        }
    })
    .collect()
}

fn constraints<'a>(overloads: &[&Selected<'a>]) -> Vec<Constraint<'a>> {
    let messages = |selected: &Selected<'a>| {
        selected.variant.recipe.steps.iter().filter_map(|step| match step {
            Step::Check { message, .. } => Some(message),
            Step::Let { .. } => None,
        })
    };
    let constraint = |message: &String| {
        let having = overloads.iter().filter(|selected| messages(selected).contains(message));
        let only: Vec<&str> = having.map(|selected| selected.op.schema.name.as_str()).collect();
        Constraint {
            text: markdown::paragraphs(message),
            only: if only.len() < overloads.len() { only } else { Vec::new() },
        }
    };
    overloads.iter().flat_map(|selected| messages(selected)).unique().map(constraint).collect()
}

fn one_line(text: &str) -> String {
    markdown::escaped(&text.split_whitespace().join(" "))
}
