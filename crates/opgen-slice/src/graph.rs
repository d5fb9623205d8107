//! Every file that the build's sources can include, found as the compiler finds them.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::build::{Build, Unit};
use crate::disk::about;
use crate::interface::Interface;
use crate::split;
use crate::stamps::Stamps;
use crate::text::{self, Include, Target};

/// An index into [`Graph::files`].
pub type FileId = usize;

pub struct File {
    pub path: PathBuf,
    /// For a generated header, this leaves out what a slice may leave out.
    pub text: String,
    pub includes: Vec<Include>,
    pub is_library: bool,
    /// Whether the build makes it, and so may do that after the slices are cut.
    pub is_built: bool,
    /// It is the same for a file and for a link to it.
    inode: Option<(u64, u64)>,
    pub interface: Option<Result<Interface, String>>,
}

/// What a file includes, under one include path.
#[derive(Default)]
pub struct Edges {
    pub files: Vec<FileId>,
    /// The generated headers that a slice cannot stand in for, because of how this file includes or is included.
    pub unsliceable: Vec<FileId>,
    /// A header that it needs, and that does not exist yet.
    pub missing: Option<String>,
}

/// The sources that share an include path, which is nearly all of them.
pub struct View {
    search: Vec<PathBuf>,
    /// The file for each of [`Build::headers`].
    pub headers: Vec<Option<FileId>>,
    /// It is indexed by [`FileId`], and is `None` for a file that these sources cannot include.
    edges: Vec<Option<Edges>>,
    found: HashMap<String, Option<FileId>>,
}

/// Where a unit's compile starts.
pub struct Start {
    pub view: usize,
    pub files: [FileId; 2],
    pub doubt: Option<String>,
}

#[derive(Default)]
pub struct Graph {
    pub files: Vec<File>,
    pub views: Vec<View>,
    /// There is one for each of [`Build::units`].
    pub starts: Vec<Start>,
}

struct Explorer<'a> {
    build: &'a Build,
    stamps: &'a mut Stamps,
    graph: Graph,
    by_path: HashMap<PathBuf, FileId>,
    preludes: HashMap<(&'a Path, &'a str), FileId>,
}

impl Graph {
    pub fn explore(build: &Build, stamps: &mut Stamps) -> io::Result<Self> {
        let mut explorer = Explorer {
            build,
            stamps,
            graph: Self::default(),
            by_path: HashMap::new(),
            preludes: HashMap::new(),
        };
        for unit in &build.units {
            let start = explorer.start(unit)?;
            let mut pending = start.files.to_vec();
            while let Some(file) = pending.pop() {
                if explorer.graph.views[start.view].edges.get(file).is_none_or(Option::is_none) {
                    let edges = explorer.edges(start.view, file)?;
                    pending.extend(&edges.files);
                    let known = &mut explorer.graph.views[start.view].edges;
                    known.resize_with(explorer.graph.files.len(), || None);
                    known[file] = Some(edges);
                }
            }
            explorer.graph.starts.push(start);
        }
        Ok(explorer.graph)
    }
}

impl View {
    pub fn edges(&self, file: FileId) -> &Edges {
        self.edges[file].as_ref().expect("a file that a source reaches is explored")
    }
}

impl<'a> Explorer<'a> {
    fn start(&mut self, unit: &'a Unit) -> io::Result<Start> {
        let view = match self.graph.views.iter().position(|view| view.search == unit.search) {
            Some(known) => known,
            None => self.add_view(&unit.search)?,
        };
        let prelude = *self.preludes.entry((&unit.directory, &unit.prelude)).or_insert_with(|| {
            self.graph.files.push(File::new(unit.directory.join("<command line>"), unit.prelude.clone()));
            self.graph.files.len() - 1
        });
        let source = self.open(&unit.source, false)?;
        let doubt = unit.doubt.clone().or(source.is_none().then(|| "it does not exist yet".to_owned()));
        Ok(Start { view, files: [prelude, source.unwrap_or(prelude)], doubt })
    }

    fn add_view(&mut self, search: &[PathBuf]) -> io::Result<usize> {
        let (view, build) = (self.graph.views.len(), self.build);
        let (headers, edges, found) = Default::default();
        self.graph.views.push(View { search: search.to_vec(), headers, edges, found });
        for name in &build.headers {
            let header = self.find(view, name)?;
            self.graph.views[view].headers.push(header);
            if let Some(file) =
                header.map(|id| &mut self.graph.files[id]).filter(|file| file.interface.is_none())
            {
                let interface = Interface::parse(&file.text);
                if let Ok(interface) = &interface {
                    file.text = interface.code();
                }
                file.interface = Some(interface);
            }
        }
        Ok(view)
    }

    fn edges(&mut self, view: usize, id: FileId) -> io::Result<Edges> {
        let File { path, includes, is_library, .. } = &self.graph.files[id];
        let (path, includes, is_library) = (path.clone(), includes.clone(), *is_library);
        let mut edges = Edges::default();
        for Include { target, is_certain } in includes {
            let (name, beside) = match &target {
                Target::Quoted(name) => {
                    (name, self.open(&path.parent().unwrap_or(&path).join(name), is_library)?)
                }
                Target::Angled(name) => (name, None),
                Target::Next(name) => {
                    for folder in self.graph.views[view].search.clone() {
                        let found = self.open(&folder.join(name), false)?;
                        edges.files.extend(found);
                        edges.unsliceable.extend(found);
                    }
                    continue;
                }
                Target::Macro(_) => continue,
            };
            let Some(found) = beside.map_or_else(|| self.find(view, name), |found| Ok(Some(found)))? else {
                edges.missing = edges.missing.or((is_certain && !is_library).then(|| name.clone()));
                continue;
            };
            edges.files.push(found);
            let headers = &self.graph.views[view].headers;
            if let Some(index) = headers.iter().position(|header| self.is_same_file(*header, found))
                && (beside.is_some() || *name != self.build.headers[index])
            {
                edges.unsliceable.extend(headers[index]);
            }
            // A slice of this header would lie in another folder, and miss the file that it includes from beside it.
            if beside.is_some() && headers.contains(&Some(id)) {
                edges.unsliceable.push(id);
            }
        }
        Ok(edges)
    }

    fn is_same_file(&self, header: Option<FileId>, file: FileId) -> bool {
        header.is_some_and(|header| self.graph.files[header].inode == self.graph.files[file].inode)
    }

    fn find(&mut self, view: usize, name: &str) -> io::Result<Option<FileId>> {
        if let Some(&known) = self.graph.views[view].found.get(name) {
            return Ok(known);
        }
        let mut paths = self.graph.views[view].search.iter().map(|folder| folder.join(name));
        let found =
            paths.find(|path| self.stamps.has_file(path)).map_or(Ok(None), |path| self.open(&path, false))?;
        self.graph.views[view].found.insert(name.to_owned(), found);
        Ok(found)
    }

    fn open(&mut self, path: &Path, is_beside_library: bool) -> io::Result<Option<FileId>> {
        let (Some(folder), Some(name), true) = (path.parent(), path.file_name(), self.stamps.has_file(path))
        else {
            return Ok(None);
        };
        // A compiler looks for includes beside a link, and not beside its target, so only the folder is resolved.
        let real = folder.canonicalize().map_err(about(folder))?.join(name);
        if let Some(&known) = self.by_path.get(&real) {
            return Ok(Some(known));
        }
        self.stamps.watch(&real);
        let found = fs::metadata(&real).map_err(about(path))?;
        let text = text::spliced(&fs::read(&real).map_err(about(path))?);
        self.by_path.insert(real.clone(), self.graph.files.len());
        self.graph.files.push(File {
            is_library: is_beside_library
                || self.build.libraries.iter().any(|library| path.starts_with(library)),
            is_built: real.starts_with(&self.build.folder)
                && !real.starts_with(self.build.folder.join(split::FOLDER)),
            inode: Some((found.dev(), found.ino())),
            ..File::new(real, text)
        });
        Ok(Some(self.graph.files.len() - 1))
    }
}

impl File {
    fn new(path: PathBuf, text: String) -> Self {
        let includes = text::includes(&text);
        Self { path, text, includes, is_library: false, is_built: false, inode: None, interface: None }
    }
}
