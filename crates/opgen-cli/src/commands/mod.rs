//! The commands. Each has a module, and declares its own flags beside its code.

mod adopt;
mod build;
mod check;
mod completions;
mod diff;
mod explain;
#[cfg(unix)]
mod fast_rebuild;
mod generate;
mod host;
mod import;
mod json_schema;
mod lsp;
mod new;
mod record;
mod reference;
mod show;
mod test;
mod trace;

use clap::{Parser, Subcommand};
use opgen_model::SpecFile;
use opgen_project::Result;

use crate::args::one_of;

/// Generates Ascend NPU operators for PyTorch from op-plugin specs.
#[derive(Parser)]
#[command(
    name = "opgen",
    version,
    after_help = "Example:\n  opgen new my_ops && opgen generate my_ops/specs\n\nExit status: 0 fine; 1 the specs or the outputs are at fault; 2 usage or I/O."
)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a small project that generates, builds and passes its tests
    #[command(after_help = "Example:\n  opgen new my_ops && opgen test my_ops/specs --host")]
    New(new::New),
    /// Check the specs, then write everything that comes from them
    #[command(after_help = "Example:\n  opgen generate op_plugin/config --torch 2.7.1")]
    Generate(generate::Generate),
    /// Report the mistakes in the specs, and write nothing
    #[command(after_help = "Example:\n  opgen check specs --deny-warnings")]
    Check(check::Check),
    /// List the ops and what each has, or for one, where its hand-written parts are and all that is generated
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
    /// Add entries from an msopgen prototype, the m.def schemas of a C++ file, or an aclnn header
    #[command(
        after_help = "Example:\n  opgen import AddCustom.json --into specs\n  opgen import --aclnn aclnnGeluV2 --cann-include $ASCEND_HOME_PATH/include --into specs"
    )]
    Import(import::Arguments),
    /// Generate, and build an extension's wheels, or a fork's kernels and operators, into DIR/dist
    #[command(after_help = "Example:\n  opgen build specs --host")]
    Build(build::Build),
    /// Build, and run the generated tests and those in SPECS/tests
    #[command(after_help = "Example:\n  opgen test specs --host -- -k gradients")]
    Test(test::Test),
    /// Run real adapters with kernels that do nothing, and hold their results against Meta's
    #[command(after_help = "Example:\n  opgen trace op_plugin/config --ops npu_gelu --calls calls.yaml")]
    Trace(trace::Trace),
    /// Run a Python program, and write the calls of custom ops that it makes
    #[command(
        after_help = "Example:\n  opgen record --out calls.yaml --host -- pytest test/core_tests/test_fake_tensor.py"
    )]
    Record(record::Record),
    /// Run a command with the host runtime standing in for the NPU
    #[command(after_help = "Example:\n  opgen host --python .venv/bin/python -- pytest tests")]
    Host(host::Host),
    /// Serve an editor, with the Language Server Protocol on standard input and output
    #[command(after_help = "Example:\n  opgen lsp --cann-include \"$ASCEND_HOME_PATH/include\"")]
    Lsp(lsp::Lsp),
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
    /// What the hooks of `adopt --fast-rebuild` run
    #[cfg(unix)]
    #[command(hide = true, subcommand)]
    FastRebuild(fast_rebuild::Hook),
}

pub fn run(arguments: &Arguments) -> Result<()> {
    match &arguments.command {
        Command::New(arguments) => new::run(arguments),
        Command::Import(arguments) => import::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Show(arguments) => show::run(arguments),
        Command::Adopt(arguments) => adopt::run(arguments),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Build(arguments) => build::run(arguments),
        Command::Test(arguments) => test::run(arguments),
        Command::Trace(arguments) => trace::run(arguments),
        Command::Record(arguments) => record::run(arguments),
        Command::Host(arguments) => host::run(arguments),
        Command::Lsp(arguments) => lsp::run(arguments),
        Command::Explain { code } => explain::run(code.as_deref()),
        Command::JsonSchema { file } => json_schema::run(*file),
        Command::Completions { shell } => completions::run(*shell),
        Command::Reference { page } => reference::run(*page),
        #[cfg(unix)]
        Command::FastRebuild(hook) => fast_rebuild::run(hook),
    }
}
