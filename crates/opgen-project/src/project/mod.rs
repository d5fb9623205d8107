//! A spec folder, with options and settings resolved into one run.

mod files;
mod options;

use std::path::{Component, Path, PathBuf};

pub(crate) use files::{Headers, is_cpp};
use opgen_emit::{Context, Templates};
use opgen_model::shape::Callable;
use opgen_model::{
    Authorship, Features, Flavor, HandWritten, KERNELS, Model, Op, Purpose, Section, Settings, Spec,
    SpecFile, TargetKind, Version,
};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity, Sources};
pub use options::{Environment, Options, Use};

use crate::baseline::Baseline;
use crate::checkout;
use crate::error::{Error, Result};
use crate::report::Report;
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

pub struct Project {
    pub spec: Spec,
    pub torch: Version,
    /// Whether a flag, a setting or a variable named `torch`. If none did, it is the newest listed.
    pub is_torch_chosen: bool,
    /// It is `None` in a checkout that lies between two releases.
    pub flavor: Option<Flavor>,
    pub out: PathBuf,
    /// The files and folders that are read as specs or sources, where no output may go.
    pub inputs: Vec<PathBuf>,
    /// The root of the fork whose `op_plugin/config` the spec folder is.
    pub checkout: Option<PathBuf>,
    features: Features,
    hand_written: HandWritten,
    templates: Templates,
}

/// What there is to read of a project, whether or not it has errors.
pub(crate) enum Opened {
    Sound(Box<Project>),
    Faulty(Box<Partial>),
}

/// A project with errors. Nothing can be generated from it, but drift can still be checked.
pub(crate) struct Partial {
    model: Model,
    features: Features,
    hand_written: HandWritten,
}

impl Opened {
    pub fn authorship(&self) -> Authorship<'_> {
        match self {
            Self::Sound(project) => project.context().authorship(),
            Self::Faulty(partial) => Authorship {
                spec: &partial.model,
                features: &partial.features,
                hand_written: &partial.hand_written,
            },
        }
    }

    pub fn into_project(self) -> Option<Project> {
        match self {
            Self::Sound(project) => Some(*project),
            Self::Faulty(_) => None,
        }
    }
}

impl Project {
    /// The custom ops that exist in one torch version.
    pub fn custom_ops(&self, torch: Version) -> impl Iterator<Item = &Op> + Clone {
        let version = self.spec.timeline.only(torch);
        self.spec.ops.iter().filter(move |op| op.section == Section::Custom && op.versions.meets(version))
    }

    /// A project with no errors, and its warnings that are not in the baseline.
    pub fn open(source: &dyn SpecSource, options: &Options) -> Result<(Self, Report)> {
        let mut report = Report::default();
        let project = Self::load(source, options, &mut report)?.into_project();
        if options.uses_baseline {
            Baseline::of_specs(source, &options.specs, &mut report.sources)?.take_known(&mut report);
        }
        Ok((report.require(project)?, report))
    }

    /// Reads and checks the specs, and then what they name. It is sound unless the report has an error.
    pub(crate) fn load(source: &dyn SpecSource, options: &Options, report: &mut Report) -> Result<Opened> {
        let Options { specs, usage, looks_around, .. } = options;
        let layout = SpecLayout::of(source, specs);
        // An input that is not there yet may come, so no output may take its place either.
        let names = SpecFile::ALL.map(|file| layout.name(file)).into_iter().chain([KERNELS, layout.bodies()]);
        let mut inputs: Vec<PathBuf> = names.map(|name| specs.join(name)).collect();
        let headers = files::Headers::new(source, specs);
        let loaded = opgen_model::load(&files::spec_folder(&headers)?, purpose(options), &mut report.sources);
        inputs.extend(headers.read.take());
        (report.diagnostics, report.allowed) = (loaded.diagnostics, loaded.allowed);
        let (spec, torch): (&Model, _) = match &loaded.spec {
            Ok(spec) => (spec, report.take(chosen_torch(options, spec)?)),
            Err(partial) => (partial, None),
        };

        report.timeline = Some(spec.timeline.clone());

        let mut faults = Diagnostics::default();
        let templates = files::templates(source, specs, spec, &mut report.sources, &mut faults)?;
        if layout == SpecLayout::NpuCustom {
            faults.extend(crate::script::check(source, specs, &mut report.sources)?);
        }
        let checkout = checkout_of(source, options, &spec.settings);
        let (flavor, features) = flavor_and_features(source, options, spec, checkout.as_deref());
        let out = output_folder(source, options, &spec.settings, checkout.as_deref());
        let mut hand_written = if !spec.target.is_fork() || *usage == Use::Standalone {
            let csrc = files::csrc(source, specs, &mut inputs, &mut report.sources, &mut faults)?;
            HandWritten { csrc, ..HandWritten::default() }
        } else if *looks_around {
            checkout::hand_written(source, checkout.as_ref().unwrap_or(&out), specs)?
        } else {
            HandWritten::default()
        };
        if let Some(folder) = spec.settings.pages_folder().filter(|_| *looks_around) {
            hand_written.pages = checkout::documented(source, &out.join(folder))?;
        }
        report.add_judged(faults.into_sorted(), &spec.settings);

        let faulty = |model, features, hand_written| {
            Opened::Faulty(Box::new(Partial { model, features, hand_written }))
        };
        let (spec, torch, templates) = match (loaded.spec, torch, templates) {
            (Ok(spec), Some(torch), Some(templates)) => (spec, torch, templates),
            (spec, ..) => {
                let model = spec.map_or_else(|partial| partial, Spec::into_model);
                return Ok(faulty(model, features, hand_written));
            }
        };
        let (is_torch_chosen, torch) = (torch.is_some(), torch.unwrap_or(spec.timeline.newest()));
        let project = Self {
            spec,
            torch,
            is_torch_chosen,
            flavor,
            out,
            inputs,
            checkout,
            features,
            hand_written,
            templates,
        };
        report.add_judged(opgen_emit::warnings(&project.context()), &project.spec.settings);
        Ok(match report.count(Severity::Error) {
            0 => Opened::Sound(Box::new(project)),
            _ => faulty(project.spec.into_model(), project.features, project.hand_written),
        })
    }

    pub fn flavor_name(&self) -> &'static str {
        self.flavor.map_or("between releases", |flavor| flavor.name())
    }

    pub fn context(&self) -> Context<'_> {
        Context {
            spec: &self.spec,
            torch: self.torch,
            features: &self.features,
            hand_written: &self.hand_written,
            templates: &self.templates,
        }
    }
}

/// Where a project's output goes, which is known even if its specs have errors.
pub struct Place {
    pub out: PathBuf,
    pub is_checkout: bool,
}

impl Place {
    pub fn of(source: &dyn SpecSource, options: &Options) -> Result<Self> {
        let headers = Headers::new(source, &options.specs);
        let folder = files::spec_folder(&headers)?;
        let settings = folder.settings(&mut Sources::default(), &mut Diagnostics::default()).value;
        let checkout = checkout_of(source, options, &settings);
        let out = output_folder(source, options, &settings, checkout.as_deref());
        Ok(Self { out, is_checkout: checkout.is_some() })
    }
}

pub(crate) fn checkout_of(
    source: &dyn SpecSource,
    options: &Options,
    settings: &Settings,
) -> Option<PathBuf> {
    let is_fork = options.target.unwrap_or(settings.target_kind()) == TargetKind::OpPlugin;
    checkout::root_of(source, &options.specs).filter(|_| options.looks_around && is_fork)
}

/// Calls [`opgen_model::launchable`] for a folder whose specs need not parse.
pub fn launchable(source: &dyn SpecSource, specs: &Path, keys: &str) -> Option<Vec<Callable>> {
    opgen_model::launchable(&files::spec_folder(&Headers::new(source, specs)).ok()?, keys)
}

fn purpose(options: &Options) -> Purpose {
    Purpose {
        only: options.torch.filter(|_| options.usage == Use::Check),
        target: options.target,
        standalone: options.usage == Use::Standalone,
    }
}

fn flavor_and_features(
    source: &dyn SpecSource,
    options: &Options,
    spec: &Model,
    root: Option<&Path>,
) -> (Option<Flavor>, Features) {
    let (chosen, dvm_switch) = (options.flavor.or(spec.settings.flavor), options.environment.dvm_switch);
    let mut features = match (chosen, root) {
        (None, Some(root)) => {
            Features::detect(|path| source.read_text(&root.join(path)).ok().flatten(), dvm_switch)
        }
        _ => Features::of(chosen.unwrap_or(Flavor::Master), dvm_switch),
    };
    let flavor = chosen.or_else(|| features.flavor());
    features.shards = spec.settings.shards.map_or(features.shards, |shards| shards.0);
    (flavor, features)
}

pub(crate) fn output_folder(
    source: &dyn SpecSource,
    options: &Options,
    settings: &Settings,
    root: Option<&Path>,
) -> PathBuf {
    let Options { specs, out, .. } = options;
    let setting = || settings.out.as_ref().map(|out| specs.join(out.as_str()));
    let beside = || {
        let folder = match SpecLayout::of(source, specs) {
            SpecLayout::OpPlugin => source.parent(specs).join("generated"),
            SpecLayout::NpuCustom => specs.join("generated"),
        };
        folder.components().skip_while(|part| *part == Component::CurDir).collect()
    };
    out.clone().or_else(setting).or_else(|| root.map(Path::to_owned)).unwrap_or_else(beside)
}

fn chosen_torch(options: &Options, spec: &Model) -> Result<opgen_emit::Result<Option<Version>>> {
    const VARIABLE: &str = Environment::TORCH;
    let variable = options.environment.torch.as_deref().filter(|_| options.usage != Use::Check);
    let (version, origin) = match (options.torch, &spec.settings.torch, variable) {
        (Some(version), ..) => (version, "--torch"),
        (_, Some(setting), _) => (setting.value, SpecFile::Settings.name()),
        (.., Some(text)) => (
            Version::parse(text).ok_or_else(|| {
                Error::CannotRun(format!("{VARIABLE} is `{text}`, which is not a torch version"))
            })?,
            VARIABLE,
        ),
        _ => return Ok(Ok(None)),
    };
    if spec.timeline.versions().contains(&version) {
        return Ok(Ok(Some(version)));
    }
    let unknown = Diagnostic::new(
        Code::UnknownVersion,
        spec.versions_span,
        format!("{origin} asks for torch {version}, which these specs do not serve"),
    );
    Ok(Err(Box::new(unknown.help(format!("they serve {}", spec.timeline.describe(spec.timeline.all()))))))
}
