//! Adds entries from a prototype, an operator project, a whole package, C++, a kernel's header or torch's own table to a
//! spec folder. They are checked before they are written.

mod draft;
mod operator_project;
mod tree;

use std::path::{Path, PathBuf};

pub use draft::{Draft, Written};
use opgen_drift::TorchOps;
pub use opgen_import::ImportedOp;
use opgen_import::{Import, Official};
use opgen_model::cann::snake_case;
use opgen_model::{Folder, KERNELS, SpecFile};
use opgen_syntax::schema::base_name;
use opgen_syntax::{Code, Diagnostic, Diagnostics, EncodedText, Span, did_you_mean, listed};

use crate::check::inputs;
use crate::error::{Error, Result};
use crate::project::Headers;
use crate::report::Report;
use crate::source::SpecSource;
use operator_project::OperatorProject;

/// What a file or a folder offers to import.
pub struct Offer {
    pub import: Import,
    /// The sources that come with it, by their paths from the spec folder.
    sources: Vec<(String, Vec<u8>)>,
    /// The sources of a package that neither its operators nor its binding need.
    pub unused: Vec<String>,
}

/// The offer is `None` if the report has an error.
pub fn read(source: &dyn SpecSource, path: &Path, specs: &Path) -> Result<(Option<Offer>, Report)> {
    if source.is_folder(path) {
        return tree::read(source, path, specs)?.map_or_else(|| read_project(source, path, specs), Ok);
    }
    let bytes =
        source.read(path)?.ok_or_else(|| Error::CannotRun(format!("there is no file {}", path.display())))?;
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    // Only declarations are read from C++, so its comments may be in any encoding.
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let bytes = if is_json { bytes } else { EncodedText::read(&bytes).code().into_bytes() };
    let file = report.sources.add_bytes(&path.display().to_string(), &bytes, &mut faults);
    let import = file.and_then(|file| Import::read(&report.sources, file, &mut faults));
    report.diagnostics = faults.into_sorted();
    Ok((import.map(|import| Offer { import, sources: Vec::new(), unused: Vec::new() }), report))
}

fn read_project(source: &dyn SpecSource, path: &Path, specs: &Path) -> Result<(Option<Offer>, Report)> {
    // Its folder is named after its operator, which is not known until it is read.
    const UNNAMED: &str = "imported";
    let (project, headers) = (OperatorProject::read(source, path, specs)?, Headers::new(source, specs));
    let mut folder = Folder::default();
    folder.surroundings = Some(&headers);
    if let Some(bytes) = source.read(&specs.join(SpecFile::Settings.name()))? {
        folder.insert(SpecFile::Settings, String::new(), bytes);
    }
    for (name, original, bytes) in project.files(UNNAMED) {
        folder.insert_kernel(name, original.display().to_string(), bytes.to_vec());
    }
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let prototypes =
        opgen_model::prototypes_in(&folder, &project.folder(UNNAMED), &[], &mut report.sources, &mut faults);
    let name = match prototypes.as_deref() {
        Some([]) => {
            let shown = path.display();
            return Err(Error::Failed(format!(
                "{shown} has no `OpDef`; give the folder that holds op_host and op_kernel"
            )));
        }
        all => all.into_iter().flatten().next().map(|first| snake_case(&first.op_type)).unwrap_or_default(),
    };
    if let Some(first) = project.left_out.first() {
        let file = report.sources.add(path.join(first).display().to_string(), "");
        let message = format!("opgen reads and builds none of these: `{}`", project.left_out.join("`, `"));
        let help = "put the macros, flags and include folders of a build script in `defines`, `flags` and `includes`, \
                    and what an aclnn entry adds in the op's entry";
        faults.push(Diagnostic::new(Code::LeftOut, Span::new(file, 0..0), message).help(help));
    }
    let moved = project.files(&name).filter(|_| project.in_place.is_none());
    let sources = moved.map(|(name, _, bytes)| (format!("{KERNELS}/{name}"), bytes.to_vec())).collect();
    let home = project.in_place.clone().unwrap_or_else(|| project.folder(&name));
    let import = prototypes.and_then(|all| Import::of_project(all, home, &mut faults));
    report.diagnostics = faults.into_sorted();
    Ok((import.map(|import| Offer { import, sources, unused: Vec::new() }), report))
}

/// The aclnn kernel `name`, as a header under one of the `folders` declares it.
pub fn read_kernel(
    source: &dyn SpecSource,
    name: &str,
    folders: &[PathBuf],
) -> Result<(Option<Offer>, Report)> {
    let (mut report, mut faults) = (Report::default(), Diagnostics::default());
    let headers = inputs::headers(source, folders, &mut report.sources, &mut faults)?;
    let import = Import::of_kernel(name, &headers, &report.sources).map_err(|meant| {
        Error::CannotRun(format!("no header declares the kernel `{name}`{}", did_you_mean(meant)))
    })?;
    report.diagnostics = faults.into_sorted();
    Ok((Some(Offer { import, sources: Vec::new(), unused: Vec::new() }), report))
}

/// One of torch's own ops. A name with no overload stands for all that need a kernel, and `NAME.default` for the plain one.
pub fn read_official(name: &str, torch: &TorchOps) -> Result<(Option<Offer>, Report)> {
    let (function, exact) = (base_name(name), name.trim_end_matches(".default"));
    let mut all: Vec<_> =
        torch.overloads(function).filter(|(it, _)| name == function || *it == exact).collect();
    if all.iter().any(|(_, op)| !op.is_composite && !op.is_derived) {
        all.retain(|(_, op)| !op.is_composite && !op.is_derived);
    }
    if all.is_empty() {
        let others: Vec<&str> = torch.overloads(function).map(|(name, _)| name).collect();
        let cure = if others.is_empty() {
            did_you_mean(torch.closest(function))
        } else {
            format!("; it has {}", listed(others))
        };
        return Err(Error::CannotRun(format!("torch {} has no op `{name}`{cure}", torch.version)));
    }
    let overloads = all.into_iter().map(|(name, op)| (name.to_owned(), op.func.clone())).collect();
    let import = Import::of_official(Official { torch: torch.version, overloads });
    Ok((Some(Offer { import, sources: Vec::new(), unused: Vec::new() }), Report::default()))
}
