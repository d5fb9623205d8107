//! What several commands share: flags, and the environment.

use std::env;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use opgen_model::{Flavor, TargetKind, Version};
use opgen_project::{Environment, Options, Use};
use opgen_syntax::{Code, closest};

/// What every command that reads specs takes.
#[derive(Args)]
pub struct Selection {
    /// The spec folder, which holds op_plugin_functions.yaml
    pub specs: PathBuf,
    /// The torch version, such as 2.7 or 2.7.1 [default: the setting, else PYTORCH_VERSION, else the installed one for a build, else the newest listed]
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub torch: Option<Version>,
    /// What to generate for [default: the setting, else op-plugin]
    #[arg(long, value_parser = one_of(TargetKind::NAMED.into()))]
    pub target: Option<TargetKind>,
    /// The op-plugin release line [default: the setting, else detected in a checkout, else master]
    #[arg(long, value_parser = one_of(Flavor::NAMED.into()))]
    pub flavor: Option<Flavor>,
}

impl Selection {
    pub fn options(&self, usage: Use) -> Options {
        let Self { torch, target, flavor, .. } = *self;
        Options { torch, target, flavor, environment: environment(), ..Options::new(&self.specs, usage) }
    }
}

pub fn version(text: &str) -> Result<Version, &'static str> {
    Version::parse(text).ok_or("expected a version such as 2.7 or 2.7.1")
}

pub fn code(name: &str) -> Result<Code, String> {
    Code::from_name(name.trim()).ok_or_else(|| {
        let hint = closest(name, Code::ALL.iter().map(|code| code.name())).map_or_else(
            || "`opgen explain` lists them".to_owned(),
            |meant| format!("did you mean `{meant}`?"),
        );
        format!("`{name}` is not a diagnostic code; {hint}")
    })
}

pub fn environment() -> Environment {
    Environment::from_variables(|name| env::var(name).ok())
}

/// Parses with the table of names that the spec files are read with.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    named: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(named.iter().map(|(name, _)| *name));
    names.try_map(move |given| {
        named
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&given))
            .map(|(_, value)| *value)
            .ok_or("unknown value")
    })
}
