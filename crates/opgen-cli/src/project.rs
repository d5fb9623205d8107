//! A spec folder on disk, with flags, settings and the environment resolved into one run.

use std::env;
use std::path::{Component, Path, PathBuf};

use opgen_emit::{CsrcFile, Features, Generator, HandWritten, Templates};
use opgen_model::{Flavor, Folder, KERNELS, Purpose, Spec, SpecFile, Version};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity, Sources};

use crate::args::Selection;
use crate::checkout;
use crate::failure::Failure;
use crate::report::Report;
use crate::source::{Disk, SpecSource};

/// The folder of hand-written bodies, within a spec folder.
const CSRC: &str = "csrc";

pub struct Project {
    pub spec: Spec,
    pub torch: Version,
    /// `None` in a checkout that lies between two releases.
    pub flavor: Option<Flavor>,
    pub out: PathBuf,
    /// The files and folders that are read as specs or sources, where no output may go.
    pub inputs: Vec<PathBuf>,
    features: Features,
    hand_written: HandWritten,
    templates: Templates,
}

/// What a project is opened for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Generate,
    /// Only `--torch` narrows the checks to one version; the environment has no say.
    Check,
    /// Its ops are built on their own, without a fork's helpers or its hand-written Meta functions.
    Standalone,
}

impl Project {
    /// `None` if the report has an error.
    pub fn open(
        selection: &Selection,
        out: Option<&Path>,
        usage: Use,
        report: &mut Report,
    ) -> Result<Option<Self>, Failure> {
        Self::open_in(&Disk, true, selection, out, usage, report)
    }

    /// As [`Project::open`], from the spec folder alone: a checkout around it is not looked at.
    pub fn open_from(
        files: &dyn SpecSource,
        selection: &Selection,
        out: Option<&Path>,
        usage: Use,
        report: &mut Report,
    ) -> Result<Option<Self>, Failure> {
        Self::open_in(files, false, selection, out, usage, report)
    }

    fn open_in(
        files: &dyn SpecSource,
        looks_around: bool,
        selection: &Selection,
        out: Option<&Path>,
        usage: Use,
        report: &mut Report,
    ) -> Result<Option<Self>, Failure> {
        let specs = &selection.specs;
        let only = selection.torch.filter(|_| usage == Use::Check);
        let purpose = Purpose { only, target: selection.target, standalone: usage == Use::Standalone };
        let names = SpecFile::ALL.map(SpecFile::name).into_iter().chain([KERNELS, CSRC]);
        let mut inputs = names.map(|name| specs.join(name)).collect();
        let loaded =
            opgen_model::load(&read_folder(files, specs, &mut inputs)?, purpose, &mut report.sources);
        report.diagnostics = loaded.diagnostics;
        let Some(spec) = loaded.spec else { return Ok(None) };
        let Some(torch) = report.take(torch_version(selection.torch, &spec, usage)?) else {
            return Ok(None);
        };
        let mut faults = Diagnostics::default();
        let templates = templates(files, specs, &spec, &mut report.sources, &mut faults)?;

        let settings = &spec.settings;
        let root = checkout::root_of(specs).filter(|_| looks_around && spec.package.is_none());
        let dvm_switch = env::var_os(Features::DVM_SWITCH).is_some_and(|value| value == "1");
        let mut features = match (selection.flavor.or(settings.flavor), &root) {
            (None, Some(root)) => checkout::features(root, dvm_switch),
            (flavor, _) => Features::of(flavor.unwrap_or(Flavor::Master), dvm_switch),
        };
        let flavor = selection.flavor.or(settings.flavor).or_else(|| features.flavor());
        features.shards = settings.shards.map_or(features.shards, |shards| shards.0);
        let chosen =
            out.map(Path::to_owned).or_else(|| settings.out.as_ref().map(|out| specs.join(out.as_str())));
        let beside = || {
            checkout::parent(specs)
                .join("generated")
                .components()
                .skip_while(|part| *part == Component::CurDir)
                .collect()
        };
        let out = chosen.or_else(|| root.clone()).unwrap_or_else(beside);
        let hand_written = match spec.package.is_some() || usage == Use::Standalone {
            true => {
                let read = cpp_files(files, &specs.join(CSRC), &mut inputs)?;
                HandWritten { csrc: csrc(read, &mut report.sources, &mut faults), ..HandWritten::default() }
            }
            false if !looks_around => HandWritten::default(),
            false => checkout::hand_written(root.as_ref().unwrap_or(&out), specs)?,
        };
        report.diagnostics.extend(faults.into_sorted().into_iter().filter_map(|fault| settings.judge(fault)));
        let Some(templates) = templates else { return Ok(None) };
        let project = Self { spec, torch, flavor, out, inputs, features, hand_written, templates };
        let warnings = project.generator().warnings().into_iter();
        report.diagnostics.extend(warnings.filter_map(|warning| project.spec.settings.judge(warning)));
        Ok((report.count(Severity::Error) == 0).then_some(project))
    }

    pub fn generator(&self) -> Generator<'_> {
        Generator {
            spec: &self.spec,
            torch: self.torch,
            features: &self.features,
            hand_written: &self.hand_written,
            templates: &self.templates,
        }
    }
}

fn read_folder(files: &dyn SpecSource, specs: &Path, inputs: &mut Vec<PathBuf>) -> Result<Folder, Failure> {
    let mut folder = Folder::default();
    for file in SpecFile::ALL {
        let path = specs.join(file.name());
        let misnamed = path.with_extension("yml");
        match files.read(&path)? {
            Some(bytes) => folder.insert(file, path.display().to_string(), bytes),
            None if files.read(&misnamed)?.is_some() => {
                return Err(Failure::Fault(format!(
                    "{} would be ignored; rename it to {}",
                    misnamed.display(),
                    file.name()
                )));
            }
            None if file == SpecFile::Functions => return Err(not_a_spec_folder(specs)),
            None => {}
        }
    }
    for CppFile { name, shown, bytes } in cpp_files(files, &specs.join(KERNELS), inputs)? {
        folder.insert_kernel(name, shown, bytes);
    }
    Ok(folder)
}

struct CppFile {
    /// From the folder that was listed.
    name: String,
    /// What diagnostics call it.
    shown: String,
    bytes: Vec<u8>,
}

/// Each is noted among the `inputs`, since a link may lead it out of the folder.
fn cpp_files(
    files: &dyn SpecSource,
    folder: &Path,
    inputs: &mut Vec<PathBuf>,
) -> Result<Vec<CppFile>, Failure> {
    const ENDINGS: [&str; 9] = [".asc", ".cce", ".cpp", ".cc", ".cxx", ".h", ".hpp", ".inc", ".inl"];
    let read = |name: String| {
        let path = folder.join(&name);
        let file = CppFile { name, shown: path.display().to_string(), bytes: files.read_listed(&path)? };
        inputs.push(path);
        Ok(file)
    };
    let names = files.files_in(folder)?.unwrap_or_default().into_iter();
    names.filter(|name| ENDINGS.iter().any(|ending| name.ends_with(ending))).map(read).collect()
}

fn csrc(files: Vec<CppFile>, sources: &mut Sources, faults: &mut Diagnostics) -> Vec<CsrcFile> {
    let decode = |CppFile { name, shown, bytes }| {
        let file = sources.add_code(&shown, &bytes, faults)?;
        Some(CsrcFile { path: name, text: sources.text(file).to_owned(), bytes })
    };
    files.into_iter().filter_map(decode).collect()
}

fn not_a_spec_folder(specs: &Path) -> Failure {
    let (shown, name) = (specs.display(), SpecFile::Functions.name());
    let config = specs.join("op_plugin/config");
    Failure::Trouble(match specs.metadata() {
        Err(error) => return Failure::unreadable(specs, &error),
        Ok(found) if !found.is_dir() => format!("{shown} is a file; give the folder that holds {name}"),
        Ok(_) if config.join(name).is_file() => {
            format!("{shown} has no {name}; did you mean {}?", config.display())
        }
        Ok(_) if [specs, &config].iter().any(|folder| folder.join("v2r1").join(name).is_file()) => format!(
            "{shown} has no {name}, but one for each torch version, as before op-plugin 7.1; opgen needs 7.1 or later"
        ),
        Ok(_) => format!("{shown} has no {name}"),
    })
}

fn torch_version(
    flag: Option<Version>,
    spec: &Spec,
    usage: Use,
) -> Result<opgen_emit::Result<Version>, Failure> {
    const VARIABLE: &str = "PYTORCH_VERSION";
    let variable = env::var(VARIABLE).ok().filter(|text| !text.is_empty() && usage != Use::Check);
    let (version, origin) = match (flag, &spec.settings.torch, variable) {
        (Some(version), ..) => (version, "--torch"),
        (_, Some(setting), _) => (setting.value, SpecFile::Settings.name()),
        (.., Some(text)) => (
            Version::parse(&text).ok_or_else(|| {
                Failure::Trouble(format!("{VARIABLE} is `{text}`, which is not a torch version"))
            })?,
            VARIABLE,
        ),
        _ => return Ok(Ok(spec.timeline.newest())),
    };
    if spec.timeline.versions().contains(&version) {
        return Ok(Ok(version));
    }
    let unknown = Diagnostic::new(
        Code::UnknownVersion,
        spec.versions_span,
        format!("{origin} asks for torch {version}, which these specs do not serve"),
    );
    Ok(Err(Box::new(unknown.help(format!("they serve {}", spec.timeline.describe(spec.timeline.all()))))))
}

fn templates(
    files: &dyn SpecSource,
    specs: &Path,
    spec: &Spec,
    sources: &mut Sources,
    faults: &mut Diagnostics,
) -> Result<Option<Templates>, Failure> {
    let mut replaced = Vec::new();
    if let Some(setting) = &spec.settings.templates {
        let folder = specs.join(setting.as_str());
        let Some(names) = files.files_in(&folder)? else {
            let message = format!("{} is not a folder", folder.display());
            return Ok(faults.fail(Diagnostic::new(Code::InvalidValue, setting.span(), message)));
        };
        for name in names.into_iter().filter(|name| name.ends_with(".j2")) {
            let path = folder.join(&name);
            let file = sources.add_bytes(&path.display().to_string(), &files.read_listed(&path)?, faults);
            replaced.extend(file.map(|file| (name, file)));
        }
    }
    Ok(faults.take(Templates::new(replaced, sources).map_err(|fault| *fault)))
}
