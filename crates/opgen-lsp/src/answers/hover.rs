//! Hover: what is generated for an op, the type of an expression, and the meaning of a key.

use std::ops::Range;

use gen_lsp_types::{Hover, MarkupContent, MarkupKind};
use opgen_emit::Excerpt;
use opgen_model::SpecFile;
use opgen_model::shape::Ty;
use opgen_syntax::Code;
use opgen_syntax::expr::{self, ExprKind};

use super::described::{Described, named_op};
use crate::client::Client;
use crate::spec::{Names, Node, Role, Spec, Tree, holds};

/// The Markdown to show, and the bytes of the file that it describes.
type Note = (String, Range<usize>);

pub fn hover(spec: &Spec<'_>, offset: usize, client: Client) -> Option<Hover> {
    let tree = Tree::new(spec.text());
    let node = tree.at(offset);
    let (text, range) = match (node.is_on_key(offset), node.is_in_value(offset)) {
        (true, _) => of_key(spec, node)?,
        (_, true) => of_value(spec, node, offset)?,
        _ => return None,
    };
    let kind = if client.shows_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    Some(Hover::new(MarkupContent::new(kind, text).into(), Some(spec.buffer.range(range))))
}

fn of_key(spec: &Spec<'_>, node: Node<'_>) -> Option<Note> {
    let text = match spec.declared(node).or_else(|| spec.rest(node)) {
        Some(key) => format!("`{}`: {}", key.name, key.doc),
        None if spec.role(node) == Some(Role::Expression) => {
            let meaning = Names::with(spec, node, |names| meaning(&names, node.key(), &node.scalar()?.text));
            meaning.or_else(|| node.get("lookup").map(|_| typed(node.key(), &Ty::Int)))?
        }
        None => return None,
    };
    Some((text, node.key_range()))
}

fn of_value(spec: &Spec<'_>, node: Node<'_>, offset: usize) -> Option<Note> {
    let word = spec.word(offset, "-");
    match spec.role(node) {
        Some(Role::Code) => {
            let code = Code::from_name(&spec.text()[word.clone()])?;
            Some((format!("{}\n\n{}", code.summary(), code.explanation()), word))
        }
        Some(Role::Op | Role::Schema) => {
            let described = Described::of(spec, &named_op(spec, node)?, None)?;
            Some((of_op(spec, &described), node.value_range()?))
        }
        Some(role) if role.has_expressions() || role == Role::Arguments => {
            let is_kernel = matches!(role, Role::Call | Role::Launch)
                && !spec.text()[node.value_range()?.start..offset].contains([',', '.', '(']);
            of_expression(spec, node, offset)
                .or_else(|| Some((of_entry(spec, is_kernel.then_some(node)?)?, word)))
        }
        _ => {
            let title =
                spec.title(node.entry()?).filter(|title| node.ancestors().any(|key| key == title.node))?;
            Some((of_entry(spec, node)?, title.node.extent()))
        }
    }
}

fn of_entry(spec: &Spec<'_>, node: Node<'_>) -> Option<String> {
    let title = spec.title(node.entry().filter(|_| spec.file == SpecFile::Functions)?)?;
    Some(match Described::of(spec, title.name(), Some(&spec.location(title.name_range()))) {
        Some(described) => of_op(spec, &described),
        None => format!("{}\n\n{FAULTY}", block("", &title.signature())),
    })
}

const FAULTY: &str = "Nothing is generated for it until the errors are mended.";

fn of_op(spec: &Spec<'_>, Described { overview, excerpts, parts, is_cut }: &Described) -> String {
    let mut paragraphs = vec![block("", &overview.schema)];
    let links = parts.iter().map(|(kind, name, location)| {
        let (file, line) =
            (location.path.file_name().unwrap_or_default().display(), location.range.start.line + 1);
        format!(
            "- {} `{name}`: [{file}:{line}]({}#L{line})",
            kind.name(),
            spec.workspace.uri(&location.path).0
        )
    });
    paragraphs.extend(Some(links.collect::<Vec<_>>().join("\n")).filter(|list| !list.is_empty()));
    if *is_cut {
        paragraphs.push(FAULTY.to_owned());
        return paragraphs.join("\n\n");
    }
    paragraphs
        .extend(overview.no_adapter_reason.as_ref().map(|reason| format!("No generated adapter: {reason}")));
    paragraphs.extend(overview.no_meta_reason.as_ref().map(|reason| format!("No Meta: {reason}")));
    for Excerpt { path, text, part } in excerpts {
        if let Some(part) = part.filter(|part| *part == "adapter" || part.starts_with("Meta")) {
            let language = if path.ends_with(".py") { "python" } else { "cpp" };
            paragraphs.push(format!("Generated {part}, in `{path}`:\n\n{}", block(language, text)));
        }
    }
    paragraphs.join("\n\n")
}

/// Describes the innermost part of the expression at the cursor whose meaning is known.
fn of_expression(spec: &Spec<'_>, node: Node<'_>, offset: usize) -> Option<Note> {
    let scalar = node.scalar()?;
    let parsed = expr::parse_list(&scalar.text).unwrap_or_default();
    let mut around = Vec::new();
    for (text, whole) in parsed.iter().filter_map(|text| Some((text, expr::parse(text).ok()?))) {
        // A method has no type apart from its call.
        let mut callee = None;
        whole.walk(&mut |part| {
            let place = scalar.place(text.span_of(part.range.clone()));
            if holds(&place, offset) && callee != Some(&part.range) {
                around.push((&text[part.range.clone()], place));
            }
            if let ExprKind::Call(called, _) = &part.kind {
                callee = Some(&called.range);
            }
        });
    }
    // A name has its type even in text that does not parse.
    let word = spec.word(offset, "");
    if parsed.is_empty() {
        around.push((&spec.text()[word.clone()], word));
    }
    Names::with(spec, node, |names| {
        around.into_iter().rev().find_map(|(text, range)| Some((meaning(&names, text, text)?, range)))
    })
}

fn meaning(names: &Names<'_>, shown: &str, expression: &str) -> Option<String> {
    Some(match names.meaning(expression)? {
        Ok(term) if term.symbolic => {
            format!("{}\n\nIt may be symbolic under `torch.compile`.", typed(shown, &term.ty))
        }
        Ok(term) => typed(shown, &term.ty),
        Err(outside) => {
            format!("{}\n\nopgen passes this on unread: {}.", block("cpp", shown), outside.reason)
        }
    })
}

fn typed(expression: &str, ty: &Ty) -> String {
    block("", &format!("{expression}: {ty}"))
}

/// The fence is longer than any in the code, so that a spec's text stays text.
fn block(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}
