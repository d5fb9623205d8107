//! The `opgen` command. Flags, reports and the terminal are here; `opgen-project` and `opgen-build` do the work.

mod args;
mod cann;
mod commands;
mod report;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use opgen_project::Error;

use commands::Arguments;

/// A run makes many small allocations, on which the system allocator spends a fifth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // More threads than this cost a build server memory, and save no time. Without a pool of its own,
    // rayon makes the default one.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    // The limits on nesting are set for the main thread's stack, and any thread may get the deepest spec.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20);
    _ = pool.use_current_thread().build_global();
    terminal::show_logs();
    let Err(error) = commands::run(&arguments) else { return ExitCode::SUCCESS };
    report::failure(&error);
    ExitCode::from(if matches!(error, Error::CannotRun(_)) { 2 } else { 1 })
}
