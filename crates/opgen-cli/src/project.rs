//! A spec folder on disk, with flags, settings and the environment resolved into one run.

use std::env;
use std::path::{Component, Path, PathBuf};

use opgen_emit::{Features, Generator, HandWritten, Templates};
use opgen_model::{Flavor, Folder, KERNELS, Purpose, Spec, SpecFile, Version};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity, Sources};

use crate::args::Selection;
use crate::checkout;
use crate::failure::Failure;
use crate::report::Report;
use crate::source::{Disk, SpecSource};

pub struct Project {
    pub spec: Spec,
    pub torch: Version,
    /// `None` in a checkout that lies between two releases.
    pub flavor: Option<Flavor>,
    pub out: PathBuf,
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
        let loaded = opgen_model::load(&read_folder(files, specs)?, purpose, &mut report.sources);
        report.diagnostics = loaded.diagnostics;
        let Some(spec) = loaded.spec else { return Ok(None) };
        let Some(torch) = report.take(torch_version(selection.torch, &spec, usage)?) else {
            return Ok(None);
        };
        let templates = templates(files, specs, &spec, &mut report.sources)?;
        let Some(templates) = report.take(templates) else { return Ok(None) };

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
            true => HandWritten { csrc: csrc(files, &specs.join("csrc"))?, ..HandWritten::default() },
            false if !looks_around => HandWritten::default(),
            false => checkout::hand_written(root.as_ref().unwrap_or(&out), specs)?,
        };
        let project = Self { spec, torch, flavor, out, features, hand_written, templates };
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

fn read_folder(files: &dyn SpecSource, specs: &Path) -> Result<Folder, Failure> {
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
    let kernels = specs.join(KERNELS);
    for name in files.files_in(&kernels)?.unwrap_or_default().into_iter().filter(|name| is_cpp(name)) {
        let path = kernels.join(&name);
        folder.insert_kernel(name, path.display().to_string(), files.read(&path)?.unwrap_or_default());
    }
    Ok(folder)
}

fn is_cpp(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [".asc", ".cce", ".cpp", ".cc", ".cxx", ".h", ".hpp", ".inc", ".inl"];
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The path from `csrc/`, and the text, of each C++ file in it.
fn csrc(files: &dyn SpecSource, folder: &Path) -> Result<Vec<(String, String)>, Failure> {
    let names = files.files_in(folder)?.unwrap_or_default();
    let read = |name: String| {
        let bytes = files.read(&folder.join(&name))?.unwrap_or_default();
        Ok((name, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
    };
    names.into_iter().filter(|name| is_cpp(name)).map(read).collect()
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
) -> Result<opgen_emit::Result<Templates>, Failure> {
    let mut replaced = Vec::new();
    if let Some(setting) = &spec.settings.templates {
        let folder = specs.join(setting.as_str());
        let Some(names) = files.files_in(&folder)? else {
            return Ok(Err(Box::new(Diagnostic::new(
                Code::InvalidValue,
                setting.span(),
                format!("{} is not a folder", folder.display()),
            ))));
        };
        let mut faults = Diagnostics::default();
        for name in names.into_iter().filter(|name| name.ends_with(".j2")) {
            let path = folder.join(&name);
            let bytes = files.read(&path)?.unwrap_or_default();
            let file = sources.add_bytes(&path.display().to_string(), &bytes, &mut faults);
            replaced.extend(file.map(|file| (name, file)));
        }
        if let Some(fault) = faults.into_sorted().into_iter().next() {
            return Ok(Err(Box::new(fault)));
        }
    }
    Ok(Templates::new(replaced, sources))
}
