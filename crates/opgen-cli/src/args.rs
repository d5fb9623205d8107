//! The commands, and the flags that several share. Each command declares its own beside its code.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use opgen_model::{Flavor, SpecFile, Target, Version};

use crate::commands::{adopt, build, check, diff, generate, host, import, new, reference, show, test};

/// Generates Ascend NPU operators for PyTorch from op-plugin specs.
#[derive(Parser)]
#[command(
    name = "opgen",
    version,
    after_help = "Example:\n  opgen new my_ops && opgen generate my_ops/specs\n\nExit status: 0 fine; 1 the specs or the outputs are at fault; 2 usage or I/O."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a small project that generates, builds and passes its tests
    #[command(after_help = "Example:\n  opgen new my_ops && opgen test my_ops/specs --host")]
    New(new::New),
    /// Check the specs, then write everything that comes from them
    #[command(after_help = "Example:\n  opgen generate op_plugin/config --torch 2.7.1")]
    Generate(generate::Generate),
    /// Report every mistake in the specs, and write nothing
    #[command(after_help = "Example:\n  opgen check specs --deny-warnings")]
    Check(check::Check),
    /// List the ops and what each has, or print all that is generated for one
    #[command(after_help = "Example:\n  opgen show specs npu_add_custom")]
    Show(show::Show),
    /// List the changes to ops between two spec folders or revisions; exit 1 on a breaking one
    #[command(
        after_help = "Example:\n  opgen diff origin/master:op_plugin/config op_plugin/config --format markdown"
    )]
    Diff(diff::Diff),
    /// Make the one-time edits that switch a fork of op-plugin to opgen
    #[command(after_help = "Example:\n  opgen adopt path/to/op-plugin --dry-run")]
    Adopt(adopt::Adopt),
    /// Add entries from an msopgen prototype, or from the m.def schemas of a C++ file
    #[command(after_help = "Example:\n  opgen import AddCustom.json --into specs")]
    Import(import::Arguments),
    /// Generate, and build an extension's wheels, or a fork's kernels and operators, into DIR/dist
    #[command(after_help = "Example:\n  opgen build specs --host")]
    Build(build::Build),
    /// Build, and run the generated tests and those in SPECS/tests
    #[command(after_help = "Example:\n  opgen test specs --host -- -k gradients")]
    Test(test::Test),
    /// Run a command with the host runtime standing in for the NPU
    #[command(after_help = "Example:\n  opgen host --python .venv/bin/python -- pytest tests")]
    Host(host::Host),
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
    /// Print a script with which a shell completes opgen's commands and flags
    #[command(
        after_help = "Example:\n  opgen completions bash > ~/.local/share/bash-completion/completions/opgen"
    )]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Print a page of the manual that is made from opgen's own tables
    #[command(hide = true)]
    Reference { page: reference::Page },
}

/// What every command that reads specs takes.
#[derive(Args)]
pub struct Selection {
    /// The spec folder, which holds op_plugin_functions.yaml
    pub specs: PathBuf,
    /// The torch version, such as 2.7 or 2.7.1 [default: the setting, else PYTORCH_VERSION, else the newest listed]
    #[arg(long, value_name = "VERSION", value_parser = |text: &str| Version::parse(text).ok_or("expected a version such as 2.7 or 2.7.1"))]
    pub torch: Option<Version>,
    /// What to generate for [default: the setting, else op-plugin]
    #[arg(long, value_parser = one_of(Target::NAMED.into()))]
    pub target: Option<Target>,
    /// The op-plugin release line [default: the setting, else detected in a checkout, else master]
    #[arg(long, value_parser = one_of(Flavor::NAMED.into()))]
    pub flavor: Option<Flavor>,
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
