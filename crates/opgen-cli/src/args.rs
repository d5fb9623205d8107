//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use opgen_model::{Flavor, SpecFile, Target, Version};

/// Generates Ascend NPU operators for PyTorch from op-plugin specs.
#[derive(Parser)]
#[command(
    name = "opgen",
    version,
    after_help = "Exit status: 0 fine; 1 the specs or the outputs are at fault; 2 usage or I/O."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check the specs, then write everything that comes from them
    #[command(after_help = "Example:\n  opgen generate op_plugin/config --torch 2.7.1")]
    Generate(Generate),
    /// Report every mistake in the specs, and write nothing
    #[command(after_help = "Example:\n  opgen check specs --deny-warnings")]
    Check(Check),
    /// List the ops and what each has, or print all that is generated for one
    #[command(after_help = "Example:\n  opgen show specs npu_add_custom")]
    Show(Show),
    /// Generate, and build a wheel into DIR/dist
    #[command(after_help = "Example:\n  opgen build specs --host")]
    Build(Build),
    /// Build, and run the generated tests and those in SPECS/tests
    #[command(after_help = "Example:\n  opgen test specs --host -- -k gradients")]
    Test(Test),
    /// Run a command with the host runtime standing in for the NPU
    #[command(after_help = "Example:\n  opgen host --python .venv/bin/python -- pytest tests")]
    Host(Host),
    /// Explain a diagnostic code, or list them all
    #[command(after_help = "Example:\n  opgen explain dangling-list")]
    Explain {
        /// The name in brackets after `error` or `warning`
        code: Option<String>,
    },
    /// Print a JSON Schema with which editors complete and check a spec file
    #[command(after_help = "Example:\n  opgen json-schema derivatives.yaml > derivatives.schema.json")]
    JsonSchema {
        /// The spec file to describe
        #[arg(default_value = SpecFile::Functions.name(), value_parser = one_of(SpecFile::ALL.map(|file| (file.name(), file)).into()))]
        file: SpecFile,
    },
    /// Print a page of the manual that is made from opgen's own tables
    #[command(hide = true)]
    Reference { page: Page },
}

/// What every command that reads specs takes.
#[derive(Args)]
pub struct Selection {
    /// The spec folder, which holds op_plugin_functions.yaml
    pub specs: PathBuf,
    /// The torch version, such as 2.7 or 2.7.1 [default: the setting, else PYTORCH_VERSION, else the newest listed]
    #[arg(long, value_name = "VERSION", value_parser = |text: &str| Version::parse(text).ok_or("expected a version such as 2.7 or 2.7.1"))]
    pub torch: Option<Version>,
    /// What to generate for [default: op-plugin]
    #[arg(long, value_parser = one_of(Target::NAMED.into()))]
    pub target: Option<Target>,
    /// The op-plugin release line [default: the setting, else detected in a checkout, else master]
    #[arg(long, value_parser = one_of(Flavor::NAMED.into()))]
    pub flavor: Option<Flavor>,
}

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub selection: Selection,
    /// The output folder [default: the setting, else the checkout's root, else generated/ beside SPECS]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write nothing; print a diff and exit 1 if the output is stale
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
#[command(mut_arg("torch", |torch| torch.help("Check only this torch version [default: all that are listed]")))]
pub struct Check {
    #[command(flatten)]
    pub selection: Selection,
    /// How to report; json and sarif go to standard output
    #[arg(long, default_value = "human")]
    pub format: ReportFormat,
    /// Exit 1 on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub selection: Selection,
    /// An op's name; without an overload it stands for all of them
    pub op: Option<String>,
    /// How to print
    #[arg(long, default_value = "human")]
    pub format: ShowFormat,
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub selection: Selection,
    /// The output folder [default: as for generate]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// For the host runtime, and not for an NPU
    #[arg(long)]
    pub host: bool,
    /// The Python that has torch and torch-npu [default: python3]
    #[arg(long, value_name = "PY")]
    pub python: Option<PathBuf>,
}

#[derive(Args)]
pub struct Test {
    #[command(flatten)]
    pub build: Build,
    /// Further arguments for pytest
    #[arg(last = true)]
    pub pytest_arguments: Vec<OsString>,
}

#[derive(Args)]
pub struct Host {
    /// The Python that has torch and torch-npu; its folder goes first on PATH [default: python3]
    #[arg(long, value_name = "PY")]
    pub python: Option<PathBuf>,
    /// The command and its arguments; opgen exits with its status
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ShowFormat {
    Human,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Page {
    Keys,
    Diagnostics,
}

/// Parses with the table of names that the spec files are read with.
fn one_of<T: Copy + Send + Sync + 'static>(
    named: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(named.iter().map(|(name, _)| *name));
    names.try_map(move |given| {
        named.iter().find(|(name, _)| *name == given).map(|(_, value)| *value).ok_or("unknown value")
    })
}
