//! The files that the editor has open, over those on disk, and the spec folder that each belongs to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Range, TextDocumentContentChangeEvent as Change, Uri};
use opgen_model::SpecFile;
use opgen_project::source::{Disk, Overlay};
use opgen_project::{FORK_SPECS, SpecLayout, SpecSource};
use opgen_syntax::{FileId, Sources, Span};
use url::Url;

use crate::buffer::Buffer;
use crate::client::Encoding;

/// A clone is cheap and does not see later edits, so another thread can check it.
#[derive(Clone, Default)]
pub struct Workspace {
    pub encoding: Encoding,
    /// The keys come from [`real_path`].
    pub documents: HashMap<PathBuf, Document>,
}

#[derive(Clone)]
pub struct Document {
    /// It is kept as the editor spelt it, since editors compare URIs as text.
    pub uri: Uri,
    pub version: i32,
    pub buffer: Arc<Buffer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// It comes from [`real_path`].
    pub path: PathBuf,
    pub range: Range,
}

/// Resolves links and `..`, so that a file has one path. The file need not be on disk yet.
pub fn real_path(path: &Path) -> PathBuf {
    Overlay::new(&Disk).real_path(path).unwrap_or_else(|| path.to_owned())
}

/// Returns `None` for anything but a local file, such as a buffer that has no name yet.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

impl Document {
    pub fn edit(&mut self, version: i32, changes: Vec<Change>, encoding: Encoding) {
        self.version = version;
        for change in changes {
            self.buffer = Arc::new(match change {
                Change::TextDocumentContentChangePartial(part) => self.buffer.edited(part.range, &part.text),
                Change::TextDocumentContentChangeWholeDocument(whole) => Buffer::new(whole.text, encoding),
            });
        }
    }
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

    /// Finds the nearest spec folder above a file, or that of the nearest fork. A fork's copy of its specs for one
    /// torch version is output, and does not count.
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

    pub fn uri(&self, path: &Path) -> Uri {
        let closed = || Uri(Url::from_file_path(path).map(String::from).unwrap_or_default());
        self.documents.get(path).map_or_else(closed, |document| document.uri.clone())
    }

    pub fn location(&self, Location { path, range }: &Location) -> lsp::Location {
        lsp::Location::new(self.uri(path), *range)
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
