//! The files that the editor has open, over those on disk, and the spec folder that each belongs to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use opgen_model::SpecFile;
use opgen_project::source::{Disk, Overlay};
use opgen_project::{FORK_SPECS, SpecLayout, SpecSource};
use opgen_syntax::{FileId, Sources, Span};
use serde_json::{Value, json};

use crate::buffer::Buffer;
use crate::protocol::{Encoding, Range};
use crate::uri;

/// A copy is cheap, and stays as it is while the editor goes on.
#[derive(Clone, Default)]
pub struct Workspace {
    pub encoding: Encoding,
    /// By [`real_path`].
    pub documents: HashMap<PathBuf, Document>,
}

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub version: Option<i64>,
    pub buffer: Arc<Buffer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// A [`real_path`].
    pub path: PathBuf,
    pub range: Range,
}

/// The one spelling of a file, which need not be saved yet.
pub fn real_path(path: &Path) -> PathBuf {
    Overlay::new(&Disk).real_path(path).unwrap_or_else(|| path.to_owned())
}

impl Workspace {
    pub fn source(&self) -> Overlay<'static> {
        let mut source = Overlay::new(&Disk);
        self.documents.iter().for_each(|(path, document)| source.insert(path, document.buffer.text()));
        source
    }

    /// The editor's text, or else the saved one.
    pub fn buffer(&self, path: &Path) -> Option<Arc<Buffer>> {
        let saved = || Some(Arc::new(Buffer::new(Disk.read_text(path).ok()??, self.encoding)));
        self.documents.get(&real_path(path)).map(|document| document.buffer.clone()).or_else(saved)
    }

    /// The nearest spec folder above a file, or that of the nearest fork. A fork's copy of its specs for one
    /// torch version is output, and no spec folder.
    pub fn specs_of(&self, file: &Path) -> Option<PathBuf> {
        let exists = |path: &Path| Disk.is_file(path) || self.documents.contains_key(&real_path(path));
        let holds_specs = |folder: &PathBuf| {
            let is_output = folder.parent().is_some_and(|above| above.ends_with(FORK_SPECS));
            !is_output && SpecLayout::names(SpecFile::Functions).iter().any(|name| exists(&folder.join(name)))
        };
        let mut candidates =
            file.ancestors().skip(1).flat_map(|above| [above.to_owned(), above.join(FORK_SPECS)]);
        candidates.find(holds_specs).map(|folder| real_path(&folder))
    }

    pub fn uri(&self, path: &Path) -> String {
        self.documents.get(path).map_or_else(|| uri::of_path(path), |document| document.uri.clone())
    }

    pub fn location(&self, Location { path, range }: &Location) -> Value {
        json!({ "uri": self.uri(path), "range": range })
    }
}

/// Turns the spans of one run into the editor's places.
pub struct Locator<'a> {
    workspace: &'a Workspace,
    specs: &'a Path,
    sources: &'a Sources,
    files: HashMap<FileId, (PathBuf, Arc<Buffer>)>,
}

impl<'a> Locator<'a> {
    pub fn new(workspace: &'a Workspace, specs: &'a Path, sources: &'a Sources) -> Self {
        Self { workspace, specs, sources, files: HashMap::new() }
    }

    /// It goes by line and character, since a run's text has plain spaces where the editor's may not.
    pub fn locate(&mut self, span: Span) -> Location {
        let Self { workspace, specs, sources, files } = self;
        let (path, buffer) = files.entry(span.file).or_insert_with(|| {
            let path = real_path(&specs.join(sources.name(span.file)));
            let as_read = || Arc::new(Buffer::new(sources.text(span.file).to_owned(), workspace.encoding));
            let buffer =
                workspace.documents.get(&path).map_or_else(as_read, |document| document.buffer.clone());
            (path, buffer)
        });
        let bytes = buffer.offset_of(sources.position(span))..buffer.offset_of(sources.end_position(span));
        Location { path: path.clone(), range: buffer.range(bytes) }
    }

    /// The text of each file in which something was located.
    pub fn into_texts(self) -> HashMap<PathBuf, Arc<Buffer>> {
        self.files.into_values().collect()
    }
}
