//! What a caller may choose about a run. Each choice that is left open falls to the settings.

use std::path::PathBuf;
use std::sync::Arc;

use opgen_drift::TorchOps;
use opgen_model::{Features, Flavor, TargetKind, Version};

#[derive(Clone, Debug)]
pub struct Options {
    /// The spec folder.
    pub specs: PathBuf,
    pub usage: Use,
    pub torch: Option<Version>,
    pub target: Option<TargetKind>,
    pub flavor: Option<Flavor>,
    /// The output folder.
    pub out: Option<PathBuf>,
    /// Whether a checkout around the spec folder, and its hand-written code, are looked at.
    pub looks_around: bool,
    /// Whether the warnings that the baseline has are left out.
    pub uses_baseline: bool,
    /// `check` holds the official entries against these.
    pub torch_ops: Option<Arc<TorchOps>>,
    pub environment: Environment,
}

impl Options {
    pub fn new(specs: impl Into<PathBuf>, usage: Use) -> Self {
        Self {
            specs: specs.into(),
            usage,
            torch: None,
            target: None,
            flavor: None,
            out: None,
            looks_around: true,
            uses_baseline: true,
            torch_ops: None,
            environment: Environment::default(),
        }
    }
}

/// What a project is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Generate,
    /// Only `--torch` narrows the checks to one version; the environment has no say.
    Check,
    /// Its ops are built on their own, without a fork's helpers or its hand-written Meta functions.
    Standalone,
}

/// What op-plugin's build tells its generator through environment variables.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// It is kept as text, since a bad value is an error only if nothing else chooses the version.
    pub(super) torch: Option<String>,
    pub(super) dvm_switch: bool,
}

impl Environment {
    pub(super) const TORCH: &str = "PYTORCH_VERSION";

    pub fn from_variables(value_of: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            torch: value_of(Self::TORCH).filter(|text| !text.is_empty()),
            dvm_switch: value_of(Features::DVM_SWITCH).is_some_and(|value| value == "1"),
        }
    }
}
