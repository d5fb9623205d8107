//! The tests that are data: each fixture in `codes/` and each row of `slips.yaml` is a test of its own.
//! The tests that need the corpus are here too, since only this harness can ignore a test at run time.

mod codes;
mod corpus;
mod round_trip;
mod slip_table;
#[expect(dead_code, reason = "it also serves the tests in main.rs")]
mod support;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let trials = codes::trials().into_iter().chain(slip_table::trials()).chain(corpus::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
