//! Reads the files of a spec folder: the specs, the C++ beside them, and replaced templates.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use opgen_emit::{Templates, has_banner};
use opgen_model::{CsrcFile, Folder, KERNELS, Model, SpecFile, Surroundings};
use opgen_scan::kernel::{CodeFile, plain_path};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Sources};

use crate::checkout;
use crate::error::{Error, Result};
use crate::source::{Kind, SpecSource};
use crate::spec_layout::SpecLayout;

/// Serves the headers that kernels include from outside `kernels/`, and notes which they were.
pub struct Headers<'a> {
    source: &'a dyn SpecSource,
    specs: &'a Path,
    pub read: RefCell<Vec<PathBuf>>,
}

impl<'a> Headers<'a> {
    pub fn new(source: &'a dyn SpecSource, specs: &'a Path) -> Self {
        Self { source, specs, read: RefCell::default() }
    }
}

impl Surroundings for Headers<'_> {
    /// A file that cannot be opened is passed over, as a compiler would do.
    fn read(&self, path: &str) -> Option<(String, Vec<u8>)> {
        let path = self.specs.join(path);
        let file = (path.display().to_string(), self.source.read(&path).ok()??);
        self.read.borrow_mut().push(path);
        Some(file)
    }

    fn is_folder(&self, path: &str) -> bool {
        self.source.is_folder(&self.specs.join(path))
    }
}

/// Each file of `kernels/` is noted among those that `headers` has read.
pub fn spec_folder<'a>(headers: &'a Headers<'_>) -> Result<Folder<'a>> {
    let Headers { source, specs, .. } = *headers;
    let (mut folder, layout) = (Folder::default(), SpecLayout::of(source, specs));
    folder.implied_settings = layout.implied_settings(source, specs)?;
    folder.surroundings = Some(headers);
    for file in SpecFile::ALL {
        let path = layout.path(specs, file);
        let misnamed = path.with_extension("yml");
        match source.read(&path)? {
            Some(bytes) => folder.insert(file, path.display().to_string(), bytes),
            None if source.read(&misnamed)?.is_some() => {
                return Err(Error::Failed(format!(
                    "{} would be ignored; rename it to {}",
                    misnamed.display(),
                    layout.name(file)
                )));
            }
            None if file == SpecFile::Functions => return Err(not_a_spec_folder(source, specs)),
            None => {}
        }
    }
    let kernels = specs.join(KERNELS);
    for (name, bytes) in cpp_files(source, &kernels, &mut headers.read.borrow_mut())? {
        let shown = kernels.join(&name).display().to_string();
        folder.insert_kernel(name, shown, bytes);
    }
    Ok(folder)
}

pub fn is_cpp(name: &str) -> bool {
    [".asc", ".cce", ".cpp", ".cc", ".cxx", ".h", ".hpp", ".inc", ".inl"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// A file's path from the folder that was listed, and its bytes.
type CppFile = (String, Vec<u8>);

/// Each is noted among the `inputs`, since a link may lead it out of the folder.
fn cpp_files(source: &dyn SpecSource, folder: &Path, inputs: &mut Vec<PathBuf>) -> Result<Vec<CppFile>> {
    let mut files = Vec::new();
    for name in source.files_in(folder)?.into_iter().flatten().filter(|name| is_cpp(name)) {
        let path = folder.join(&name);
        files.push((name, source.read_listed(&path)?));
        inputs.push(path);
    }
    Ok(files)
}

/// The C++ in the folder of bodies, and whatever it includes by a path from itself.
pub fn csrc(
    source: &dyn SpecSource,
    specs: &Path,
    inputs: &mut Vec<PathBuf>,
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Vec<CsrcFile>> {
    let layout = SpecLayout::of(source, specs);
    let folder = specs.join(layout.bodies());
    let mut pending = VecDeque::from(cpp_files(source, &folder, inputs)?);
    let mut found: HashSet<String> = pending.iter().map(|(name, _)| name.clone()).collect();
    let mut files = Vec::new();
    while let Some((name, bytes)) = pending.pop_front() {
        let shown = folder.join(&name).display().to_string();
        let Some(id) = sources.add_code(&shown, &bytes, faults) else { continue };
        let (text, mut includes) = (sources.text(id).to_owned(), Vec::new());
        if !layout.is_body(&name, &text) {
            continue;
        }
        for include in CodeFile::new(id, &text).includes {
            // An absolute path leads to the same file from the copy.
            let beside = include.places(&name, &[]).next().filter(|_| !include.name.starts_with('/'));
            let Some(name) = beside.map(|name| from_bodies(layout.bodies(), &name)) else { continue };
            if !found.contains(&name) {
                let path = folder.join(&name);
                let saved = source.read(&path).ok().flatten();
                let Some(bytes) = saved.filter(|bytes| !has_banner(bytes)) else { continue };
                pending.push_back((name.clone(), bytes));
                found.insert(name.clone());
                inputs.push(path);
            }
            includes.push((include.range, name));
        }
        files.push(CsrcFile { folder: layout.bodies(), path: name, text, bytes, includes });
    }
    Ok(files)
}

/// The shortest spelling of a `path` from the folder of `bodies`, which may leave that folder and come back.
fn from_bodies(bodies: &str, path: &str) -> String {
    let from_specs = plain_path(&format!("{bodies}/{path}"));
    from_specs.strip_prefix(&format!("{bodies}/")).unwrap_or(path).to_owned()
}

fn not_a_spec_folder(source: &dyn SpecSource, specs: &Path) -> Error {
    let (shown, name) = (specs.display(), SpecFile::Functions.name());
    let config = specs.join(checkout::SPECS);
    Error::CannotRun(match source.kind(specs) {
        Err(error) => return error,
        Ok(Kind::File) => format!("{shown} is a file; give the folder that holds {name}"),
        Ok(Kind::Folder) if source.is_file(&config.join(name)) => {
            format!("{shown} has no {name}; did you mean {}?", config.display())
        }
        Ok(Kind::Folder)
            if [specs, &config].iter().any(|folder| source.is_file(&folder.join("v2r1").join(name))) =>
        {
            format!(
                "{shown} has no {name}, but one for each torch version, as before op-plugin 7.1; opgen needs 7.1 or later"
            )
        }
        Ok(Kind::Folder) => format!("{shown} has no {name}"),
    })
}

/// Returns `None` once a fault is reported.
pub fn templates(
    source: &dyn SpecSource,
    specs: &Path,
    spec: &Model,
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Option<Templates>> {
    let mut replaced = Vec::new();
    if let Some(setting) = &spec.settings.templates {
        let folder = specs.join(setting.as_str());
        let Some(names) = source.files_in(&folder)? else {
            let message = format!("{} is not a folder", folder.display());
            return Ok(faults.fail(Diagnostic::new(Code::InvalidValue, setting.span(), message)));
        };
        for name in names.into_iter().filter(|name| Templates::is_meant_as_one(name)) {
            let path = folder.join(&name);
            let file = sources.add_bytes(&path.display().to_string(), &source.read_listed(&path)?, faults);
            replaced.extend(file.map(|file| (name, file)));
        }
    }
    Ok(faults.take(Templates::new(replaced, sources).map_err(|fault| *fault)))
}
