//! The keys and items of a file, from its indentation alone. Unlike a YAML parser, this reads any text, and a slip
//! spoils only the lines beneath it.

use std::ops::Range;

use opgen_syntax::{Diagnostics, FileId, Span, Text, limits, yaml};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Root,
    Key,
    Item,
    /// Text with no key and no dash: its parent's value, or a key that has no colon yet.
    Bare,
}

pub struct Tree<'t> {
    text: &'t str,
    /// The root comes first.
    nodes: Vec<Data>,
}

#[derive(Default)]
struct Data {
    kind: Kind,
    parent: usize,
    depth: usize,
    children: Vec<usize>,
    extent: Range<usize>,
    key: Range<usize>,
    /// This includes its quotes and any spaces after it. It is `None` for a value in brackets, which became children.
    value: Option<Range<usize>>,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

impl<'t> Tree<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::with_cursor(text, usize::MAX)
    }

    /// If nothing is written at the cursor yet, the tree gets an empty node there.
    pub fn with_cursor(text: &'t str, cursor: usize) -> Self {
        let mut tree = Self { text, nodes: vec![Data::default()] };
        let mut open = Vec::new();
        let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
        for line in text[start..].split('\n') {
            let (end, content) = (start + line.len(), line.trim_start());
            match content.chars().next() {
                None if (start..=end).contains(&cursor) => tree.line(&mut open, start, cursor..cursor),
                None | Some('#') => {}
                Some(_) => tree.line(&mut open, start, end - content.len()..end),
            }
            start = end + 1;
        }
        let mut index = 0;
        while index < tree.nodes.len() {
            tree.brackets(index, cursor);
            index += 1;
        }
        for index in (1..tree.nodes.len()).rev() {
            let (parent, end) = (tree.nodes[index].parent, tree.nodes[index].extent.end);
            tree.nodes[parent].extent.end = end.max(tree.nodes[parent].extent.end);
        }
        tree
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// The innermost node whose extent holds `offset`.
    pub fn at(&self, offset: usize) -> Node<'_> {
        let mut node = self.root();
        while let Some(child) = node.children().rfind(|child| holds(&child.extent(), offset)) {
            node = child;
        }
        node
    }

    /// The items of the lists at the top: ops, derivatives, rules and their like.
    pub fn entries(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().children().flat_map(Node::items)
    }

    /// `open` has each node that can still be added to, with its column.
    fn line(
        &mut self,
        open: &mut Vec<(usize, usize)>,
        line_start: usize,
        Range { mut start, end }: Range<usize>,
    ) {
        let text = self.text;
        let column = |offset: usize| text[line_start..offset].chars().count();
        let is_item = |start: usize| text[start..end] == *"-" || text[start..end].starts_with("- ");
        // A tab has no known width, so its line is attached to the entry above and closes no node.
        if text[line_start..start].starts_with('\t')
            && let Some(&(entry, _)) = open.get(1)
        {
            self.add(Kind::Bare, entry, line_start..end, start..start, start..end);
            return;
        }
        let indent = column(start);
        // A list may stand in the column of its key.
        while let Some(&(index, owner)) = open.last()
            && (indent < owner || indent == owner && !(is_item(start) && self.nodes[index].kind == Kind::Key))
        {
            open.pop();
        }
        let mut parent = open.last().map_or(0, |&(index, _)| index);
        if let Data { value: Some(value), extent, .. } = &mut self.nodes[parent]
            && value.start < value.end
            && open.last().is_some_and(|&(_, owner)| indent > owner)
        {
            value.end = start + before_comment(&text[start..end]);
            extent.end = value.end;
            return;
        }
        let mut is_bare = true;
        while is_item(start) && open.len() < limits::YAML_DEPTH {
            let rest = end - text[start + 1..end].trim_start().len();
            parent = self.add(Kind::Item, parent, start..rest, start..start, rest..rest);
            open.push((parent, column(start)));
            (start, is_bare) = (rest, false);
        }
        start = self.after_anchor(start..end);
        let end = start + before_comment(&text[start..end]);
        match self.add_pair(parent, start..end) {
            Some(key) => open.push((key, column(start))),
            None if is_bare => {
                open.push((self.add(Kind::Bare, parent, start..end, start..start, start..end), indent))
            }
            None => (self.nodes[parent].value, self.nodes[parent].extent.end) = (Some(start..end), end),
        }
    }

    /// Makes children of a value such as `{size: x}` or `[v2.1, newest]`.
    fn brackets(&mut self, index: usize, cursor: usize) {
        let (text, node) = (self.text, &mut self.nodes[index]);
        let is_shallow = node.depth < limits::YAML_DEPTH;
        let Some(value) =
            node.value.take_if(|value| is_shallow && text[value.clone()].starts_with(['{', '[']))
        else {
            return;
        };
        let is_map = text[value.start..].starts_with('{');
        for slot in slots(text, value) {
            let part = match text[slot.clone()].trim_start() {
                "" if holds(&slot, cursor) => cursor..cursor,
                "" => continue,
                written => slot.end - written.len()..slot.end,
            };
            if !is_map || self.add_pair(index, part.clone()).is_none() {
                let kind = if is_map { Kind::Bare } else { Kind::Item };
                self.add(kind, index, part.clone(), part.start..part.start, part);
            }
        }
    }

    /// Adds a `key: value` node, or returns `None` if `range` does not start with a key.
    fn add_pair(&mut self, parent: usize, range: Range<usize>) -> Option<usize> {
        let written = &self.text[range.clone()];
        let (key, rest) = written.split_once(':')?;
        let is_name = |c: char| c.is_alphanumeric() || "_-.,< ".contains(c);
        let is_key = key.trim_matches(['"', '\'']).chars().all(is_name)
            && rest.chars().next().is_none_or(char::is_whitespace);
        let value = self.after_anchor(range.end - rest.trim_start().len()..range.end)..range.end;
        is_key
            .then(|| self.add(Kind::Key, parent, range.clone(), range.start..range.start + key.len(), value))
    }

    fn after_anchor(&self, range: Range<usize>) -> usize {
        let named = self.text[range.clone()].strip_prefix('&');
        named.map_or(range.start, |rest| range.end - rest.trim_start_matches(|c| c != ' ').trim_start().len())
    }

    fn add(
        &mut self,
        kind: Kind,
        parent: usize,
        extent: Range<usize>,
        key: Range<usize>,
        value: Range<usize>,
    ) -> usize {
        let (index, depth) = (self.nodes.len(), self.nodes[parent].depth + 1);
        self.nodes.push(Data { kind, parent, depth, children: Vec::new(), extent, key, value: Some(value) });
        self.nodes[parent].children.push(index);
        index
    }
}

/// A cursor at either end of a range is in it.
pub fn holds(range: &Range<usize>, offset: usize) -> bool {
    (range.start..=range.end).contains(&offset)
}

/// The bytes outside YAML's quotes, which open only where a value starts.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut quote, mut before, mut is_escaped) = (None, b',', false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let was_outside = quote.is_none();
        match quote {
            None if matches!(byte, b'"' | b'\'') && (b"{[,:".contains(&before) || before == byte) => {
                quote = Some(byte)
            }
            Some(open) if byte == open && !is_escaped => quote = None,
            _ => {}
        }
        is_escaped = quote == Some(b'"') && byte == b'\\' && !is_escaped;
        before = if byte.is_ascii_whitespace() { before } else { byte };
        was_outside
    })
}

fn before_comment(line: &str) -> usize {
    let starts_comment =
        |&(offset, byte): &(usize, u8)| byte == b'#' && (offset == 0 || line[..offset].ends_with(' '));
    unquoted(line).find(starts_comment).map_or(line.len(), |(offset, _)| offset.saturating_sub(1))
}

/// Splits a value in brackets at its commas. The closing bracket may be missing.
fn slots(text: &str, value: Range<usize>) -> Vec<Range<usize>> {
    let (mut slots, mut start, mut end, mut depth) = (Vec::new(), value.start + 1, value.end, 0_usize);
    for (offset, byte) in unquoted(&text[value.clone()]).map(|(offset, byte)| (value.start + offset, byte)) {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => {
                end = offset;
                break;
            }
            b'}' | b']' => depth -= 1,
            b',' if depth == 1 => {
                slots.push(start..offset);
                start = offset + 1;
            }
            _ => {}
        }
    }
    slots.push(start..end);
    slots
}

impl<'t> Node<'t> {
    fn data(self) -> &'t Data {
        &self.tree.nodes[self.index]
    }

    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn extent(self) -> Range<usize> {
        self.data().extent.clone()
    }

    /// Its text, moved to the first column, so that YAML can read it on its own.
    pub fn unindented(self) -> String {
        let (text, extent) = (self.tree.text, self.extent());
        let column = text[..extent.start].chars().rev().take_while(|&c| c != '\n').count();
        text[extent].replace(&format!("\n{}", " ".repeat(column)), "\n")
    }

    /// It is empty unless the node is a [`Kind::Key`].
    pub fn key(self) -> &'t str {
        self.tree.text[self.key_range()].trim_matches(['"', '\'', ' '])
    }

    pub fn key_range(self) -> Range<usize> {
        self.data().key.clone()
    }

    pub fn value_range(self) -> Option<Range<usize>> {
        self.data().value.clone()
    }

    pub fn is_on_key(self, offset: usize) -> bool {
        self.kind() == Kind::Key && holds(&self.key_range(), offset)
    }

    pub fn is_in_value(self, offset: usize) -> bool {
        self.value_range().is_some_and(|value| holds(&value, offset))
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self { index: self.data().parent, ..self })
    }

    /// Yields the node itself first, and the root last.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// Returns the one of [`Tree::entries`] that holds this node.
    pub fn entry(self) -> Option<Self> {
        self.ancestors().find(|node| node.data().depth == 2 && node.kind() == Kind::Item)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.data().children.iter().map(move |&index| Self { index, ..self })
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.kind() == Kind::Item)
    }

    pub fn keys(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.kind() == Kind::Key)
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.keys().find(|child| child.key() == key)
    }

    /// Its text, which may start on the next line.
    pub fn scalar(self) -> Option<Scalar> {
        let below = self.children().filter(|child| child.kind() == Kind::Bare).filter_map(Self::value_range);
        let own = self.value_range().filter(|value| !value.is_empty());
        let range = own.or_else(|| below.reduce(|first, last| first.start..last.end))?;
        let written = self.tree.text[range.clone()].trim_end();
        let needs_reading = written.starts_with(['"', '\'', '|', '>']);
        let read =
            || yaml::read_text(written, FileId::default(), &mut Diagnostics::default())?.as_text().cloned();
        let (start, text) = match needs_reading.then(read).flatten() {
            Some(text) => (range.start, text),
            None => {
                let plain = written.strip_prefix(['"', '\'']).unwrap_or(written);
                let text = Text::new(plain, plain, Span::new(FileId::default(), 0..plain.len()));
                (range.start + written.len() - plain.len(), text)
            }
        };
        Some(Scalar { start, text })
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

/// A value without its quotes and escapes.
pub struct Scalar {
    /// Where in the file the spans of `text` count from.
    start: usize,
    pub text: Text,
}

impl Scalar {
    /// Where a span of `text` is in the file.
    pub fn place(&self, span: Span) -> Range<usize> {
        self.start + span.range().start..self.start + span.range().end
    }
}
