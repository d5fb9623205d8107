//! The tests that are data: each fixture in `codes/` and each row of `slips.yaml` is a test of its own.

mod codes;
mod slip_table;
#[expect(dead_code, reason = "it also serves the tests in main.rs")]
mod support;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let trials = codes::trials().into_iter().chain(slip_table::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
