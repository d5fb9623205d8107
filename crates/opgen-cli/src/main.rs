//! The `opgen` command. This crate alone touches the disk, the environment and the terminal.

mod args;
mod checkout;
mod commands;
mod disk;
mod failure;
mod host;
mod output;
mod project;
mod report;
mod source;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use args::{Arguments, Command};
use failure::Failure;

/// A run makes many small allocations, on which the system allocator spends a fifth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // More threads than this cost a build server memory, and save no time. Without a pool of its own,
    // rayon makes the default one.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    _ = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
    let outcome = match &arguments.command {
        Command::New(arguments) => commands::new::run(arguments),
        Command::Import(arguments) => commands::import::run(arguments),
        Command::Generate(arguments) => commands::generate::run(arguments),
        Command::Check(arguments) => commands::check::run(arguments),
        Command::Show(arguments) => commands::show::run(arguments),
        Command::Adopt(arguments) => commands::adopt::run(arguments),
        Command::Diff(arguments) => commands::diff::run(arguments),
        Command::Build(arguments) => commands::build::run(arguments),
        Command::Test(arguments) => commands::test::run(arguments),
        Command::Host(arguments) => commands::host::run(arguments),
        Command::Explain { code } => commands::explain::run(code.as_deref()),
        Command::JsonSchema { file } => commands::json_schema::run(*file),
        Command::Completions { shell } => commands::completions::run(*shell),
        Command::Reference { page } => commands::reference::run(*page),
    };
    outcome.map_or_else(Failure::exit, |()| ExitCode::SUCCESS)
}
