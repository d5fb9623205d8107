//! Opens a project with its faulty parts cut out. Only a project with no errors can be generated from, and one
//! half-written entry should not silence the others.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use opgen_model::SpecFile;
use opgen_project::{Error, Options, Project, Report, Use};
use opgen_syntax::{Diagnostics, FileId, Severity, Sources, yaml};

use super::Spec;
use super::tree::{Kind, Node, Tree};
use crate::buffer::Buffer;
use crate::workspace::real_path;

/// What is taken out can leave another entry with an error, such as one that inherited from it.
const ROUNDS: usize = 8;

pub struct Salvaged {
    pub project: Project,
    /// What is cut out becomes blank, so every line is still where the editor has it.
    pub sources: Sources,
    /// The names of the entries that lost a part.
    pub cut: HashSet<String>,
}

impl Salvaged {
    /// Returns `None` if an error cannot be cut out, such as one in `all_version`.
    pub fn open(spec: &Spec<'_>) -> Option<Self> {
        let workspace = spec.workspace;
        let files: Vec<Spec<'_>> = SpecFile::ALL.into_iter().filter_map(|file| spec.sibling(file)).collect();
        let mut texts: Vec<String> = files.iter().map(|file| file.text().to_owned()).collect();
        let (options, mut source) = (Options::new(&spec.folder, Use::Check), workspace.source());
        for round in 0..ROUNDS {
            let report = match Project::open(&source, &options) {
                Ok((project, Report { sources, .. })) => {
                    let functions =
                        files.iter().zip(&texts).find(|(file, _)| file.file == SpecFile::Functions);
                    let cut = functions.map(|(file, text)| cut_entries(file, text)).unwrap_or_default();
                    return Some(Self { project, sources, cut });
                }
                Err(Error::Refused(report)) => report,
                Err(_) => return None,
            };
            let mut has_changed = false;
            for (file, text) in files.iter().zip(&mut texts) {
                let errors = errors_in(file, &report);
                let parsing =
                    (round == 0 && !errors.is_empty()).then(|| parsable(text)).filter(|rest| rest != text);
                let rest = parsing.unwrap_or_else(|| {
                    without_errors(Buffer::new(text.clone(), workspace.encoding), &errors)
                });
                has_changed |= rest != *text;
                source.insert(&file.path, rest.as_str());
                *text = rest;
            }
            if !has_changed {
                break;
            }
        }
        None
    }
}

fn errors_in(file: &Spec<'_>, Report { sources, diagnostics, .. }: &Report) -> Vec<opgen_syntax::Position> {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let is_here = |name: &str| real_path(Path::new(name)) == file.path;
    let here = errors.filter(|error| is_here(sources.name(error.span.file)));
    here.map(|error| sources.position(error.span)).collect()
}

/// Blanks out each key of an entry that holds an error. If that is the first key, the whole entry goes.
fn without_errors(buffer: Buffer, errors: &[opgen_syntax::Position]) -> String {
    if errors.is_empty() {
        return buffer.text().to_owned();
    }
    let tree = Tree::new(buffer.text());
    let holder = |&error: &opgen_syntax::Position| {
        let offset = buffer.offset_of(error);
        let node = tree.at(offset);
        match node.entry() {
            Some(entry) => {
                let is_block = !buffer.text()[entry.extent()].trim_start_matches(['-', ' ']).starts_with('{');
                let key = entry.children().skip(1).find(|key| is_block && key.extent().contains(&offset));
                key.unwrap_or(entry).extent()
            }
            None => {
                let top = node.ancestors().find(|node| node.parent() == Some(tree.root()));
                // A mistake between the entries of a section is blanked out alone, and the section stays.
                let stray = top.filter(|top| {
                    top.items().any(|item| item.keys().next().is_some()) && !top.is_on_key(offset)
                });
                let part = if stray.is_some() { stray.filter(|top| *top != node).map(|_| node) } else { top };
                part.map_or(offset..offset, Node::extent)
            }
        }
    };
    blanked(buffer.text(), errors.iter().map(holder).collect())
}

/// Blanks out the smallest parts that are not valid YAML on their own. The parser's own error would not do, since it
/// stops at the first mistake and may notice that only in a later entry.
pub fn parsable(text: &str) -> String {
    let tree = Tree::new(text);
    let is_faulty = |node: &Node<'_>| {
        let Range { start, end } = node.extent();
        let indent = text[..start].chars().rev().take_while(|&c| c != '\n').count();
        let alone = " ".repeat(indent) + &text[start..end];
        let has_alias = alone.contains(": *") || alone.contains("- *");
        let is_refused = || yaml::read_text(&alone, FileId::default(), &mut Diagnostics::default()).is_none();
        node.kind() == Kind::Bare
            || alone.contains(|c: char| c.is_control() && !c.is_whitespace())
            || !has_alias && is_refused()
    };
    let mut parts = Vec::new();
    for entry in tree.entries().filter(is_faulty) {
        let keys: Vec<_> = entry.children().filter(is_faulty).collect();
        match keys.first() {
            Some(&first) if entry.children().next() != Some(first) => {
                parts.extend(keys.into_iter().map(Node::extent))
            }
            _ => parts.push(entry.extent()),
        }
    }
    let without_entries = tree.root().children().filter(|top| top.items().next().is_none());
    parts.extend(without_entries.filter(is_faulty).map(Node::extent));
    blanked(text, parts)
}

/// Replaces `parts` with spaces, so that every other character keeps its line and its column.
fn blanked(text: &str, mut parts: Vec<Range<usize>>) -> String {
    parts.sort_by_key(|part| part.start);
    let (mut rest, mut done) = (String::with_capacity(text.len()), 0);
    for Range { start, end } in parts {
        let (start, end) = (start.max(done), end.max(done));
        rest.push_str(&text[done..start]);
        rest.extend(text[start..end].chars().map(|c| if c == '\n' { c } else { ' ' }));
        done = end;
    }
    rest + &text[done..]
}

fn cut_entries(functions: &Spec<'_>, rest: &str) -> HashSet<String> {
    let lines = functions.text().split('\n').zip(rest.split('\n'));
    let changed: Vec<u32> =
        (0..).zip(lines).filter(|(_, (was, is))| was != is).map(|(line, _)| line).collect();
    if changed.is_empty() {
        return HashSet::new();
    }
    let tree = Tree::new(functions.text());
    let is_cut = |entry: &Node<'_>| {
        let lines = functions.buffer.range(entry.extent());
        changed
            .get(changed.partition_point(|&line| line < lines.start.line))
            .is_some_and(|&line| line <= lines.end.line)
    };
    tree.entries()
        .filter(is_cut)
        .filter_map(|entry| Some(functions.title(entry)?.name().to_owned()))
        .collect()
}
