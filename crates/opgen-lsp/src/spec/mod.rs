//! A spec file as it is being written: its nodes, what each is for, and the names that it can use.

mod meaning;
mod names;
mod salvage;
mod tree;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use meaning::{Role, keys_of};
pub use names::{Name, Names};
use opgen_model::{SpecFile, Vocabulary};
use opgen_project::SpecLayout;
use opgen_syntax::is_word_character;
use opgen_syntax::schema::{self, Schema};
pub use salvage::Salvaged;
pub use tree::{Kind, Node, Scalar, Tree, holds};

use crate::buffer::Buffer;
use crate::workspace::{Location, Workspace, real_path};

pub struct Spec<'w> {
    pub workspace: &'w Workspace,
    pub file: SpecFile,
    pub folder: PathBuf,
    pub path: PathBuf,
    pub buffer: Arc<Buffer>,
}

/// The first key of an entry: an op's `func`, a derivative's `name`.
pub struct Title<'t> {
    pub node: Node<'t>,
    pub scalar: Scalar,
}

impl<'w> Spec<'w> {
    /// Returns `None` unless the file has the name of a spec file. It need not be in a project.
    pub fn open(workspace: &'w Workspace, path: &Path) -> Option<Self> {
        let is_it = |file: &SpecFile| SpecLayout::names(*file).iter().any(|name| path.ends_with(name));
        let file = SpecFile::ALL.into_iter().find(is_it)?;
        let (folder, buffer) = (real_path(path.parent()?), workspace.buffer(path)?);
        Some(Self { workspace, file, folder, path: real_path(path), buffer })
    }

    pub fn sibling(&self, file: SpecFile) -> Option<Self> {
        SpecLayout::names(file).iter().find_map(|name| Self::open(self.workspace, &self.folder.join(name)))
    }

    pub fn text(&self) -> &str {
        self.buffer.text()
    }

    pub fn location(&self, bytes: Range<usize>) -> Location {
        Location { path: self.path.clone(), range: self.buffer.range(bytes) }
    }

    pub fn title<'t>(&self, entry: Node<'t>) -> Option<Title<'t>> {
        let node = entry.get(self.tables(entry).first()?.keys.first()?.name)?;
        Some(Title { node, scalar: node.scalar()? })
    }

    pub fn titles<'t>(&self, tree: &'t Tree<'_>) -> impl Iterator<Item = Title<'t>> {
        tree.entries().filter_map(|entry| self.title(entry))
    }

    /// The name at a cursor, with any of the `joiners` in it.
    pub fn word(&self, offset: usize, joiners: &str) -> Range<usize> {
        let is_part = |c: char| is_word_character(c) || joiners.contains(c);
        let (before, after) = self.text().split_at(offset);
        before.trim_end_matches(is_part).len()..self.text().len() - after.trim_start_matches(is_part).len()
    }

    pub fn vocabulary(&self) -> Vocabulary {
        let rules = self.sibling(SpecFile::Rules).map(|rules| salvage::parsable(rules.text()));
        Vocabulary::with_rules(&rules.unwrap_or_default())
    }
}

impl Title<'_> {
    /// The name includes the overload. It can be read even if the rest of the schema does not parse.
    pub fn name(&self) -> &str {
        &self.scalar.text[self.name_in_text()]
    }

    pub fn name_range(&self) -> Range<usize> {
        self.scalar.place(self.scalar.text.span_of(self.name_in_text()))
    }

    pub fn schema(&self) -> Option<Schema> {
        schema::parse(&self.scalar.text).ok()
    }

    /// Returns the whole schema on one line.
    pub fn signature(&self) -> String {
        self.scalar.text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn name_in_text(&self) -> Range<usize> {
        let head = self.scalar.text.split(['(', '（', '\n']).next().unwrap_or_default().trim_end();
        head.trim_end_matches(|c| c != ':' && c != ' ').len()..head.len()
    }
}

/// Each aclnn kernel that a spec, a body or a header names.
pub fn aclnn_names(text: &str) -> impl Iterator<Item = &str> {
    const PREFIX: &str = "aclnn";
    text.match_indices(PREFIX).filter_map(move |(start, _)| {
        let word = text[start..].split(|c| !is_word_character(c)).next()?;
        let is_kernel =
            word[PREFIX.len()..].starts_with(|c: char| c.is_ascii_uppercase()) && word != "aclnnStatus";
        (is_kernel && !text[..start].ends_with(is_word_character))
            .then(|| word.trim_end_matches("GetWorkspaceSize"))
    })
}
