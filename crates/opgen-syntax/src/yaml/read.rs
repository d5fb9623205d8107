//! Builds the tree from `granit-parser`'s events. Duplicate keys, merge keys and the budget for
//! aliases are handled here, since the parser leaves them to its user.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::mpsc;
use std::thread::{self, Scope};

use granit_parser::{Event, Parser, ScalarStyle, ScanError};

use super::{Node, Value, explain, layout};
use crate::align::Quotes;
use crate::{Code, Diagnostic, Diagnostics, FileId, Fix, Sources, Span, Text, limits};

/// Reads a file's one document; an empty file is a null. `None` means that a fault was reported
/// after which nothing more can be said about the file.
pub fn read(sources: &Sources, file: FileId, report: &mut Diagnostics) -> Option<Node> {
    read_text(sources.text(file), file, report)
}

/// As [`read`], for a text whose offsets are those of `file`.
pub fn read_text(source: &str, file: FileId, report: &mut Diagnostics) -> Option<Node> {
    report.unless_errors(|report| {
        explain::merge_conflicts(source, file, report);
        Some(())
    })?;
    let mut builder =
        Builder { source, report, open: Vec::new(), anchors: HashMap::new(), aliased: 0, root: None };
    thread::scope(|scope| {
        for event in events(source, scope) {
            let step = match event {
                Ok((event, range)) => builder.event(event, Span::new(file, range)),
                Err(error) => Err(explain::syntax_error(source, file, &error)),
            };
            builder.report.take(step)?;
        }
        Some(())
    })?;
    let start = Span::new(file, 0..0);
    Some(builder.root.unwrap_or_else(|| scalar(Text::new("", "", start), start, true)))
}

type Step<'a> = Result<(Event<'a>, Range<usize>), ScanError>;

/// A large file is parsed on a thread of its own while its tree is built, which saves a tenth of a whole run.
fn events<'a>(source: &'a str, scope: &'a Scope<'a, '_>) -> Box<dyn Iterator<Item = Step<'a>> + 'a> {
    const LARGE: usize = 64 << 10;
    let parse = move || {
        let placed = |(event, span): (_, granit_parser::Span)| (event, span.byte_range().unwrap_or_default());
        Parser::new_from_str(source).map(move |step| step.map(placed))
    };
    let (sender, batches) = mpsc::sync_channel::<Vec<Step<'a>>>(4);
    let send_all = move || {
        let mut steps = parse();
        let next = || Some(Vec::from_iter(steps.by_ref().take(512))).filter(|batch| !batch.is_empty());
        std::iter::from_fn(next).try_for_each(|batch| sender.send(batch).ok())
    };
    match source.len() > LARGE && thread::Builder::new().spawn_scoped(scope, send_all).is_ok() {
        true => Box::new(batches.into_iter().flatten()),
        false => Box::new(parse()),
    }
}

/// What a node would amount to with its aliases written out.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    depth: usize,
}

/// A list or mapping whose end has not been seen. A mapping's children alternate key and value.
struct Open {
    is_map: bool,
    span: Span,
    anchor: usize,
    children: Vec<Node>,
    extent: Extent,
}

struct Builder<'a> {
    source: &'a str,
    report: &'a mut Diagnostics,
    open: Vec<Open>,
    anchors: HashMap<usize, (Node, Extent)>,
    aliased: usize,
    root: Option<Node>,
}

impl Builder<'_> {
    fn event(&mut self, event: Event<'_>, span: Span) -> Result<(), Diagnostic> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                if let Some(negation) = tag.as_ref().and_then(|_| explain::negation(self.source, span)) {
                    return Err(negation);
                }
                let written = self.source.get(span.range()).unwrap_or_default();
                let is_omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let (value, written) = if is_omitted { ("", "") } else { (&*value, written) };
                let quotes = match style {
                    ScalarStyle::SingleQuoted { .. } => Quotes::Single,
                    ScalarStyle::DoubleQuoted { .. } => Quotes::Double,
                    _ => Quotes::None,
                };
                let plain = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none();
                let node = scalar(Text::in_quotes(value, written, span, quotes), span, plain);
                self.add(node, anchor_id, Extent { bytes: value.len() + size_of::<Node>(), depth: 0 })
            }
            Event::SequenceStart { anchor_id, .. } => self.open(false, anchor_id, span),
            Event::MappingStart { anchor_id, .. } => self.open(true, anchor_id, span),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(span),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span),
            _ => Ok(()),
        }
    }

    fn open(&mut self, is_map: bool, anchor: usize, span: Span) -> Result<(), Diagnostic> {
        self.check_depth(1, span)?;
        let extent = Extent { bytes: size_of::<Node>(), depth: 1 };
        self.open.push(Open { is_map, span, anchor, children: Vec::new(), extent });
        Ok(())
    }

    fn close(&mut self, end: Span) -> Result<(), Diagnostic> {
        let Some(Open { is_map, span, anchor, children, extent }) = self.open.pop() else { return Ok(()) };
        // A block's end event stands at whatever follows the block; only a bracket is its own.
        let bracketed = matches!(self.source.get(end.range()), Some("]" | "}"));
        let span = span.to(if bracketed { end } else { children.last().map_or(span, |last| last.span) });
        if !is_map {
            return self.add(Node { span, value: Value::List(children.into()) }, anchor, extent);
        }
        let mut entries = pairs(children)?;
        let repeats_first = entries.iter().skip(1).any(|(key, _)| *key == entries[0].0);
        if repeats_first && self.open.last().is_some_and(|parent| !parent.is_map) {
            entries = self.split_undashed_items(entries)?;
        }
        let node = self.map(entries, span);
        self.add(node, anchor, extent)
    }

    /// A list item whose first key comes again is two items with a dash missing. Reading it so gives
    /// one diagnostic, and not one for each key that the two share. Returns the last item's entries.
    fn split_undashed_items(&mut self, entries: Vec<(Text, Node)>) -> Result<Vec<(Text, Node)>, Diagnostic> {
        let mut item: Vec<(Text, Node)> = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            if let [(first, _), .., (_, last)] = &item[..]
                && *first == key
                && layout::FIRST_KEYS.contains(&&*key)
            {
                let help = format!("if a new entry starts here, write `- {key}:`");
                let (file, start) = (key.span().file, key.span().range().start);
                let fix = (self.source[..start].ends_with("  "))
                    .then(|| Box::new(Fix::certain(Span::new(file, start - "  ".len()..start), "- ")));
                self.report.push(Diagnostic { fix, ..duplicate(&key, first).help(help) });
                let span = first.span().to(last.span);
                let node = self.map(std::mem::take(&mut item), span);
                self.add(node, 0, Extent { bytes: 0, depth: 0 })?;
            }
            item.push((key, value));
        }
        Ok(item)
    }

    fn map(&mut self, written: Vec<(Text, Node)>, span: Span) -> Node {
        let suspect = |(index, (key, _)): (usize, &(Text, Node))| {
            key.as_str() == "<<" || written[..index].iter().any(|(earlier, _)| earlier == key)
        };
        let is_ordinary = written.len() <= 16 && !written.iter().enumerate().any(suspect);
        let entries = if is_ordinary { written } else { self.resolve_keys(&written) };
        Node { span, value: Value::Map(entries.into()) }
    }

    /// Drops repeated keys, and puts what a merge key brings in its place.
    fn resolve_keys(&mut self, written: &[(Text, Node)]) -> Vec<(Text, Node)> {
        let own: HashSet<&str> = written.iter().map(|(key, _)| key.as_str()).collect();
        let mut entries: Vec<(Text, Node)> = Vec::new();
        let mut places: HashMap<&str, usize> = HashMap::new();
        let mut continued: HashMap<usize, Vec<Node>> = HashMap::new();
        for (key, value) in written {
            let is_quoted = || self.source[..key.span().range().start].ends_with(['"', '\'']);
            if key.as_str() == "<<" && !is_quoted() {
                for (key, value) in self.merged(value) {
                    if !own.contains(key.as_str()) && !places.contains_key(key.as_str()) {
                        places.insert(key, entries.len());
                        entries.push((key.clone(), value.clone()));
                    }
                }
            } else if let Some(&place) = places.get(key.as_str()) {
                let (first, kept) = &mut entries[place];
                // `{n, n}` is an unquoted brace list, and is reported as that.
                let after_key = self.source.get(key.span().range().end..).unwrap_or_default();
                if !after_key.trim_start().starts_with([',', '}']) {
                    // Only in a section of entries is `[]` surely a leftover. Elsewhere the empty list may be what is
                    // meant.
                    let is_section = [&*kept, value].iter().all(|node| {
                        node.as_list().is_some_and(|items| items.iter().all(|item| item.as_map().is_some()))
                    });
                    let fix = [key, first]
                        .into_iter()
                        .find_map(|key| without_empty_section(self.source, key))
                        .filter(|_| is_section);
                    let repeated = duplicate(key, first).help("keep one of them, or join the two");
                    self.report.push(Diagnostic { fix: fix.map(Box::new), ..repeated });
                }
                // The entries of a repeated section are still checked, and still known to the others.
                if let (Some([]), Some(_)) = (kept.as_list(), value.as_list()) {
                    *kept = value.clone();
                } else if let (Some(earlier), Some(later @ [item, ..])) = (kept.as_list(), value.as_list())
                    && item.as_map().is_some()
                {
                    continued.entry(place).or_insert_with(|| earlier.to_vec()).extend_from_slice(later);
                }
            } else {
                places.insert(key, entries.len());
                entries.push((key.clone(), value.clone()));
            }
        }
        for (place, items) in continued {
            entries[place].1.value = Value::List(items.into());
        }
        entries
    }

    fn merged<'n>(&mut self, value: &'n Node) -> Vec<&'n (Text, Node)> {
        let maps = value.as_list().unwrap_or(std::slice::from_ref(value));
        let entries = |node: &'n Node| {
            let message = || format!("`<<` merges mappings, but this is {}", node.describe());
            node.as_map().or_else(|| self.report.fail(Diagnostic::new(Code::WrongType, node.span, message())))
        };
        maps.iter().filter_map(entries).flatten().collect()
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Diagnostic> {
        let Some((node, extent)) = self.anchors.get(&anchor).cloned() else {
            return Err(Diagnostic::new(
                Code::YamlSyntax,
                span,
                "this alias stands inside the node that it names",
            ));
        };
        self.aliased += extent.bytes;
        if self.aliased > limits::ALIAS_BYTES {
            let message =
                format!("aliases add more than the limit of {} MiB to this file", limits::ALIAS_BYTES >> 20);
            return Err(Diagnostic::new(Code::LimitExceeded, span, message));
        }
        self.check_depth(extent.depth, span)?;
        self.add(Node { span, ..node }, 0, extent)
    }

    fn check_depth(&self, more: usize, span: Span) -> Result<(), Diagnostic> {
        if self.open.len() + more > limits::YAML_DEPTH { Err(explain::too_deep(span)) } else { Ok(()) }
    }

    fn add(&mut self, node: Node, anchor: usize, extent: Extent) -> Result<(), Diagnostic> {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), extent));
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.extent.bytes += extent.bytes;
                parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
                parent.children.push(node);
            }
            None if node.is_null() => {}
            None if self.root.is_none() => self.root = Some(node),
            None => {
                return Err(Diagnostic::new(
                    Code::YamlSyntax,
                    node.span,
                    "a second YAML document starts here",
                )
                .help("a spec file is one document; remove the `---` above"));
            }
        }
        Ok(())
    }
}

fn scalar(text: Text, span: Span, plain: bool) -> Node {
    Node { span, value: Value::Scalar { text, plain } }
}

fn pairs(children: Vec<Node>) -> Result<Vec<(Text, Node)>, Diagnostic> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut children = children.into_iter();
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        let Value::Scalar { text, .. } = key.value else {
            return Err(Diagnostic::new(
                Code::YamlSyntax,
                key.span,
                format!("{} cannot be a key", key.describe()),
            )
            .help("if this is a C++ expression, put it in quotes"));
        };
        if value.is_null() {
            // A missing value has no place of its own.
            value.span = key.span;
        }
        entries.push((text, value));
    }
    Ok(entries)
}

/// Deletes the line `key: []`, which holds nothing to lose.
fn without_empty_section(source: &str, key: &Text) -> Option<Fix> {
    let (start, line) = (key.span().range().start, format!("{key}: []\n"));
    let is_whole_line = source[..start].ends_with('\n') && source[start..].starts_with(&line);
    is_whole_line.then(|| Fix::certain(Span::new(key.span().file, start..start + line.len()), ""))
}

fn duplicate(key: &Text, first: &Text) -> Diagnostic {
    Diagnostic::new(Code::DuplicateKey, key.span(), format!("`{key}` is given twice"))
        .label(first.span(), "first given here")
}
